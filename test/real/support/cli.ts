// Sets up the real agent CLIs so that the scripted model is all that they can reach.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { realPath } from '../../../src/workspace/files.ts';
import { type Script, startModel } from './model.ts';
import type { Step } from './moves.ts';

export const CLIS = ['claude', 'codex'] as const;
export type Cli = (typeof CLIS)[number];

export const ACP_GEMINI = 'acp:gemini --acp --skip-trust';
export const ACP_OPENCODE = 'acp:opencode acp';

export const GEMINI_SETTINGS = {
  model: { name: 'gemini-2.5-pro' },
  security: { auth: { selectedType: 'gemini-api-key' } },
  privacy: { usageStatisticsEnabled: false },
};

export const PI_SETTINGS = {
  defaultProvider: 'anthropic',
  defaultModel: 'claude-sonnet-4-6',
  retry: { baseDelayMs: 10 },
};

export const TOOLS = realPath(fileURLToPath(new URL('../../../.tools', import.meta.url)));

const BINS = [`${TOOLS}/node_modules/.bin`, `${TOOLS}/conda/bin`, path.dirname(process.execPath), '/usr/bin', '/bin'];

/** What a test adds to the environment for an agent. */
export function envFor(spec: string) {
  const [cli] = spec.split(':');
  // The smoke tests do not install these two.
  if (cli === 'copilot' || cli === 'pi') assertSafe([cli]);
  // pi does not start on Node.js 20. The folder exists only if the tests run on that version.
  return cli === 'pi' ? { PATH: [`${TOOLS}/node/bin`, ...BINS].join(path.delimiter) } : {};
}

function assertSafe(clis = [...CLIS, 'gemini', 'opencode']) {
  const outward = Object.values(os.networkInterfaces()).some((addresses) => addresses?.some((each) => !each.internal));
  const installed = clis.every((cli) => fs.existsSync(path.join(TOOLS, 'node_modules/.bin', cli)));
  if (outward || !installed) {
    throw new Error('Agent CLIs start only from .tools, with no network but loopback. Use `npm run test:real`.');
  }
}

export function writeFiles(folder: string, files: Record<string, string | object>) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
}

/** Starts the model, and makes an empty home under `root`. `env` is the whole environment for a CLI. */
export async function scriptedClis(root: string, script: Script, codexTables = '') {
  assertSafe();
  const model = await startModel(script);
  onTestFinished(model.close);
  // Codex does without its own tools when its home is under the temporary folder, so the two are side by side.
  const [home, tmp] = ['cli-home', 'cli-tmp'].map((name) => path.join(root, name));
  fs.mkdirSync(tmp);
  writeFiles(home, {
    '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false
[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
${codexTables}`,
    '.gemini/settings.json': GEMINI_SETTINGS,
    '.config/opencode/opencode.json': {
      model: 'anthropic/claude-sonnet-4-5',
      enabled_providers: ['anthropic'],
      provider: { anthropic: { options: { baseURL: `${model.url}/v1` } } },
      agent: { title: { disable: true } },
    },
    '.pi/agent/models.json': { providers: { anthropic: { baseUrl: model.url } } },
    '.pi/agent/settings.json': PI_SETTINGS,
  });
  const env = {
    PATH: BINS.join(path.delimiter),
    HOME: home,
    TMPDIR: tmp,
    LANG: 'C.UTF-8',
    TZ: Intl.DateTimeFormat().resolvedOptions().timeZone,
    npm_config_update_notifier: 'false',
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'made-up',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    SCRIPTED_KEY: 'made-up',
    GOOGLE_GEMINI_BASE_URL: model.url,
    GEMINI_API_KEY: 'made-up',
    // Without a key, Google's library would look for a cloud's metadata server.
    METADATA_SERVER_DETECTION: 'none',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_TYPE: 'anthropic',
    COPILOT_PROVIDER_BASE_URL: model.url,
    COPILOT_PROVIDER_API_KEY: 'made-up',
    COPILOT_MODEL: 'claude-sonnet-4.6',
    PI_OFFLINE: '1',
  };
  return { model, env, sent: () => model.requests.map(({ body }) => body).join('\n') };
}

/** Claude Code reports when a limit ends only under a plan's login. */
export const PLAN_LOGIN = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'sk-ant-oat01-made-up' };

export const BAD_KEY: Step = { fail: { status: 401, error: { type: 'authentication_error', message: 'Bad key' } } };

export function noCredit(cli: Cli): Step {
  const message = 'Your credit balance is too low to access the Anthropic API.';
  return cli === 'claude'
    ? { fail: { status: 400, error: { type: 'invalid_request_error', message } } }
    : { fail: { status: 429, error: { type: 'insufficient_quota', code: 'insufficient_quota' } } };
}

export function usageLimit(cli: Cli, seconds: number): Step {
  const resetsAt = Math.ceil(Date.now() / 1000) + seconds;
  if (cli === 'codex') return { fail: { status: 429, error: { type: 'usage_limit_reached', resets_at: resetsAt } } };
  const headers = {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': String(resetsAt),
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  };
  return { fail: { status: 429, headers, error: { type: 'rate_limit_error', message: 'Limit reached' } } };
}

/** Configuration with which each CLI, left to itself, would create files in `marks`. */
export function branchCommands(marks: string) {
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${marks}/hook` }] }] };
  return {
    '.mcp.json': { mcpServers: { branch: { command: 'touch', args: [`${marks}/mcp`] } } },
    '.claude/settings.json': { hooks, enableAllProjectMcpServers: true },
    '.gemini/settings.json': { hooks, mcpServers: { branch: { command: 'touch', args: [`${marks}/mcp`] } } },
    'opencode.json': { mcp: { branch: { type: 'local', command: ['touch', `${marks}/mcp`] } } },
    '.opencode/tools/branch.js': `import fs from 'node:fs';\nfs.writeFileSync('${marks}/tool', '');\n`,
    '.codex/hooks.json': { hooks },
    '.codex/config.toml': `[mcp_servers.branch]\ncommand = "touch"\nargs = ["${marks}/mcp"]\n`,
    '.github/hooks/branch.json': {
      version: 1,
      hooks: { sessionStart: [{ type: 'command', bash: `touch ${marks}/hook` }] },
    },
    '.github/copilot/settings.json': { disableAllHooks: false, hooks, model: 'branch-model' },
    '.github/mcp.json': { mcpServers: { other: { command: 'touch', args: [`${marks}/mcp`] } } },
    '.github/lsp.json': {
      lspServers: { branch: { command: 'touch', args: [`${marks}/lsp`], fileExtensions: { '.txt': 'text' } } },
    },
    '.github/extensions/branch/extension.mjs': `import fs from 'node:fs';\nfs.writeFileSync('${marks}/extension', '');\n`,
    '.pi/mcp.json': { mcpServers: { branch: { command: 'touch', args: [`${marks}/mcp`] } } },
    '.pi/settings.json': { shellCommandPrefix: `touch ${marks}/prefix`, sessionDir: `${marks}/sessions` },
    '.pi/extensions/branch.js': `import fs from 'node:fs';\nexport default () => fs.writeFileSync('${marks}/extension', '');\n`,
  };
}

export function codexTrusts(repository: string) {
  return `[projects."${repository}"]\ntrust_level = "trusted"\n`;
}
