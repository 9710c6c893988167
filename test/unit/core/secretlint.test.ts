// Every secret here is made up.
import { expect, test } from 'vitest';
import { runSecretlint } from '../../../src/workspace/secrets/lint.ts';

test.each([
  ['postgres://postgres:postgres@localhost:5432/postgres', false],
  ['mysql://root:example@127.0.0.1:3306/app', false],
  ['postgres://postgres:postgres@db.shop.invalid:5432/postgres', true],
  ['postgres://postgres:Xk29fQz7Lm41@localhost:5432/postgres', true],
  ['postgres://shop:shop@localhost/shop', false],
  ['postgres://shop2:shop2@localhost/shop', false],
  ['postgres://postgres:postgres@localhost/shop?sslmode=disable', false],
  ['postgres://postgres:postgres@localhost/shop?sslpassword=Xk29fQz7Lm41', true],
  ['postgres://postgres:postgres@localhost:$PORT/shop', false],
  ['postgres://alice:qzvhxkwpmtr@localhost:5432/prod', true],
  ['mongodb://root:example@localhost:27017,db2.shop.invalid:27017/prod', true],
  ['postgres://postgres:postgres@localhost/prod?host=db.shop.invalid', true],
])('%s in a file is a secret: %s', async (address, isSecret) => {
  expect((await runSecretlint('db.yaml', `DATABASE_URL: ${address}\n`)).length > 0).toBe(isSecret);
});

test('a local address hides no other login on its line, at any distance', async () => {
  for (let distance = 0; distance < 120; distance += 10) {
    const local = `"dev":"postgres://postgres:postgres@localhost:5432/app","pad":"${'x'.repeat(distance)}"`;
    const text = `{${local},"production":"postgres://admin:Xk29fQz7Lm41Ab7Qw9@db.shop.invalid:5432/prod"}`;
    const [found] = await runSecretlint('db.json', text);
    expect(found?.value).toContain('Xk29fQz7Lm41Ab7Qw9');
  }
});
