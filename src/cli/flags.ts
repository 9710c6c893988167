import type { Command } from 'commander';
import type { GoalInput } from '../config/goal/input.ts';

/** A flag, the key of a goal file that it sets, and its help. A flag whose help ends in "…" may be repeated. */
export type Flag = readonly [flag: string, key: string, help: string];

export const BUDGET_FLAGS: readonly Flag[] = [
  ['--max-turns <n>', 'budget.turns', 'turns in all (default: 10)'],
  ['--patience <n>', 'budget.patience', 'turns in a row without improvement (default: 5)'],
  ['--max-time <duration>', 'budget.time', 'working time, such as 30m (default: 2h)'],
  ['--max-agent-time <duration>', 'budget.agentTime', 'time of the agents, without checks and verifier'],
  ['--max-tokens <n>', 'budget.tokens', 'tokens of all roles, such as 2M (default: 5M)'],
  ['--max-cost <dollars>', 'budget.cost', 'cost of all roles (default: 20; none on a subscription)'],
  ['--max-files <n>', 'budget.files', 'files in the change (default: 200)'],
  ['--max-lines <n>', 'budget.lines', 'lines in the change (default: 20k)'],
];

export const GOAL_FLAGS: Record<string, readonly Flag[]> = {
  'What proves the goal (… may be repeated):': [
    ['--check <command>', 'checks', 'a command that must exit 0 …'],
    ['--holdout <command>', 'holdouts', 'a check that no editing agent sees …'],
    ['--metric <rule>', 'metrics', "a number in the output, as 'score >= 92' …"],
    ['--known-red <glob>', 'knownRed', 'failing tests that are not the job …'],
    ['--constraint <text>', 'constraints', 'a rule that the verifier answers for …'],
  ],
  'Agents (claude, codex, gemini or opencode[:MODEL], acp:COMMAND, cmd:COMMAND; commas make a ladder):': [
    ['--agent <spec>', 'agent', 'the builder (default: the first on PATH)'],
    ['--repair <spec>', 'repair', 'takes later turns (default: the builder)'],
    ['--verifier <spec|none>', 'verifier', "reviews the change (default: the builder's CLI)"],
    ['--verifier-skill <name>', 'verifierSkill', 'a SKILL.md for the verifier to follow'],
    ['--guidance <text>', 'guidance', 'how to work, for all but the verifier'],
    ['--no-lessons', 'lessons', 'leave out those of .pawl/lessons.md'],
    ['--skill <name>', 'skills', 'a skill that every agent gets …'],
    ['--context <file>', 'context', 'a file whose text every agent gets …'],
    ['--children <n>', 'children', 'child goals that an agent may start (default: 0)'],
  ],
  'Large goals:': [
    ['--plan', 'plan', 'split it into features, and do one at a time'],
    ['--review-plan', 'plan', 'the same, and wait for your approval of the plan'],
    ['--planner <spec>', 'planner', 'writes the plan (default: the builder)'],
    ['--fanout <n>', 'fanout', 'candidates that work at once, of which one wins'],
    ['--candidate <spec>', 'candidates', 'a candidate’s agent …'],
    ['--approach <text>', 'approaches', 'a candidate’s approach …'],
    ['--judge <spec|none>', 'judge', 'chooses the winner (default: the verifier)'],
  ],
  'Scope:': [
    ['--allow <glob>', 'allow', 'paths that may change (default: all) …'],
    ['--deny <glob>', 'deny', 'paths that may not …'],
    ['--protect <glob>', 'protect', 'more paths that define the checks …'],
    ['--unprotect <glob>', 'unprotect', 'tests that this goal may change …'],
    ['--review <glob>', 'review', 'more paths that a person must approve …'],
    ['--no-review', 'review', 'no path needs approval'],
    ['--setup <command>', 'setup', 'prepares each new worktree'],
  ],
  'Confinement (by default your checkout is read-only, and credentials are hidden):': [
    ['--env <name>', 'env', 'pass on a variable that would be withheld …'],
    ['--expose <path>', 'expose', 'show a file or folder that would be hidden …'],
    ['--unconfined', 'unconfined', 'turn the default confinement off'],
    ['--sandbox', 'sandbox', 'the strict one: only the worktree can be written'],
    ['--offline-checks', 'sandbox', 'the sandbox, with no network for checks'],
  ],
  'Budget:': [
    ...BUDGET_FLAGS,
    ['--turn-timeout <duration>', 'turnTimeout', 'the longest turn (default: 30m)'],
    ['--check-timeout <duration>', 'checkTimeout', 'the longest check (default: 15m)'],
    ['--idle-timeout <duration>', 'idleTimeout', 'the longest silence of an agent (default: 15m)'],
    ['--on-limit <wait|stop>', 'onLimit', 'what to do at a rate limit (default: wait)'],
    ['--max-wait <duration>', 'maxWait', 'a longer wait goes to a person (default: 5.5h)'],
  ],
};

export type Options = Record<string, unknown>;

const ALL = Object.values(GOAL_FLAGS).flat();

function nameOf(flag: string): string {
  return flag.split(' ')[0] as string;
}

/** The keys that the flags given stand for. Their values are checked as a file's are. */
export function inputOf(options: Options): GoalInput {
  const input: Options = {};
  const budget: Options = {};
  for (const [flag, key] of ALL) {
    const value =
      options[
        nameOf(flag)
          .slice(2)
          .replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase())
      ];
    if (value === undefined) continue;
    if (key.startsWith('budget.')) budget[key.slice('budget.'.length)] = value;
    else input[key] = key === 'review' && value === false ? [] : value;
  }
  return {
    ...input,
    budget,
    ...(options.lessons === false && { lessons: false }),
    ...(options.reviewPlan === true && { plan: 'review' }),
    ...(options.offlineChecks === true && { sandbox: { network: false } }),
  };
}

/** Names a key by its flag. */
export function byFlag(path: readonly PropertyKey[]): string {
  const key = path.filter((part) => typeof part === 'string').join('.');
  return nameOf(ALL.find(([, candidate]) => candidate === key)?.[0] ?? 'goal');
}

/** Those of a goal's flags whose keys match. */
export function flagsFor(keys: RegExp): Flag[] {
  return ALL.filter(([, key]) => keys.test(key));
}

export function addFlags(command: Command, flags: readonly Flag[]): Command {
  const gather = (value: string, earlier: unknown): unknown[] => [...(Array.isArray(earlier) ? earlier : []), value];
  for (const [flag, , help] of flags) {
    if (help.endsWith('…')) command.option(flag, help, gather);
    else command.option(flag, help);
  }
  return command;
}
