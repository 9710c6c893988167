// Every secret here is made up.
import { performance } from 'node:perf_hooks';
import { expect, test } from 'vitest';
import { AGENT_API_KEYS } from '../../../src/agents/manifests.ts';
import { tooLargeToCommit } from '../../../src/core/git/local-files.ts';
import {
  withoutCredentials,
  withoutExportedSecrets,
  withoutSecretLines,
} from '../../../src/core/security/clean-settings.ts';
import { isKeyless } from '../../../src/core/security/confinement-options.ts';
import { filterVariables, looksSecret, type Recipient, withheldNames } from '../../../src/core/security/env.ts';
import { createMask } from '../../../src/core/security/redact.ts';
import { generatedSecretsIn, isSecretFile, secretsInFile } from '../../../src/core/security/secret-files.ts';
import type { Env } from '../../../src/process/which.ts';
import { runSecretlint } from '../../../src/workspace/secrets/lint.ts';

const passOn = (env: Env, recipient: Recipient): Env => filterVariables(env, recipient, AGENT_API_KEYS);

const VALUE = 'Xk29fLq81Zp0aa7T';

test.each([
  ['.env', `\ufeffAPI_KEY=${VALUE}\r\nMODE=development-mode\r\n`],
  ['.env.local', `STRIPE = "${VALUE}" # live`],
  ['.envrc', `export PGPASSWORD='${VALUE}'`],
  ['.env', `REDIS_URL=redis://:${VALUE}@cache:6379`],
  ['config/local.json', `{"name":"some-long-name","db":{"clientSecret":"${VALUE}"}}`],
  ['config/database.yml', `test:\n  username: application\n  password: ${VALUE}\n`],
  ['settings.toml', `[api]\naccess-token = '${VALUE}'`],
  ['local_settings.py', `SECRET_KEY = "${VALUE}"\ntoken = read_token_from(2)`],
  ['settings.xml', `<server><password>${VALUE}</password></server>`],
  ['.netrc', `machine example.invalid login me password ${VALUE}`],
  ['.npmrc', `//registry.example.invalid/:_authToken=${VALUE}\n//other/:_authToken=\${NPM_TOKEN}`],
  ['config/master.key', `${VALUE}\n`],
])('the secret in %s is found, and nothing else: %j', (file, text) => {
  expect(secretsInFile(file, text)).toEqual([VALUE]);
});

test.each([
  ['locales/en.json', '{"key":"user_profile_name","password":"Enter your password"}'],
  ['.env', 'AUTH_TOKEN_HEADER=Authorization\nPASSWORD_RESET_URL=http://localhost:3000/reset'],
  ['deps/parser.js', 'const token = nextToken(stream); const key = "content-type";'],
  ['.env', 'PORT=3000\nMODEL=claude-sonnet-4-5-20250929\nKEY_FILE=/etc/keys/server'],
])('%s holds no secret: %j', (file, text) => {
  expect(secretsInFile(file, text)).toEqual([]);
});

test.each([
  ['config/database.yml', 'password: "Zq8!xW3#vT9rK2mN7pL5"', ['Zq8!xW3#vT9rK2mN7pL5']],
  ['deploy.sh', 'DB_PASSWORD=Zq8xW3vT9rK2mN', ['Zq8xW3vT9rK2mN']],
  ['local.yml', 'db_password: XkQmZpRtWvYbNcLdHsGf', ['XkQmZpRtWvYbNcLdHsGf']],
  ['compose.yml', 'POSTGRES_PASSWORD: example12345', []],
  ['test/login.test.js', 'const password = "P@ssw0rd123!";', []],
])('the generated secrets of %s: %j', (file, text, values) => {
  expect(generatedSecretsIn(file, text)).toEqual(values);
  expect(secretsInFile(file, text)).toEqual(expect.arrayContaining(values));
});

test('secret files are known by name, and source files with a similar name are not', () => {
  const secret = ['.envrc', 'api/prod.env', 'credentials.json', 'infra/prod.tfvars', 'a/.env.local'];
  const plain = ['src/credentials/index.ts', 'src/credentials.ts', 'example.env', '.env.example', 'src/env.ts'];
  expect([...secret, ...plain].filter(isSecretFile)).toEqual(secret);
});

test('a password is masked in an address that has no user', () => {
  expect(createMask([])('redis://:hunter22@cache:6379')).toBe('redis://:[secret]@cache:6379');
});

test('the scan takes any file name, and leaves nothing behind that would slow the next', async () => {
  expect(await runSecretlint('a\nb.txt', `ghp_${'aB3dE5fG7hI9'.repeat(3)}`)).toHaveLength(1);
  expect(performance.getEntriesByType('mark')).toEqual([]);
});

test('large files are left out, and then the largest until the rest is small', () => {
  const files = Array.from({ length: 21 }, (_, at) => ({ path: `part-${at}`, bytes: 990_000 + at }));
  expect(tooLargeToCommit([{ path: 'dump', bytes: 1_000_001 }, ...files, { path: 'a', bytes: 9 }])).toEqual([
    'part-20',
    'dump',
  ]);
});

const PLAIN = {
  JAVA_HOME: '/j',
  GOPROXY: 'direct',
  CARGO_HOME: '/c',
  CI: '1',
  DOCKER_HOST: 'unix:///d',
  HTTPS_PROXY: 'http://a:b@proxy',
};
const SECRET = {
  DATABASE_URL: 'postgres://app:pw@db/app',
  GITHUB_TOKEN: 'x',
  INNOCENT: `ghp_${'aB3dE5fG7hI9'.repeat(3)}`,
  NPM_TOKEN: 'x',
  PIP_INDEX_URL: 'https://me:pw@index/simple',
  SLACK_WEBHOOK_URL: 'x',
  SSH_AUTH_SOCK: '/s',
};

test('secrets are withheld and named, and all else passes', () => {
  const env = { ...PLAIN, ...SECRET, PAWL_DATABASE_URL: 'postgres://db', SSH_ASKPASS: '/a' };
  expect(passOn(env, { listed: ['PAWL_DATABASE_URL'] })).toEqual({ ...PLAIN, PIP_INDEX_URL: 'https://index/simple' });
  expect(withheldNames(env, [])).toEqual(Object.keys(SECRET));
  expect(passOn(env, { listed: Object.keys(SECRET) })).toEqual({ ...PLAIN, ...SECRET });
});

test('an install gets the logins of registries, and others get the names that its settings need', () => {
  const recipient = { listed: [], registryNames: ['GITHUB_TOKEN'] };
  expect(Object.keys(passOn(SECRET, { ...recipient, installs: true }))).toEqual([
    'GITHUB_TOKEN',
    'NPM_TOKEN',
    'PIP_INDEX_URL',
  ]);
  expect(passOn(SECRET, recipient)).toEqual({ GITHUB_TOKEN: '', PIP_INDEX_URL: 'https://index/simple' });
  expect(passOn(SECRET, { ...recipient, installs: true, inLoop: true }).GITHUB_TOKEN).toBe('');
});

test.each([
  ['MYSQL_PW', 'x', true],
  ['BW_SESSION', 'x', true],
  ['CONNECTION', 'Server=db;Password=hunter22;', true],
  ['HEADERS', 'Authorization: Bearer abc', true],
  ['DATABASE_URL', `postgres://app:${VALUE}@localhost/app`, true],
  ['DATABASE_URL', 'postgres://postgres:postgres@localhost.example.invalid/app', true],
  ['DATABASE_URL', 'postgres://postgres:postgres@localhost:5432/app', false],
  ['JAVA_TOOL_OPTIONS', '-Xmx2g -Djavax.net.ssl.trustStorePassword=changeit', false],
  ['PWD', '/home/me', false],
])('whether %s=%s looks secret', (name, value, secret) => {
  expect(looksSecret(name, value)).toBe(secret);
});

test('code from a fork gets only what every program needs, and what pawl has set', () => {
  const inherited = { PATH: '/bin', JAVA_HOME: '/j', ASDF_DATA_DIR: '/a', CI: '1', ODDLY_NAMED: 'x' };
  expect(passOn({ ...inherited, PORT: '1' }, { listed: [], foreignTo: inherited })).toEqual({
    PATH: '/bin',
    JAVA_HOME: '/j',
    ASDF_DATA_DIR: '/a',
    CI: '1',
    PORT: '1',
  });
});

test('a git setting with a token is emptied, and git still finds as many as it counts', () => {
  const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'http.extraHeader', GIT_CONFIG_VALUE_0: 'Authorization: x' };
  expect(passOn(env, { listed: [] })).toEqual({ ...env, GIT_CONFIG_KEY_0: 'pawl.withheld', GIT_CONFIG_VALUE_0: '' });
});

test.each([
  ['a goal’s command', undefined, 'cmd:x', 'unknown', false],
  ['a loop’s command', { env: [] }, 'cmd:x', 'unknown', true],
  ['a loop’s CLI with a plan', { env: [] }, 'claude', 'subscription', true],
  ['a loop’s CLI that only a key pays for', { env: [] }, 'claude', 'key', false],
])('whether %s goes without API keys', (_, assignment, spec, payer, keyless) => {
  expect(isKeyless({ goal: {}, assignment }, spec, { payer })).toBe(keyless);
});

test('settings keep their addresses and lose their logins', () => {
  const text = 'registry=https://me:pw@npm.example/\n//npm.example/:_authToken=x\ninit-author-name=Me\n';
  expect(withoutCredentials(text)).toBe('registry=https://npm.example/\n\ninit-author-name=Me\n');
});

test.each([
  ['password', VALUE],
  ['password', `<![CDATA[${VALUE}<]]>`],
  ['nexus.password', VALUE],
  ['sonar.token', VALUE],
])('XML settings stay well-formed without <%s>%s', (tag, value) => {
  const server = (secret) => `<settings><server><id>ours</id><${tag}>${secret}</${tag}></server></settings>`;
  expect(withoutCredentials(server(value))).toBe(server(''));
});

test('a setting over several lines is removed whole, and so does a line of a .env file', () => {
  const alias = '[alias]\npr = "!curl \\\n  -H Authorization: $T \\\n  x"\nst = status';
  expect(withoutCredentials(alias)).toBe('[alias]\n\nst = status');
  expect(withoutSecretLines(`GEMINI_API_KEY=${VALUE}\nMODE=fast`)).toBe('\nMODE=fast');
});

test.each([
  [`export GITHUB_TOKEN="${VALUE}"; export EDITOR=vi`, 'export GITHUB_TOKEN=$GITHUB_TOKEN; export EDITOR=vi'],
  [`set -gx SHOP_API_KEY ${VALUE}`, 'set -gx SHOP_API_KEY $SHOP_API_KEY'],
  ['pick() { local key=node; }', 'pick() { local key=node; }'],
  ['export GITHUB_TOKEN="$(gh auth token)"', 'export GITHUB_TOKEN="$(gh auth token)"'],
])('the start-up line %s sets no secret inside', (line, cleaned) => {
  expect(withoutExportedSecrets(line)).toBe(cleaned);
});
