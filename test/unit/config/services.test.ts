// How services are written, which variables they give, and which of their files are protected.
import { describe, expect, test } from 'vitest';
import { validateGoal } from '../../../src/config/parse/validate.ts';
import { declaredVariables, portVariables } from '../../../src/core/goal/services.ts';
import { findServiceScripts } from '../../../src/core/protect/services.ts';

const servicesOf = (services) => validateGoal({ services }).services;

describe('the key services', () => {
  test.each([
    ['npm run dev', ['SERVICE_PORT']],
    [{ run: 'a', env: { A: 1, B: '' } }, ['SERVICE_PORT']],
    [
      ['a', { run: 'b' }],
      ['SERVICE1_PORT', 'SERVICE2_PORT'],
    ],
    [[{ name: 'my-db', run: 'a', ports: 'admin' }], ['MY_DB_PORT', 'ADMIN_PORT']],
    [{ db: 'a', web: { run: 'b' } }, ['DB_PORT', 'WEB_PORT']],
  ])('%j has the ports %j', (written, ports) => expect(portVariables(servicesOf(written))).toEqual(ports));

  test.each([
    [[{ ready: 'a' }], /needs the key "run"/],
    ['docker compose up db', /needs a "stop"/],
    [[{ command: 'a' }], /Did you mean "run"/],
    [{ db: { image: 'postgres' } }, /^services.db.image: unknown key/],
    [{ 'a b': { run: 'a' } }, /expected a name of letters/],
    [{ db: { name: 'other', run: 'a' } }, /remove "name"/],
    [[{ run: 'a', ports: [5432] }], /pawl chooses the number, found 5432/],
    [
      [
        { name: 'db', run: 'a' },
        { run: 'b', ports: 'DB' },
      ],
      /\$DB_PORT would have two values/,
    ],
    [[{ run: 'a', env: { PORT: '1' } }], /pawl itself sets PORT/],
    [[{ run: 'a', env: ['A=1'] }], /expected a value for each name/],
    [[{ run: 'a', env: { URL: 'x:$TOKEN' } }], /uses \$TOKEN, but only ports are filled in/],
    ...['../x', '/var/db', '.', './', '.git/x', '*.log', '~/db'].map((data) => [[{ run: 'a', data }], /below where/]),
  ])('refuses %j', (written, message) => expect(() => servicesOf(written)).toThrow(message));

  test('in env, $PORT is the port of the service that it is written under', () => {
    const services = servicesOf({
      db: { run: 'a', env: { DATABASE_URL: 'postgres://u:a$$b@localhost:$PORT/x' } },
      web: { run: 'b', env: { BOTH: '${PORT}0 $DB_PORT' } },
    });
    expect(declaredVariables(services, { DB_PORT: '1', WEB_PORT: '2' })).toEqual({
      DATABASE_URL: 'postgres://u:a$b@localhost:1/x',
      BOTH: '20 1',
    });
  });
});

describe('what is protected', () => {
  const files = {
    'package.json': '{ "scripts": { "dev": "node serve.js", "db": "./db.sh" } }',
    'serve.js': "require('./routes.js'); process.exit(1);",
    'probe.js': 'fetch(url).catch(() => process.exit(1));',
    'db.sh': 'docker compose up',
    'scripts/fake-bank.js': '',
    'compose.yaml': '',
    'ci/compose.yml': '',
  };

  test.each([
    [{ run: 'npm run dev' }, []],
    [{ run: 'node serve.js', ready: 'node probe.js' }, ['probe.js']],
    [{ run: 'node scripts/fake-bank.js' }, ['scripts/fake-bank.js']],
    [{ run: 'npm run db' }, ['db.sh', 'compose.yaml']],
    [{ run: 'docker compose -f ci/compose.yml up', stop: 'true' }, ['ci/compose.yml']],
  ])('for %j: %j', async (written, scripts) => {
    const found = await findServiceScripts(servicesOf(written), '', async (file) => files[file], []);
    expect(found.scripts).toEqual(scripts);
  });
});
