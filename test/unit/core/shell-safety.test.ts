// Command lines in which a missed command would leave a script unprotected, or a holdout visible.
import { expect, test } from 'vitest';
import { findDeployCommand } from '../../../src/core/learning/audit/commands.ts';
import { continuesAfterTests, findCheckScripts } from '../../../src/core/protect/check-scripts.ts';
import { allCommands } from '../../../src/core/shared/shell.ts';

const FILES = { 'go.sh': '', 'check.sh': '' };

test.each([
  { form: 'both streams go to a log', command: './go.sh &> out.log', script: 'go.sh' },
  { form: 'both streams are appended to a log', command: './go.sh &>> out.log', script: 'go.sh' },
  { form: 'a cd has arithmetic', command: 'cd shard$((N+1)); cd ..; ./check.sh', script: 'check.sh' },
  { form: 'a here-document does not end', command: 'bash <<EOF\n./check.sh', script: 'check.sh' },
  { form: 'a byte order mark comes first', command: '\uFEFF./check.sh', script: 'check.sh' },
  { form: 'a carriage return comes last', command: './check.sh\r', script: 'check.sh' },
  { form: 'there are 20,000 assignments', command: `${'A=1 '.repeat(20_000)}./check.sh`, script: 'check.sh' },
])('a check’s script is found when $form', async ({ command, script }) => {
  expect((await findCheckScripts([command], '', async (path) => FILES[path])).scripts).toEqual([script]);
});

test('the audit sees a deploy in backticks', () => {
  expect(findDeployCommand('URL=`npx vercel deploy --prod` && curl $URL', {})).toContain('vercel deploy');
});

test('the words of a line include the paths inside its substitutions', () => {
  const words = allCommands('test `python3 /srv/score.py -q` -gt "$(cat /srv/limit)"').flatMap(({ words }) => words);
  expect(words).toEqual(expect.arrayContaining(['/srv/score.py', '/srv/limit']));
});

test.each(["sh -c '\nnpm test && npm run lint\n'", "bash -c '\nset -e\npytest -x\n'"])(
  'a failing test is known to cut %j short',
  async (command) => {
    expect(await continuesAfterTests(command, '', async () => undefined)).toBe(true);
  },
);
