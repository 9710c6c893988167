/** Installed into `.tools/node_modules`, always: tests never use an agent CLI that the machine already has. */
export const NPM_TOOLS: Record<string, string> = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@earendil-works/pi-coding-agent': '1.11.0',
  '@github/copilot': '1.0.102',
  '@google/gemini-cli': '0.72.0',
  '@openai/codex': '0.177.3',
  '@playwright/test': '1.66.1',
  '@yarnpkg/cli-dist': '4.19.0',
  ava: '6.4.1',
  bats: '1.13.0',
  bun: '1.5.0',
  eslint: '9.39.1',
  jasmine: '7.1.0',
  jest: '30.5.2',
  lerna: '8.2.4',
  mocha: '11.8.0',
  nx: '24.1.1',
  'opencode-ai': '1.19.5',
  pnpm: '10.34.10',
  tape: '5.11.0',
  turbo: '2.11.18',
  typescript: '6.0.3',
  vitest: '4.1.12',
  'yarn-classic': 'npm:yarn@1.22.22',
};

/** Those of `NPM_TOOLS` that the tests tagged `smoke` use. */
export const SMOKE_NPM_TOOLS = ['@anthropic-ai/claude-code', '@google/gemini-cli', '@openai/codex', 'opencode-ai'];

export interface CondaTool {
  /** The conda-forge package, with its version. Spaces separate packages that go together. */
  spec: string;
  /** A command that succeeds where the tool works. */
  probe: [program: string, ...args: string[]];
  only?: NodeJS.Platform;
  /** A test tagged `smoke` uses it. */
  smoke?: boolean;
}

export const SERVERS: CondaTool[] = [
  { spec: 'temporalio-cli=1.7.0', probe: ['temporal', '--version'], smoke: true },
  { spec: 'postgresql', probe: ['initdb', '--version'], smoke: true },
];

/** Installed into `.tools/conda`, unless a working copy is on PATH. */
export const CONDA_TOOLS: CondaTool[] = [
  ...SERVERS,
  { spec: 'uv=0.12.21', probe: ['uv', '--version'] },
  { spec: 'go-nocgo=1.26.3', probe: ['go', 'version'] },
  { spec: 'pytest=9.1.1', probe: ['pytest', '--version'] },
  { spec: 'rust=1.96.0', probe: ['cargo', '--version'] },
  { spec: 'gradle=9.3.1', probe: ['gradle', '--version'] },
  { spec: 'bazel=7.7.1', probe: ['bazel', '--version'] },
  {
    spec: 'poetry=2.5.1 hatch=1.18.1 hatchling=1.32.4 editables pip setuptools',
    probe: ['python', '-c', 'import poetry, hatch, editables, pip, setuptools'],
  },
  { spec: 'gitea=1.25.5', probe: ['gitea', '--version'] },
  { spec: 'actionlint=1.7.12', probe: ['actionlint', '--version'] },
  { spec: 'bubblewrap=0.11.1', probe: ['bwrap', '--version'], only: 'linux', smoke: true },
  { spec: 'otel-tui=0.7.1', probe: ['otel-tui', '--version'], smoke: true },
];

/** For pi, which does not start on Node.js 20. Installed into `.tools/node`, where only pi's tests find it. */
export const NEWER_NODE = 'nodejs=22.22.3';
