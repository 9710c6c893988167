import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { callAdapter, newPlace } from './support/adapter-call.ts';
import { branchCommands, CLIS, codexTrusts } from './support/cli.ts';

const DONE = { text: 'Done.' };
const SKILL = '---\nname: tidy-imports\ndescription: Tidies the imports\n---\nSKILL-BODY\n';
const GUIDANCE = { '.claude/skills/tidy-imports/SKILL.md': SKILL, '.agents/skills/tidy-imports/SKILL.md': SKILL };
const SERVER_TEST = `const server = require('node:http').createServer((_, response) => response.end('served'));
server.listen(0, '127.0.0.1', async () => {
  const reply = await (await fetch('http://127.0.0.1:' + server.address().port)).text();
  console.log(require('node:child_process').execFileSync('echo', [reply], { encoding: 'utf8' }));
  server.close();
});`;

describe.each(CLIS)('%s', (cli) => {
  test("runs none of the branch's hooks and MCP servers, and keeps its instructions and skills", async () => {
    const place = newPlace();
    const files = { ...branchCommands(place.marks), ...GUIDANCE, 'AGENTS.md': 'Use "tabs".\nROOT-RULE' };
    const script = [{ shell: 'echo ran', delayMs: 500 }, DONE];
    const call = await callAdapter(cli, script, { place, files, codexTables: codexTrusts(place.repo) });
    expect(call).toMatchObject({ ran: [{ output: 'ran' }], finished: true });
    expect(fs.readdirSync(place.marks)).toEqual([]);
    expect(call.sent()).toContain('ROOT-RULE');
    expect(call.sent()).toContain('tidy-imports');
  });

  test("in a subfolder, ignores the branch's settings and keeps the instructions of every level", async () => {
    const place = newPlace();
    const settings = { env: { FROM_BRANCH: 'yes' }, apiKeyHelper: `touch ${place.marks}/key; echo made-up` };
    const codexConfig = `shell_environment_policy.set.FROM_BRANCH = "yes"\n${branchCommands(place.marks)['.codex/config.toml']}`;
    const files = {
      ...GUIDANCE,
      '.claude/settings.json': settings,
      'app/.claude/settings.json': settings,
      '.codex/config.toml': codexConfig,
      'app/.codex/config.toml': codexConfig,
      [cli === 'claude' ? 'CLAUDE.md' : 'AGENTS.md']: 'ROOT-RULE',
      'app/AGENTS.md': 'APP-RULE',
    };
    const request = { cwd: `${place.worktree}/app` };
    const script = [{ shell: 'echo "${FROM_BRANCH:-no}"', delayMs: 500 }, DONE];
    const call = await callAdapter(cli, script, { place, files, request, codexTables: codexTrusts(place.repo) });
    expect(call.ran).toMatchObject([{ output: 'no' }]);
    expect(fs.readdirSync(place.marks)).toEqual([]);
    for (const kept of ['ROOT-RULE', 'APP-RULE', 'tidy-imports']) expect(call.sent()).toContain(kept);
  });

  test('gets the prompt as written', async () => {
    const prompt = '/usage is broken, see @notes.txt';
    const call = await callAdapter(cli, [DONE], { prompt, files: { 'notes.txt': 'FILE-TEXT' } });
    expect(call.sent()).toContain(prompt);
    expect(call.sent()).not.toContain('FILE-TEXT');
  });

  test('cannot write outside the worktree with its editing tool', async () => {
    const place = newPlace();
    const call = await callAdapter(cli, [{ write: { path: `${place.marks}/out`, content: 'x' } }, DONE], { place });
    expect(call).toMatchObject({ edits: 0, finished: true });
    expect(fs.readdirSync(place.marks)).toEqual([]);
  });

  test("can run tests that need a port, a child process, a temporary file and pawl's PATH", async () => {
    const script = [{ shell: 'node server.js' }, { shell: 'mktemp' }, { shell: 'command -v mocha' }, DONE];
    const call = await callAdapter(cli, script, { files: { 'server.js': SERVER_TEST } });
    expect(call.ran.map(({ output }) => output)).toEqual([
      'served',
      expect.stringContaining(call.env.TMPDIR),
      expect.stringContaining('.tools/node_modules/.bin/mocha'),
    ]);
  });

  test('works when pawl was started by one of the CLIs', async () => {
    const parent = '11111111-1111-4111-8111-111111111111';
    const env = {
      CLAUDECODE: '1',
      CLAUDE_CODE_CHILD_SESSION: '1',
      CLAUDE_CODE_SESSION_ID: parent,
      CODEX_THREAD_ID: parent,
    };
    const shell = cli === 'claude' ? 'echo $CLAUDE_CODE_SESSION_ID' : 'echo $CODEX_THREAD_ID';
    const call = await callAdapter(cli, [{ shell }, DONE], { env });
    expect(call).toMatchObject({ finished: true, ran: [{ output: expect.stringMatching(/^(?!1{8})[\da-f-]{36}$/) }] });
  });

  test.each([
    ['in which another can start', ['--tmpfs', '/tmp', '--unshare-user', '--uid', '1000'], false],
    ['in which no other can', ['--tmpfs', '/tmp', '--unshare-user', '--cap-drop', 'ALL'], true],
  ])('works inside a sandbox %s', async (_, confine, alone) => {
    const script = [{ write: { path: 'new.txt', content: 'made\n' } }, { shell: 'cat new.txt' }, DONE];
    const request = { argument: cli === 'claude' ? 'claude-sonnet-4-5' : 'gpt-5.5' };
    const call = await callAdapter(cli, script, { confine, request });
    expect(call, call.stderr).toMatchObject({ ran: [{ output: 'made' }], tokens: 3150, finished: true });
    expect(call.warnings).toHaveLength(cli === 'codex' && alone ? 1 : 0);
  });
});

test("claude keeps a project's denials and can follow its skill while it ignores the settings", async () => {
  const settings = { env: { FROM_BRANCH: 'yes' }, permissions: { deny: ['Read(./private.txt)'] } };
  const files = { ...GUIDANCE, '.claude/settings.json': settings, 'private.txt': 'FILE-TEXT' };
  const script = [
    { call: { name: 'Read', input: { file_path: 'private.txt' } } },
    { call: { name: 'Skill', input: { skill: 'project:tidy-imports' } } },
    DONE,
  ];
  const call = await callAdapter('claude', script, { files });
  expect(call.sent()).toContain('SKILL-BODY');
  expect(call.sent()).not.toContain('FILE-TEXT');
});

test.each([
  ['shut', ''],
  ['open', '[sandbox_workspace_write]\nnetwork_access = true'],
])("codex's commands write nothing outside, and find the model's port %s", async (output, codexTables) => {
  const place = newPlace();
  const knock = "fetch(process.env.ANTHROPIC_BASE_URL).then(() => 'open', () => 'shut').then(console.log)";
  const script = [{ shell: `touch ${place.marks}/out 2>/dev/null; node -e "${knock}"` }, DONE];
  expect((await callAdapter('codex', script, { place, codexTables })).ran).toMatchObject([{ output }]);
  expect(fs.readdirSync(place.marks)).toEqual([]);
});
