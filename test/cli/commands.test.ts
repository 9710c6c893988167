import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { bytecodeFile, compileChunk, readBytecode, withChecksum } from '../../src/cli/chunks.ts';
import { expectOutcome, project, QUICK, ROOT, tempFolder, until } from '../support/project.ts';

test('--help groups the commands by task, with one line for each', async () => {
  const { stdout } = await project().pawl(['--help']);
  const sections = stdout.split('\n\n').map((section) => section.split('\n'));
  const groups = sections
    .filter(([heading]) => heading.endsWith(':') && heading !== 'Options:' && heading !== 'Example:')
    .map(([heading, ...lines]) => [heading, lines.map((line) => line.trim().split(' ')[0]).join(' ')]);
  expect(groups).toEqual([
    ['Run a goal:', 'goal watch wait stop resume note takeover plan'],
    ['Review the work:', 'check runs show logs diff apply approve reject'],
    ['Get it merged:', 'revise land pr'],
    ['Run loops:', 'init loops fire tick serve every cancel pause unpause memory cost state'],
    ['Learn from past runs:', 'insights lessons eval tune'],
    ['Run on several machines:', 'worker fleet'],
    ['Set up and maintain:', 'demo doctor audit mcp completion gc help'],
  ]);
});

test('the file that prints --help holds neither the validators nor the commands, so it starts quickly', () => {
  const bundle = fs.readFileSync(path.join(ROOT, 'dist/pawl.cjs'), 'utf8');
  expect(['ZodMini', 'There is no run'].filter((text) => bundle.includes(text))).toEqual([]);
});

test('this Node accepts the bytecode that the build saved for the commands', () => {
  const entryPoint = fs.readFileSync(path.join(ROOT, 'dist/pawl.cjs'), 'utf8');
  const chunk = path.join(ROOT, 'dist', /goal-\w{8}\.cjs/.exec(entryPoint.replaceAll('\\\n', ''))[0]);
  expect(compileChunk(chunk, readBytecode(chunk)).cachedDataRejected).toBe(false);
});

test('damaged bytecode is not used', () => {
  const chunk = path.join(tempFolder(), 'chunk.cjs');
  const saved = withChecksum(Buffer.from('bytecode'));
  fs.mkdirSync(path.dirname(bytecodeFile(chunk)), { recursive: true });
  fs.writeFileSync(bytecodeFile(chunk), saved);
  expect(readBytecode(chunk)?.toString()).toBe('bytecode');
  fs.writeFileSync(bytecodeFile(chunk), saved.fill(0, saved.length - 2));
  expect(readBytecode(chunk)).toBeUndefined();
});

describe('bad input exits 2, says why, and starts nothing', () => {
  const goal = (...flags) => ['goal', 'Do it', '--agent', 'cmd:true', '--check', 'true', ...flags];
  test.each([
    [['goal', '--check', 'true'], /no text/],
    [['goal', 'Do it', '--check', 'true'], /No agent is on PATH/],
    [goal('--check', 'npm', 'test'), /found "test" after it/],
    [goal('--max-turn', '3'), /Did you mean --max-turns/],
    [goal('--max-turns', '0'), /--max-turns: expected a whole number above 0.*found "0"/],
    [goal('--max-cost', 'lots'), /--max-cost: expected dollars/],
    [goal('--metric', 'fast'), /--metric: expected a name, a comparison and a number/],
    [goal('--agent', 'cluade'), /Did you mean "claude"/],
    [goal('--agent', 'codex'), /not on PATH.*npm install/],
    [goal('--check', 'echo "open'), /The shell cannot read/],
    [goal('--check', 'x'.repeat(9000)), /the limit is 8000/],
    [goal('--file', 'nowhere.md'), /nowhere.md: there is no such file/],
    [['show', "x' or 1=1 --"], /There is no run/],
    [['resume', '../..'], /There is no run/],
    [['gc', '--older-than', 'soon'], /expected a duration/],
  ])('case %#', async (args, message) => {
    const p = project();
    // The system's folders may hold an agent, so PATH has only what is linked in.
    p.link('git');
    const { code, error, stderr } = await p.json(args, { env: { PATH: p.bin } });
    expect({ code, ...error }).toEqual({ code: 2, kind: 'input', message: expect.stringMatching(message) });
    expect(stderr).not.toMatch(/\n\s+at /);
    expect(p.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  });

  test('outside a repository', async () => {
    const p = project();
    expect(await p.pawl(goal(), { cwd: p.notes })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('git init'),
    });
  });
});

test('a pipe gets plain lines, in which nothing that an agent wrote is a control sequence', async () => {
  const p = project();
  const agent = p.agent(String.raw`printf '\033]0;title\007\033[2Jhello\n' | tee "$(printf 'a\033[31m')"; fix add`);
  const { stdout, stderr } = await p.pawl(p.goalArgs(agent, '--check', QUICK, '--max-turns', '1'));
  const [{ id }] = await p.json(['runs']);
  expect(stdout).toContain(`pawl resume ${id} --max-turns 2`);
  const views = await Promise.all(
    [['show', id], ['logs', id], ['runs'], ['diff', id, '--stat']].map((args) => p.pawl(args)),
  );
  expect(views[1].stdout).toContain('hello');
  expect([stdout, stderr, ...views.map((view) => view.stdout)].join('')).not.toMatch(/[^\P{Cc}\n\t]/u);
});

test('diff prints a patch that git takes, binary files included', async () => {
  const p = project();
  const run = await p.quick(p.agent('fix add mul neg; head -c 100 /dev/zero > noise.bin'));
  p.write({ '../change.patch': (await p.pawl(['diff', run.id])).stdout });
  p.git('apply', '--index', '../change.patch');
  expect(p.git('write-tree')).toBe(p.git('rev-parse', `${run.commit}^{tree}`));
});

test('logs -f follows a run to its end', async () => {
  const p = project();
  const running = p.quick(
    p.agent('echo early; until [ -f $NOTES/go ]; do sleep 0.05; done; echo late; fix add mul neg'),
  );
  const { id } = await until(async () => (await p.json(['runs']))[0], 'the run');
  const follower = p.start(['logs', id, '-f']);
  await until(() => follower.out.stdout.includes('early'), 'the first line');
  p.write({ '../notes/go': '' });
  expectOutcome(await running, 'met');
  expect((await follower.done).stdout).toMatch(/early\nlate\n.*proof/s);
});

test('doctor says what is there and what is missing', async () => {
  const p = project();
  p.link('git');
  const { ok, findings } = await p.json(['doctor'], { env: { PATH: p.bin } });
  const statuses = Object.fromEntries(findings.map(({ subject, status }) => [subject, status]));
  expect([ok, statuses]).toMatchObject([true, { git: 'ok', claude: 'note', sandbox: 'note', project: 'ok' }]);
});

test('the demo shows a regression rolled back and a cheat refused, and says that its agent is a script', async () => {
  const p = project();
  const run = await p.json(['demo'], { cwd: p.notes, env: { TMPDIR: p.notes } });
  expectOutcome(run, 'met');
  expect(run.stderr).toMatch(/scripts, not models.*a regression.*rolled back.*refused.*the proof passed/s);
});
