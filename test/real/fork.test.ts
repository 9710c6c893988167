import fs from 'node:fs';
import { expect, test } from 'vitest';
import { github } from '../support/github/index.ts';
import { loopProject } from '../support/loops.ts';
import { fixed } from '../support/project.ts';
import { toolsPath } from './support/tools.ts';

test('a fork’s code runs in the sandbox though the loop waives it, gets none of the user’s files, and is not pushed to', async () => {
  const p = loopProject({ ...fixed('add', 'mul', 'neg'), '.worktreeinclude': '.env\n' });
  p.env.PATH = toolsPath(p.root);
  const gh = await github(p);
  p.write({ '.env': 'NAME=of-the-user\n' });
  const code = `try { require('fs').writeFileSync('${p.env.HOME}/escaped', '') } catch {}
    console.log('saw', require('fs').existsSync('.env'), process.env.LISTED); module.exports = () => 777;`;
  const pull = gh.pull({
    branch: 'main',
    title: 'From a fork',
    user: 'outsider',
    fork: true,
    files: { 'src/mul.js': code },
  });
  gh.status(pull.sha, { context: 'ci', state: 'failure', description: 'Failed: mul works' });
  const agent = `cmd:echo 'module.exports = (a, b) => a * b;' > src/mul.js`;
  p.loop('fixer', {
    source: { github: 'pulls' },
    level: 'assist',
    actions: ['push'],
    checks: 'node --test',
    sandbox: false,
    env: 'LISTED',
    agent,
  });
  const refs = p.git('ls-remote', 'origin');
  const [run] = (await p.fire('fixer', { env: { LISTED: 'yes' } })).runs;
  expect([run.outcome, run.reason]).toEqual(['met', expect.stringContaining('from a fork')]);
  expect((await p.pawl(['logs', run.id])).stdout).toContain('saw false undefined');
  expect([fs.existsSync(`${p.env.HOME}/escaped`), p.git('ls-remote', 'origin')]).toEqual([false, refs]);
});
