import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { lastingNode, lastingSearchPath } from '../../../src/loops/service/stable-path.ts';
import { sortVariables } from '../../../src/loops/service/variables.ts';
import { tempFolder } from '../../support/project.ts';

/** A Node in `installed`, and links from other folders to that one. */
function machine(installed: string, ...links: string[]) {
  const root = tempFolder();
  const at = (file: string) => path.join(root, file);
  fs.mkdirSync(at(`${installed}/bin`), { recursive: true });
  fs.writeFileSync(at(`${installed}/bin/node`), '');
  for (const link of links) {
    fs.mkdirSync(path.dirname(at(link)), { recursive: true });
    fs.symlinkSync(at(installed), at(link));
  }
  return { at, node: at(`${installed}/bin/node`) };
}

test.each([
  ['Homebrew’s link', 'Cellar/node@22/22.1.0', ['opt/node@22'], 'Cellar/node@22/22.1.0', 'opt/node@22'],
  ['a link on PATH', 'versions/22.1.0', ['current'], 'current', 'current'],
  ['no link that ends with the shell', 'fnm/22', ['run/fnm_multishells/7_1'], 'run/fnm_multishells/7_1', 'fnm/22'],
  ['no link that is missing', 'Cellar/node/22.1.0', [], 'other', 'Cellar/node/22.1.0'],
])('a unit starts Node through %s', (_, installed, links, onPath, expected) => {
  const { at, node } = machine(installed, ...links);
  const env = { PATH: at(`${onPath}/bin`) };
  expect(lastingNode(node, env)).toBe(at(`${expected}/bin/node`));
  expect(lastingSearchPath(env).join()).not.toContain('multishells');
});

test('another Node on PATH is not taken', () => {
  const { node } = machine('mine');
  expect(lastingNode(node, { PATH: machine('older', 'current').at('current/bin') })).toBe(node);
});

test.each([
  ['GITHUB_API_URL', 'https://git.example.com/api/v3', 'carried'],
  ['CLAUDE_CONFIG_DIR', '/home/me/.claude-work', 'carried'],
  ['https_proxy', 'http://proxy.example.com:3128', 'carried'],
  ['JAVA_HOME', '/opt/homebrew/opt/openjdk@21', 'carried'],
  ['SSH_AUTH_SOCK', '/run/user/1000/keyring/ssh', 'carried'],
  ['SSH_AUTH_SOCK', '/tmp/ssh-XXXXabc/agent.12', 'named'],
  ['GITHUB_TOKEN', 'plain', 'named'],
  ['CLAUDE_CODE_OAUTH_TOKEN', 'plain', 'named'],
  ['CODEX_API_KEY', 'plain', 'named'],
  ['HTTPS_PROXY', 'http://me:pw@proxy.example.com', 'named'],
  ['HTTPS_PROXY', 'me:pw@proxy.example.com', 'named'],
  ['PAWL_DATABASE_URL', 'postgres://pawl:pw@localhost/pawl', 'named'],
  ['PAWL_NOTIFY_URL', 'https://ntfy.example.com/mine', 'named'],
  ['ANTHROPIC_BASE_URL', 'https://gateway.example.com/k3j4h5g6f7d8s9a0q1w2e3r4/v1', 'named'],
  ['CLAUDE_CODE_ENTRYPOINT', 'cli', 'left out'],
  ['SHOP_PASSWORD', 'plain', 'left out'],
  ['ANYTHING', 'plain', 'left out'],
])('%s=%s is %s', async (name, value, fate) => {
  expect(await sortVariables({ HOME: tempFolder(), [name]: value })).toEqual({
    carried: fate === 'carried' ? { [name]: value } : {},
    named: fate === 'named' ? [name] : [],
  });
});
