// The table of goal keys. The validator, the defaults, the flags and their help, the hints for unknown keys, the JSON
// Schemas and the input of MCP's `start_goal` all come from this table.
//
// To add a key, add a row here and run `npm run schema`. The compiler then asks for its field in `GoalInput`
// (input.ts), and for the line in resolve.ts that puts it into the `Goal`.
//
// `pawl --help` loads this file, and must stay instant. So a row gets its validators as an argument, and nothing here
// may import zod, other than as a type.
// biome-ignore-all lint/nursery/useExplicitReturnType: the type of each key's value is inferred from its validator.
import type { Validator } from '../parse/values.ts';
import { type BudgetInput, type GoalInput, LIMITS, MAX_CANDIDATES } from './input.ts';
import type { ValueTypes } from './value-types.ts';

/** A section of `pawl goal --help`. */
export type FlagGroup = 'proof' | 'agents' | 'large' | 'scope' | 'confinement' | 'budget';

export interface KeyFlag {
  /** In commander's syntax, such as `--check <command>`. */
  usage: string;
  group: FlagGroup;
  /** Each use of the flag adds one value to a list. */
  repeatable?: true;
  /** For a flag that takes no argument: the value that it gives to the key, and the flag's own help. */
  preset?: { value: unknown; help: string };
}

export interface GoalKey {
  /** Builds the validator of the key's value. */
  value(types: ValueTypes): Validator<unknown>;
  /** Shown by `--help`, by editors and to MCP clients. It starts in lower case and has no full stop. */
  help: string;
  /** The default, written as a user would write it. */
  default?: string;
  /** Describes a default that depends on other keys, or that applies by leaving the key out of the `Goal`. */
  defaultNote?: string;
  /** If several are given, the later one in this list wins. Errors name the first. */
  flags?: readonly KeyFlag[];
}

const MAX_CHILDREN = 20;

export const BUDGET_KEYS = {
  turns: {
    value: (t) => t.amount('10'),
    help: 'the most turns',
    default: '10',
    flags: [{ usage: '--max-turns <n>', group: 'budget' }],
  },
  patience: {
    value: (t) => t.amount('5'),
    help: 'the most turns in a row without improvement',
    default: '5',
    flags: [{ usage: '--patience <n>', group: 'budget' }],
  },
  time: {
    value: (t) => t.duration(),
    help: 'working time, such as 30m; sleep and waits do not count',
    default: '2h',
    flags: [{ usage: '--max-time <duration>', group: 'budget' }],
  },
  agentTime: {
    value: (t) => t.duration(),
    help: 'time of the agents, without the checks and the verifier',
    flags: [{ usage: '--max-agent-time <duration>', group: 'budget' }],
  },
  tokens: {
    value: (t) => t.amount('500k or 2M'),
    help: 'output and uncached input tokens of all roles',
    default: '5M',
    flags: [{ usage: '--max-tokens <n>', group: 'budget' }],
  },
  cost: {
    value: (t) => t.dollars(),
    help: 'dollars for all roles',
    default: '20',
    defaultNote: 'no cap under a subscription',
    flags: [{ usage: '--max-cost <dollars>', group: 'budget' }],
  },
  files: {
    value: (t) => t.amount('20'),
    help: 'files in the change',
    default: '200',
    flags: [{ usage: '--max-files <n>', group: 'budget' }],
  },
  lines: {
    value: (t) => t.amount('2k'),
    help: 'lines added and removed, not counting lockfiles',
    default: '20k',
    flags: [{ usage: '--max-lines <n>', group: 'budget' }],
  },
} satisfies Record<keyof BudgetInput, GoalKey>;

export const GOAL_KEYS = {
  text: {
    value: (t) => t.text('the goal, in words', LIMITS.text),
    help: 'the goal. In a Markdown file it is the text below the front matter',
  },
  checks: {
    value: (t) => t.listOf(t.check),
    help: 'commands that pawl runs itself; all must exit 0',
    flags: [{ usage: '--check <command>', group: 'proof', repeatable: true }],
  },
  holdouts: {
    value: (t) => t.listOf(t.holdout),
    help: 'checks that run only at the proof, and that no editing agent sees',
    flags: [{ usage: '--holdout <command>', group: 'proof', repeatable: true }],
  },
  metrics: {
    value: (t) => t.listOf(t.metric()),
    help: "targets for numbers in the checks’ output, such as 'score >= 92' or 'ms <= 0.5x'",
    flags: [{ usage: '--metric <rule>', group: 'proof', repeatable: true }],
  },
  minimize: {
    value: (t) => t.metricName(),
    help: 'a metric to make as low as possible, until patience or the budget ends',
    flags: [{ usage: '--minimize <name>', group: 'large' }],
  },
  maximize: {
    value: (t) => t.metricName(),
    help: 'a metric to make as high as possible, until patience or the budget ends',
    flags: [{ usage: '--maximize <name>', group: 'large' }],
  },
  criteria: {
    value: (t) => t.criteria(),
    help: 'acceptance criteria, each with an id that a test or a check names',
  },
  knownRed: {
    value: (t) => t.listOf(t.text('the name of a test, with * for any text')),
    help: 'tests that fail at the start, and that this goal need not fix',
    flags: [{ usage: '--known-red <glob>', group: 'proof', repeatable: true }],
  },
  constraints: {
    value: (t) => t.listOf(t.text('a rule in words')),
    help: 'rules for every turn; the verifier checks each one',
    flags: [{ usage: '--constraint <text>', group: 'proof', repeatable: true }],
  },
  agent: {
    value: (t) => t.ladder(),
    help: 'the builder',
    defaultNote: 'the first agent on PATH',
    flags: [{ usage: '--agent <spec>', group: 'agents' }],
  },
  repair: {
    value: (t) => t.ladder(),
    help: 'the agent for the turns after the first',
    defaultNote: 'the builder',
    flags: [{ usage: '--repair <spec>', group: 'agents' }],
  },
  verifier: {
    value: (t) => t.ladder(),
    help: 'the agent that reviews the change, or "none"',
    defaultNote: 'the builder’s CLI, and none for cmd:',
    flags: [{ usage: '--verifier <spec|none>', group: 'agents' }],
  },
  reporter: {
    value: (t) => t.ladder(),
    help: 'the agent that writes reports',
    defaultNote: 'the builder',
  },
  plan: {
    value: (t) => t.planMode(),
    help: 'split the goal into features, and do one at a time. With "review", a person approves the plan first',
    flags: [
      {
        usage: '--plan',
        group: 'large',
        preset: { value: true, help: 'split the goal into features, and do one at a time' },
      },
      {
        usage: '--review-plan',
        group: 'large',
        preset: { value: 'review', help: 'like --plan, but wait for your approval of the plan' },
      },
    ],
  },
  planner: {
    value: (t) => t.ladder(),
    help: 'the agent that writes the plan',
    defaultNote: 'the builder',
    flags: [{ usage: '--planner <spec>', group: 'large' }],
  },
  fanout: {
    value: (t) => t.upTo(1, MAX_CANDIDATES),
    help: 'how many candidates work at once; one of them wins',
    defaultNote: '1, or as many as are named',
    flags: [{ usage: '--fanout <n>', group: 'large' }],
  },
  candidates: {
    value: (t) => t.listOf(t.text('an agent')),
    help: 'the candidates’ agents, in order',
    defaultNote: 'the builder',
    flags: [{ usage: '--candidate <spec>', group: 'large', repeatable: true }],
  },
  approaches: {
    value: (t) => t.listOf(t.text('an approach, in words')),
    help: 'the candidates’ approaches, in order',
    flags: [{ usage: '--approach <text>', group: 'large', repeatable: true }],
  },
  judge: {
    value: (t) => t.ladder(),
    help: 'the agent that picks among the candidates that pass, or "none"',
    defaultNote: 'the verifier',
    flags: [{ usage: '--judge <spec|none>', group: 'large' }],
  },
  children: {
    value: (t) => t.upTo(0, MAX_CHILDREN),
    help: 'how many child goals an agent may start through pawl mcp',
    defaultNote: '0',
    flags: [{ usage: '--children <n>', group: 'agents' }],
  },
  guidance: {
    value: (t) => t.text('words on how to work'),
    help: 'how to work, for every agent but the verifier and the judge',
    flags: [{ usage: '--guidance <text>', group: 'agents' }],
  },
  lessons: {
    value: (t) => t.yesOrNo(),
    help: 'whether agents get the lessons in .pawl/lessons.md that apply',
    defaultNote: 'true',
    flags: [
      {
        usage: '--no-lessons',
        group: 'agents',
        preset: { value: false, help: 'do not give agents the lessons in .pawl/lessons.md' },
      },
    ],
  },
  skills: {
    value: (t) => t.listOf(t.text('the name or path of a skill')),
    help: 'skills that every agent gets',
    flags: [{ usage: '--skill <name>', group: 'agents', repeatable: true }],
  },
  context: {
    value: (t) => t.listOf(t.text('the path of a file')),
    help: 'files whose text every agent gets',
    flags: [{ usage: '--context <file>', group: 'agents', repeatable: true }],
  },
  mcp: {
    value: (t) => t.mcpServers(),
    help: 'MCP servers that every agent may use: the path of a .mcp.json, or servers by name',
  },
  verifierSkill: {
    value: (t) => t.text('the name or path of a skill'),
    help: 'a SKILL.md for the verifier to follow',
    flags: [{ usage: '--verifier-skill <name>', group: 'agents' }],
  },
  allow: {
    value: (t) => t.globs(),
    help: 'paths that may change',
    defaultNote: 'all',
    flags: [{ usage: '--allow <glob>', group: 'scope', repeatable: true }],
  },
  deny: {
    value: (t) => t.globs(),
    help: 'paths that may not change, besides secret files and .pawl/',
    flags: [{ usage: '--deny <glob>', group: 'scope', repeatable: true }],
  },
  protect: {
    value: (t) => t.globs(),
    help: 'paths that define the checks, besides tests and their configuration',
    flags: [{ usage: '--protect <glob>', group: 'scope', repeatable: true }],
  },
  unprotect: {
    value: (t) => t.globs(),
    help: 'protected paths, such as tests, that this goal may change',
    flags: [{ usage: '--unprotect <glob>', group: 'scope', repeatable: true }],
  },
  review: {
    value: (t) => t.globs(),
    help: 'more paths whose change a person must approve. In a file, [] means that no path needs approval',
    flags: [
      { usage: '--review <glob>', group: 'scope', repeatable: true },
      { usage: '--no-review', group: 'scope', preset: { value: [], help: 'no path needs approval' } },
    ],
  },
  setup: {
    value: (t) => t.command(),
    help: 'prepares each new worktree, after its packages are installed',
    flags: [{ usage: '--setup <command>', group: 'scope' }],
  },
  services: {
    value: (t) => t.services(),
    help: 'servers on $PORT, such as a database, that pawl starts for the agents and the checks',
    flags: [{ usage: '--service <command>', group: 'scope', repeatable: true }],
  },
  budget: {
    value: (t) => t.table(buildShape(BUDGET_KEYS, t)),
    help: 'what the run may use',
  },
  turnTimeout: {
    value: (t) => t.duration(),
    help: 'the longest call of an agent',
    default: '30m',
    flags: [{ usage: '--turn-timeout <duration>', group: 'budget' }],
  },
  checkTimeout: {
    value: (t) => t.duration(),
    help: 'the longest run of a check or of set-up',
    default: '15m',
    flags: [{ usage: '--check-timeout <duration>', group: 'budget' }],
  },
  idleTimeout: {
    value: (t) => t.duration(),
    help: 'the longest silence of an agent',
    default: '15m',
    flags: [{ usage: '--idle-timeout <duration>', group: 'budget' }],
  },
  onLimit: {
    value: (t) => t.oneOf('wait', 'stop'),
    help: 'what to do at a rate limit',
    default: 'wait',
    flags: [{ usage: '--on-limit <wait|stop>', group: 'budget' }],
  },
  maxWait: {
    value: (t) => t.duration(),
    help: 'the longest wait for a rate limit; a longer one goes to a person',
    // Long enough for a subscription's five-hour window, but not for its weekly one.
    default: '5.5h',
    flags: [{ usage: '--max-wait <duration>', group: 'budget' }],
  },
  notify: {
    value: (t) => t.listOf(t.noticeTarget()),
    help: 'where to say that the run has ended or needs you: desktop, a URL, or $NAME for a URL in a variable',
    flags: [{ usage: '--notify <desktop|url>', group: 'agents', repeatable: true }],
  },
  env: {
    value: (t) => t.listOf(t.variableName()),
    help: 'variables to pass to agents and checks, although they look like secrets',
    flags: [{ usage: '--env <name>', group: 'confinement', repeatable: true }],
  },
  expose: {
    value: (t) => t.absolutePaths(),
    help: 'files and folders that agents and checks may read, although confinement would hide them',
    flags: [{ usage: '--expose <path>', group: 'confinement', repeatable: true }],
  },
  unconfined: {
    value: (t) => t.yesOrNo(),
    help: 'turn the default confinement off',
    flags: [{ usage: '--unconfined', group: 'confinement' }],
  },
  sandbox: {
    value: (t) => t.sandbox(),
    help: 'confine agents and checks strictly: only the worktree can be written',
    flags: [
      { usage: '--sandbox', group: 'confinement' },
      {
        usage: '--offline-checks',
        group: 'confinement',
        preset: { value: { network: false }, help: 'like --sandbox, with no network for checks' },
      },
    ],
  },
} satisfies Record<string, GoalKey>;

// A type error here means that `GoalInput` and the table do not have the same keys.
({}) as Record<keyof GoalInput, unknown> satisfies Record<keyof typeof GOAL_KEYS, unknown>;
GOAL_KEYS satisfies Record<keyof GoalInput, unknown>;

/** The key's default as help shows it, if the key has one. */
export function describeDefault(key: GoalKey): string | undefined {
  return [key.default, key.defaultNote].filter(Boolean).join(', and ') || undefined;
}

type Shape<Keys extends Record<string, GoalKey>> = { [Name in keyof Keys]: ReturnType<Keys[Name]['value']> };

/** Builds the validator of each key, with the key's description for the JSON Schema. */
export function buildShape<Keys extends Record<string, GoalKey>>(keys: Keys, types: ValueTypes): Shape<Keys> {
  const entries = Object.entries(keys).map(([name, key]) => [name, types.described(key.value(types), describe(key))]);
  return Object.fromEntries(entries);
}

function describe(key: GoalKey): string {
  const sentence = `${key.help.charAt(0).toUpperCase()}${key.help.slice(1)}.`;
  const shownDefault = describeDefault(key);
  return shownDefault ? `${sentence} Default: ${shownDefault}.` : sentence;
}
