import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readConfig } from '../../../src/config/config-file.ts';
import { readLoopFile } from '../../../src/config/loop/loop-file.ts';
import { tempFolder } from '../../support/project.ts';

function read(keys, { text = 'Fix {{ item.title }}', config = '' } = {}) {
  const folder = tempFolder();
  fs.mkdirSync(path.join(folder, '.pawl'));
  fs.writeFileSync(path.join(folder, '.pawl/config.yaml'), config);
  fs.writeFileSync(path.join(folder, 'l.md'), `---\n${keys}\n---\n\n${text}\n`);
  return readLoopFile('l', path.join(folder, 'l.md'), 'l.md', readConfig(folder, folder));
}

test('a loop takes what people write', () => {
  const { loop, keys } = read(
    'on:\n  cron: 0 9 * * MON-FRI\nlevel: l2\nactions:\n  - push\n  - command: ./file.sh\n  - notify\nbranches: release/*\ndaily: { tokens: 2M, cost: $5 }\nhold: bumps',
    { config: 'checks: npm test\ntimezone: Europe/Berlin\nmaxRuns: 2' },
  );
  expect(loop).toMatchObject({
    level: 'assist',
    edits: true,
    branches: ['release/*'],
    daily: { tokens: 2e6, costUsd: 5 },
    hold: ['bumps'],
    on: { schedule: { cron: '0 9 * * MON-FRI', timezone: 'Europe/Berlin' } },
    permits: [{ kind: 'push' }, { kind: 'command', run: './file.sh' }, { kind: 'notify', urlEnv: 'PAWL_NOTIFY_URL' }],
  });
  expect(keys.checks).toMatchObject([{ run: 'npm test' }]);
});

test.each([
  ['checks: npm test', ['shared']],
  ['level: report', undefined],
  ['services: own', ['own']],
])('a loop with "%s" starts the services %j', (written, commands) => {
  const { keys } = read(written, { config: 'services: shared' });
  expect(keys.services?.map(({ run }) => run)).toEqual(commands);
});

test('the checks in the config do not make a loop one that changes code', () => {
  expect(read('level: auto\nactions: notify', { config: 'checks: npm test' }).loop.edits).toBe(false);
});

test.each([
  ['every: 5m', /l.md:2: every: .*Did you mean "on.every"/],
  ['on: { every: 500ms }', /on.every: the shortest interval is 1s/],
  ['on: { every: 1h, cron: "0 * * * *" }', /not both/],
  ['on: { cron: "61 * * * *" }', /not a cron pattern.*minute/],
  ['on: { cron: "0 0 31 2 *" }', /no day ever matches/],
  ['on: { cron: "0 9 * * *", timezone: Europe/Berln }', /on.timezone: expected a time zone/],
  ['on: { webhook: {} }', /needs "secretEnv"/],
  ['level: high', /report, assist or auto/],
  ['expires: 2027-02-30', /expected a date/],
  ['actions: [deploy]', /expected push or/],
  ['actions: [command]', /needs its command/],
  ['actions: [push, push]', /listed twice/],
  ['env: [GH_TOKEN]', /never get GH_TOKEN/],
  ['env: SSH_AUTH_SOCK', /never get/],
  ['level: assist\nactions: push', /without:\n {2}checks/],
  ['level: auto\nchecks: make\nverifier: none\nbranches: []\ndaily: {}', /verifier.*branches.*daily/s],
  ['\nchecks: "npm test {{ item.id }}"', /l.md:3: checks: an item can be named only in the text/],
])('"%s" is refused, with the cause', (keys, message) => {
  expect(() => read(keys)).toThrow(message);
});

test.each([
  ['One.\n{{ item.titel }}', /l.md:6: {{ item.titel }} is not known/],
  ['{{ item.title }', /never closed/],
  ['{{ items }}', /not known/],
  ['', /no text/],
])('the text %j is refused', (text, message) => {
  expect(() => read('level: report', { text })).toThrow(message);
});

test('an unknown key is named, however deeply it is nested', () => {
  const keys = {
    on: { every: '1h', webhook: { secretEnv: 'KEY' } },
    source: { command: 'true' },
    daily: { runs: 1 },
    actions: [{ command: { run: 'true' } }],
    checks: [{ run: 'true' }, { browser: { start: 'true' } }],
    holdouts: [{ run: 'true' }],
    sandbox: { network: false },
    budget: { turns: 1 },
    mcp: { docs: { command: 'true' } },
  };
  const tables = (value) =>
    typeof value === 'object'
      ? [...(Array.isArray(value) ? [] : [value]), ...Object.values(value).flatMap(tables)]
      : [];
  for (const table of tables(keys).filter((each) => each !== keys.mcp)) {
    table.stray = 1;
    const text = Object.entries(keys).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
    expect(() => read(text.join('\n'))).toThrow(/l.md:\d+: .*unknown key "stray"/);
    delete table.stray;
  }
});
