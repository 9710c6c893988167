import * as z from 'zod/mini';
import { parseMetric } from '../../core/checks/metrics.ts';
import type { Criterion } from '../../core/goal/goal.ts';
import { table } from '../parse/table.ts';
import {
  amount,
  described,
  dollars,
  duration,
  either,
  isTable,
  listOf,
  oneOf,
  scalar,
  text,
  type Value,
  variableName,
  yesOrNo,
} from '../parse/values.ts';
import { check, holdout } from './checks.ts';
import { type BudgetInput, type GoalInput, LIMITS } from './input.ts';
import { ladder, TEAM_KEYS } from './team.ts';

export const command = (): Value<string> => text('a command');
export const globs = (): Value<string[]> => listOf(text('a glob, such as src/**'));
const paths = (): Value<string[]> =>
  listOf(scalar('a path that starts with / or ~/', (path) => (/^(\/|~(\/|$))/.test(path) ? path : undefined)));

export function parseCriterion(line: string): Criterion | undefined {
  const [, id, words] = /^\**([A-Za-z]+-?\d+)\**\s*[:.)–—-]?\**\s+(\S.*)$/s.exec(line) ?? [];
  return id && words ? { id, text: words } : undefined;
}

const criteriaTable = z.pipe(
  z.record(z.string(), text('what must be true')),
  z.transform((entries) => Object.entries(entries).map(([id, words]): Criterion => ({ id, text: words }))),
);
const criterionLine = z.pipe(
  scalar('an id and its text, such as "AC-1: Empty input is an error"', parseCriterion),
  z.transform((criterion) => [criterion]),
);
const criteria = z.pipe(
  listOf(either([criteriaTable, criterionLine], (input) => (isTable(input) ? 0 : 1))),
  z.transform((groups) => groups.flat()),
);

const budgetSchema = table({
  turns: described(amount('10'), 'Turns in all. Default: 10.'),
  patience: described(amount('5'), 'Turns in a row without improvement. Default: 5.'),
  time: described(duration(), 'Working time; sleep and waits do not count. Default: 2h.'),
  agentTime: described(duration(), 'The time of the agents, without the checks and the verifier.'),
  tokens: described(amount('500k or 2M'), 'Output and uncached input of all roles. Default: 5M.'),
  cost: described(dollars(), 'Dollars for all roles. Default: 20, and no cap under a subscription.'),
  files: described(amount('20'), 'Files in the change. Default: 200.'),
  lines: described(amount('2k'), 'Lines added and removed, lockfiles apart. Default: 20k.'),
} satisfies Record<keyof BudgetInput, unknown>);

const sandboxTable = table({
  network: described(yesOrNo(), 'Whether checks may use the network. Default: true.'),
  write: described(paths(), 'More folders that may be written.'),
  read: described(paths(), 'Hidden files and folders that may be read after all.'),
  hide: described(paths(), 'More files and folders to hide.'),
  env: described(listOf(text('the name of a variable')), 'Variables to pass on though they are named like secrets.'),
});

export const GOAL_KEYS = {
  $schema: z.string(),
  text: described(
    text('the goal, in words', LIMITS.text),
    'The goal. In a Markdown file it is the text below the front matter.',
  ),
  checks: described(listOf(check), 'Commands that pawl runs itself. All must pass.'),
  holdouts: described(listOf(holdout), 'Checks run at the proof only, which no agent that edits sees.'),
  metrics: described(
    listOf(scalar('a name, a comparison and a number, such as "score >= 92"', parseMetric)),
    'Numbers in the checks’ output, with their targets.',
  ),
  criteria: described(criteria, 'Acceptance criteria by id, which tests or checks name.'),
  knownRed: described(
    listOf(text('the name of a test, with * for any text')),
    'Tests that fail at the start and are not this goal’s job.',
  ),
  constraints: described(listOf(text('a rule in words')), 'Rules for every turn. The verifier answers for each.'),
  agent: described(ladder(), 'The builder. Default: the first agent found on PATH.'),
  repair: described(ladder(), 'Takes the turns after the first. Default: the builder.'),
  verifier: described(ladder(), 'Reviews the change, or "none". Default: the builder’s CLI, and none for cmd:.'),
  ...TEAM_KEYS,
  verifierSkill: described(text('the name or path of a skill'), 'A SKILL.md for the verifier to follow.'),
  allow: described(globs(), 'Paths that may change. Default: all.'),
  deny: described(globs(), 'Paths that may not change, beside secret files and .pawl/.'),
  protect: described(globs(), 'Paths that define the checks, beside tests and their configuration.'),
  unprotect: described(globs(), 'Protected paths that this goal may change.'),
  review: described(globs(), 'Paths whose change a person must approve, beside the usual ones. [] waives them all.'),
  setup: described(command(), 'Prepares each new worktree, after its packages are there.'),
  budget: described(budgetSchema, 'What the run may use.'),
  turnTimeout: described(duration(), 'The longest call of an agent. Default: 30m.'),
  checkTimeout: described(duration(), 'The longest run of a check or of set-up. Default: 15m.'),
  idleTimeout: described(duration(), 'The longest silence of an agent. Default: 15m.'),
  onLimit: described(oneOf('wait', 'stop'), 'What to do at a rate limit. Default: wait.'),
  maxWait: described(duration(), 'A longer wait for a rate limit goes to a person. Default: 5.5h.'),
  env: described(listOf(variableName()), 'Variables to pass on to agents and checks, though they look like secrets.'),
  expose: described(paths(), 'Files and folders that agents and checks may read, though confinement would hide them.'),
  unconfined: described(yesOrNo(), 'Turn off the default confinement.'),
  sandbox: described(
    either<z.output<typeof sandboxTable> | boolean>([sandboxTable, yesOrNo()], (input) => (isTable(input) ? 0 : 1)),
    'Confine agents and checks strictly.',
  ),
} satisfies Record<keyof GoalInput | '$schema', unknown>;

export const goalSchema = table(GOAL_KEYS);

/** The keys that one source gives, read. */
export type Layer = z.output<typeof goalSchema>;

/** Keys, and the file that they came from. */
export interface NamedLayer {
  file?: string;
  layer: Layer;
}
