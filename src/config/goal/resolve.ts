// Turns the keys that were given into a `Goal`, with every default filled in.

import { criteriaInText } from '../../core/goal/criteria.ts';
import {
  type Budget,
  type Check,
  type Criterion,
  DEFAULT_SANDBOX,
  type Goal,
  holdoutAsCheck,
  type Metric,
  STAGES,
} from '../../core/goal/goal.ts';
import { REVIEW_PATHS } from '../../core/goal/scope.ts';
import { openEndedMetric } from '../../core/metrics/rule.ts';
import { InputError } from '../../core/shared/errors.ts';
import { requireServedPages } from './browser.ts';
import type { RoleKey, Roles } from './roles.ts';
import { BUDGET_DEFAULTS, GOAL_DEFAULTS, type Layer } from './schema.ts';

export const DEFAULT_BUDGET: Budget = {
  turns: BUDGET_DEFAULTS.turns,
  patience: BUDGET_DEFAULTS.patience,
  timeMs: BUDGET_DEFAULTS.time,
  tokens: BUDGET_DEFAULTS.tokens,
  costUsd: BUDGET_DEFAULTS.cost,
  files: BUDGET_DEFAULTS.files,
  lines: BUDGET_DEFAULTS.lines,
};

/** A goal with a plan is meant to be large, so its change may be larger by default. */
export const PLANNED_SIZE = { files: 2000, lines: 200_000 };

/** These keys name files. `runs/lifecycle/prepare-run.ts` reads the files and adds their text to the goal. */
type FileKey = 'lessons' | 'skills' | 'context' | 'verifierSkill' | 'mcp';

export function requireText(text: string | undefined): void {
  if (text) return;
  throw new InputError(
    'The goal has no text. Say what is to be done, as in:\n  pawl goal "Make the parser tests pass"',
  );
}

/** The check of a goal that names none. `command` is the project's own test command, if it has one. */
export function defaultCheck(command: string | undefined): Check {
  if (command) return { name: command, run: command, stage: 'test' };
  throw new InputError(
    'A goal needs a --check: a command that pawl runs itself to see whether the work is done. pawl has found no test command in this project.\n' +
      `Any command that exits 0 when the goal is met will do, as in: --check "./check.sh"`,
  );
}

/** The parts of the budget that were given, under the names that `Budget` has for them. */
export function resolveBudget(keys: Layer): Partial<Budget> {
  const { time, agentTime, cost, ...sameName } = keys.budget ?? {};
  // The type fails if a new budget key has no field of its name in `Budget`.
  const budget: Partial<Budget> = { ...sameName } satisfies Partial<Pick<Budget, keyof typeof sameName>>;
  if (agentTime !== undefined) budget.agentMs = agentTime;
  if (time !== undefined) budget.timeMs = time;
  if (cost !== undefined) budget.costUsd = cost;
  return budget;
}

/** `subscribed` says that a subscription pays for every role. The cost then has no default cap. */
export function resolveGoal(keys: Layer, roles: Roles, subscribed: boolean): Goal {
  const {
    text = '',
    checks = [],
    holdouts = [],
    metrics = [],
    minimize,
    maximize,
    criteria = [],
    knownRed = [],
    constraints = [],
    allow = [],
    deny = [],
    protect = [],
    unprotect = [],
    review,
    setup,
    services = [],
    notify,
    env,
    expose,
    unconfined,
    children,
    guidance,
    budget,
    turnTimeout = GOAL_DEFAULTS.turnTimeout,
    checkTimeout = GOAL_DEFAULTS.checkTimeout,
    idleTimeout = GOAL_DEFAULTS.idleTimeout,
    onLimit = GOAL_DEFAULTS.onLimit,
    maxWait = GOAL_DEFAULTS.maxWait,
    sandbox,
    ...unresolved
  }: Omit<Layer, RoleKey | FileKey | '$schema'> = keys;
  // A type error here means that a key of the table is missing above.
  unresolved satisfies Record<string, never>;

  const allCriteria = withoutRepeatedIds([...criteria, ...criteriaInText(text)]);
  requireCoveredCriteria(checks, allCriteria);
  requireServedPages([...checks, ...holdouts.map(holdoutAsCheck)], services);
  return {
    ...roles,
    text,
    holdouts,
    metrics: [...resolveOpenEnded({ minimize, maximize }, roles), ...metrics],
    criteria: allCriteria,
    knownRed,
    constraints,
    allow,
    deny,
    protect,
    unprotect,
    setup,
    services: services.length > 0 ? services : undefined,
    checks: checks.toSorted((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage)),
    review: review?.length === 0 ? [] : [...REVIEW_PATHS, ...(review ?? [])],
    notify,
    env,
    expose,
    unconfined,
    children,
    guidance,
    budget: {
      ...DEFAULT_BUDGET,
      ...(roles.plan && PLANNED_SIZE),
      ...(subscribed && { costUsd: null }),
      ...resolveBudget({ budget }),
    },
    turnTimeoutMs: turnTimeout,
    checkTimeoutMs: checkTimeout,
    idleTimeoutMs: idleTimeout,
    onLimit,
    maxWaitMs: maxWait,
    sandbox: resolveSandbox(sandbox),
  };
}

function resolveOpenEnded(
  { minimize, maximize }: Pick<Layer, 'minimize' | 'maximize'>,
  { plan, fanout }: Roles,
): Metric[] {
  const name = minimize ?? maximize;
  if (name === undefined) return [];
  if (minimize && maximize)
    throw new InputError(
      'A goal can minimize or maximize one metric. Give the other a limit, as in --metric "NAME <= 1x".',
    );
  const way = minimize ? 'minimize' : 'maximize';
  if (plan || fanout)
    throw new InputError(
      `--${way} tries one change at a time, so it cannot go with --${plan ? 'plan' : 'fanout'}. Give the metric a target instead.`,
    );
  return [openEndedMetric(name, way)];
}

function resolveSandbox(sandbox: Layer['sandbox']): Goal['sandbox'] {
  if (!sandbox) return undefined;
  return sandbox === true ? { ...DEFAULT_SANDBOX } : { ...DEFAULT_SANDBOX, ...sandbox };
}

/** Of several criteria with one id, the first is kept. */
function withoutRepeatedIds(criteria: Criterion[]): Criterion[] {
  return criteria.filter(({ id }, index) => criteria.findIndex((other) => other.id === id) === index);
}

function requireCoveredCriteria(checks: readonly Check[], criteria: readonly Criterion[]): void {
  const covered = checks.flatMap(({ covers = [] }) => covers);
  const unknown = covered.find((id) => !criteria.some((criterion) => criterion.id === id));
  if (unknown) throw new InputError(`A check covers "${unknown}", but the goal lists no such criterion.`);
}
