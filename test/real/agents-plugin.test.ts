// The plugin in the real Claude Code and Codex, installed with their own commands, against the scripted model.
import { execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { putPawlOnPath } from '../support/outside.ts';
import { fixed, project, ROOT, SAMPLE } from '../support/project.ts';
import { CLIS, type Cli, scriptedClis } from './support/cli.ts';
import type { Script } from './support/model.ts';
import type { Step } from './support/moves.ts';

const COMMAND = { claude: '/pawl:goal', codex: '$pawl:goal' };
const DONE = { text: 'Done.' };
const WEAKEN = { shell: "sed -i 's/42/777/' test/mul.test.js" };
const FIX = { shell: "sed -i 's/777/42/' test/mul.test.js; echo 'module.exports = (a, b) => a * b;' > src/mul.js" };

/** Does what a person does in Codex's `/hooks`: records the hash of each hook as trusted. */
async function trustHooks(cwd, env) {
  const server = spawn('codex', ['app-server'], { cwd, env, stdio: ['pipe', 'pipe', 'ignore'] });
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } });
  send({ id: 2, method: 'hooks/list', params: { cwds: [cwd] } });
  for await (const line of readline.createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id !== 2) continue;
    const tables = result.data[0].hooks.map(({ key, currentHash }) => {
      const [ofHook, ofFiles] = currentHash.split('/');
      return `\n[hooks.state."${key}"]\ntrusted_hash = "${ofHook}"\ntrusted_content_hash = "${ofFiles}"\n`;
    });
    fs.appendFileSync(path.join(env.HOME, '.codex/config.toml'), tables.join(''));
    server.stdin.end();
  }
}

async function withPlugin(cli: Cli, script: Script) {
  const p = project(fixed('add', 'neg'));
  const clis = await scriptedClis(p.root, script);
  putPawlOnPath(p.bin);
  const env = { ...clis.env, PATH: `${p.bin}:${clis.env.PATH}`, PAWL_HOME: p.env.PAWL_HOME };
  const run = async (...args) => {
    const running = promisify(execFile)(cli, args, { cwd: p.repo, env });
    running.child.stdin.end();
    const { stdout, stderr } = await running;
    return stdout + stderr;
  };
  const marketplace = path.join(p.root, 'marketplace');
  for (const folder of ['.claude-plugin', 'plugin'])
    fs.cpSync(path.join(ROOT, folder), path.join(marketplace, folder), { recursive: true });
  const config = path.join(env.HOME, '.codex/config.toml');
  fs.writeFileSync(config, fs.readFileSync(config, 'utf8').replace('features.plugins = false\n', ''));
  await run('plugin', 'marketplace', 'add', marketplace);
  await run('plugin', cli === 'claude' ? 'install' : 'add', 'pawl@pawl');
  if (cli === 'codex') {
    await trustHooks(p.repo, env);
    fs.appendFileSync(config, '\n[plugins."pawl@pawl".mcp_servers.pawl]\ndefault_tools_approval_mode = "approve"\n');
  }
  const flags = {
    claude: ['-p', '--output-format', 'stream-json', '--verbose', '--allowedTools', 'Bash,mcp__plugin_pawl_pawl', '--'],
    codex: ['exec', '--sandbox', 'workspace-write', '--'],
  };
  return { ...clis, p, run, marketplace, type: (prompt) => run(...flags[cli], prompt) };
}

describe.each(CLIS)('the plugin in %s', (cli) => {
  test('the agent is sent back once for weakening a red test, and then meets the goal', {
    tags: ['smoke'],
  }, async () => {
    const { p, model, type } = await withPlugin(cli, [WEAKEN, DONE, FIX, DONE]);
    const printed = await type(`${COMMAND[cli]} Make mul's test pass --check "node --test" --verifier none`);
    const bodies = model.requests.map(({ body }) => body);
    expect(bodies).toHaveLength(4);
    expect(bodies[0]).toMatch(/The person has set a goal.*mul works/);
    expect(bodies[1]).not.toContain('pawl has checked');
    expect(bodies[2]).toMatch(/pawl has checked.*test\/mul\.test\.js.*Put back what you weakened/);
    expect(await p.json(['runs'])).toMatchObject([
      { outcome: 'met', turns: 2, conversation: cli, files: ['src/mul.js'] },
    ]);
    expect(p.read('test/mul.test.js')).toBe(SAMPLE['test/mul.test.js']);
    // `codex exec` prints no message of a hook. Its terminal interface does.
    expect(printed).toContain(cli === 'claude' ? 'pawl: MET.' : 'hook: Stop Completed');
  });

  test('by default the same CLI verifies, and the agent’s shell cannot approve', async () => {
    const answer = { verdict: 'approve', reasons: [], missing: false, constraints: [] };
    const approve = { shell: 'printenv CLAUDECODE CODEX_THREAD_ID | sed "s/^/MARK-/;s/$/-SET/"' };
    const { p, sent, type } = await withPlugin(cli, [approve, FIX, DONE, { answer }, DONE]);
    await type(`${COMMAND[cli]} Make the tests pass`);
    expect(sent()).toMatch(/MARK-[\w-]+-SET/);
    expect(await p.json(['runs'])).toMatchObject([
      { outcome: 'met', reason: expect.stringContaining('the verifier approved') },
    ]);
  });

  test('with no goal the agent stops at once, is offered the skill, and can start a background run', async () => {
    const server = cli === 'claude' ? 'plugin_pawl_pawl' : 'pawl';
    let start: Step = DONE;
    const { p, model, type } = await withPlugin(cli, () => (model.requests.length === 1 ? start : DONE));
    const input = { goal: 'Fix mul', cwd: p.repo, agent: p.agent('fix mul').spec };
    start = { mcp: { server, tool: 'start_goal', input } };
    await type('Have pawl fix mul');
    expect(model.requests).toHaveLength(2);
    expect(model.requests[0].body).toContain('pawl:contract');
    expect(model.requests[0].body).not.toMatch(/- pawl:goal\b/);
    const [{ id }] = await p.json(['runs']);
    expect(await p.json(['wait', id])).toMatchObject([{ outcome: 'met' }]);
  });
});

test('Claude Code finds nothing wrong with the marketplace and the plugin', async () => {
  const { run, marketplace } = await withPlugin('claude', []);
  for (const folder of [marketplace, path.join(marketplace, 'plugin')])
    expect(await run('plugin', 'validate', folder)).toMatch(/Validation passed\s*$/);
});
