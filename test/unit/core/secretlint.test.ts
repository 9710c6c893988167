// Every secret here is made up.
import { expect, test } from 'vitest';
import { runSecretlint } from '../../../src/workspace/secrets/lint.ts';

test.each([
  ['postgres://postgres:postgres@localhost:5432/postgres', false],
  ['mysql://root:example@127.0.0.1:3306/app', false],
  ['postgres://postgres:postgres@db.shop.invalid:5432/postgres', true],
  ['postgres://postgres:Xk29fQz7Lm41@localhost:5432/postgres', true],
])('%s in a file is a secret: %s', async (address, isSecret) => {
  expect((await runSecretlint('db.yaml', `DATABASE_URL: ${address}\n`)).length > 0).toBe(isSecret);
});
