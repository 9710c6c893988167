// The safety lists are built from the manifests. These tests pin their members, so that none is lost by accident.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { loadAgent } from '../../../src/agents/load-agent.ts';
import { AGENT_API_KEYS, AGENT_CREDENTIAL_PATHS, CLI_NAMES, MANIFESTS } from '../../../src/agents/manifests.ts';
import { credentialPaths } from '../../../src/core/security/credentials.ts';
import { filterVariables, withoutVendorKeys } from '../../../src/core/security/env.ts';
import { instructionPattern } from '../../../src/workspace/instructions.ts';
import { tempFolder } from '../../support/project.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

test('the credential paths are exactly these', () => {
  const expected = words(`
  .ssh .gnupg .netrc .git-credentials .config/git/credentials .cache/git/credential .git-credential-cache
  .config/gh .config/glab-cli .config/hub .config/tea .config/github-copilot .config/op .1password .password-store
  .local/share/keyrings .aws .azure .config/gcloud .config/doctl .config/rclone .kube .vault-token .pgpass .my.cnf
  .terraform.d/credentials.tfrc.json .pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials
  .config/pypoetry/auth.toml .composer/auth.json .config/composer/auth.json .cache/huggingface/token
  .config/containers/auth.json .config/pawl .gemini .local/share/opencode .copilot .pi
  .bash_history .zsh_history .local/share/fish/fish_history .local/share/atuin
  .mozilla .config/google-chrome .config/chromium Library/Keychains Library/Cookies`);
  expect(credentialPaths(AGENT_CREDENTIAL_PATHS).sort()).toEqual(expected.sort());
});

test('the vendor keys are exactly these', () => {
  const keys = words(`
    ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN OPENAI_API_KEY CODEX_API_KEY GEMINI_API_KEY GOOGLE_API_KEY
    GOOGLE_GENERATIVE_AI_API_KEY OPENROUTER_API_KEY MISTRAL_API_KEY GROQ_API_KEY DEEPSEEK_API_KEY XAI_API_KEY
    COPILOT_PROVIDER_API_KEY COPILOT_PROVIDER_BEARER_TOKEN`);
  const others = [
    'CLAUDE_CODE_OAUTH_TOKEN',
    'COPILOT_GITHUB_TOKEN',
    'ANTHROPIC_BASE_URL',
    'MY_OPENAI_API_KEY',
    'XAI_API_KEY_2',
  ];
  const env = Object.fromEntries([...keys, ...others].map((name) => [name, 'made-up']));
  expect(Object.keys(withoutVendorKeys(env, [], AGENT_API_KEYS))).toEqual(others);
  expect(Object.keys(filterVariables(env, { listed: [], own: /./, keyless: true }, AGENT_API_KEYS))).toEqual(others);
  expect(keys).toEqual(expect.arrayContaining([...AGENT_API_KEYS]));
});

test('the instruction files are exactly these', () => {
  const files = String.raw`(AGENTS|CLAUDE|GEMINI|copilot\-instructions)[^/]*\.md$`;
  const others = words(String.raw`
    \.agents \.claude \.codex \.gemini \.opencode \.github\/agents \.github\/copilot \.github\/instructions
    \.github\/skills \.pi AGENTS\.MD CLAUDE\.MD`);
  expect(instructionPattern(MANIFESTS)).toEqual(new RegExp(`(^|/)(${files}|(${others.join('|')})(/|$))`));
});

test.each(MANIFESTS)('the manifest of $name loads its adapter, and the same needs', async (manifest) => {
  const { adapter } = await loadAgent(manifest.name);
  const env = { HOME: tempFolder() };
  expect(adapter.program).toEqual({ name: manifest.name, install: `npm install --global ${manifest.npmPackage}` });
  expect((await manifest.loadNeeds())(env)).toEqual(adapter.needs(env));
});

test.each(CLI_NAMES)('the manifest of %s imports only types', (name) => {
  expect(fs.readFileSync(`src/agents/${name}/manifest.ts`, 'utf8')).not.toMatch(/^import (?!type )/m);
});
