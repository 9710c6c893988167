// From the keys that were given to a whole contract.

import { type Budget, type Criterion, DEFAULT_SANDBOX, type Goal, STAGES } from '../../core/goal/goal.ts';
import { REVIEW_PATHS } from '../../core/goal/scope.ts';
import { InputError } from '../../core/shared/errors.ts';
import { shellQuote } from '../../core/shared/text.ts';
import type { Roles } from './roles.ts';
import { type Layer, parseCriterion } from './schema.ts';

const MINUTE = 60_000;

export const DEFAULT_BUDGET: Budget = {
  turns: 10,
  patience: 5,
  timeMs: 120 * MINUTE,
  tokens: 5_000_000,
  costUsd: 20,
  files: 200,
  lines: 20_000,
};

/** A plan is for a change that is large on purpose. */
const PLANNED_SIZE = { files: 2000, lines: 200_000 };

/** Long enough for a subscription's five-hour window, and not for its weekly one. */
const DEFAULT_MAX_WAIT_MS = 330 * MINUTE;

export function requireContract(keys: Layer, suggestion: () => string | undefined): void {
  if (!keys.text) {
    throw new InputError(
      'The goal has no text. Say what is to be done, as in:\n  pawl goal "Make the parser tests pass" --check "npm test"',
    );
  }
  if (keys.checks?.length) return;
  const command = suggestion();
  const text = keys.text.length > 60 || keys.text.includes('\n') ? '"…"' : shellQuote(keys.text);
  throw new InputError(
    'A goal needs a --check: a command that pawl runs itself to see whether the work is done. Without one there is only the agent’s word.\n' +
      `${command ? 'This project’s own test command should do' : 'Any command that exits 0 when the goal is met will do'}:\n` +
      `  pawl goal ${text} --check "${command ?? './check.sh'}"`,
  );
}

/** The parts of a budget that were given. */
export function budgetOf({ budget: { time, agentTime, cost, ...rest } = {} }: Layer): Partial<Budget> {
  return {
    ...rest,
    ...(agentTime !== undefined && { agentMs: agentTime }),
    ...(time !== undefined && { timeMs: time }),
    ...(cost !== undefined && { costUsd: cost }),
  };
}

/** `subscribed` says that a subscription pays for every role, so dollars have no default cap. */
export function goalOf(keys: Layer, roles: Roles, subscribed: boolean): Goal {
  const { text = '', checks = [], holdouts = [], metrics = [], knownRed = [], constraints = [] } = keys;
  const { allow = [], deny = [], protect = [], unprotect = [], review, setup, sandbox } = keys;
  const criteria = criteriaOf(keys);
  const unknown = checks
    .flatMap(({ covers = [] }) => covers)
    .find((id) => !criteria.some((criterion) => criterion.id === id));
  if (unknown) throw new InputError(`A check covers "${unknown}", but the goal lists no such criterion.`);
  return {
    ...roles,
    text,
    holdouts,
    metrics,
    criteria,
    knownRed,
    constraints,
    allow,
    deny,
    protect,
    unprotect,
    setup,
    checks: checks.toSorted((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage)),
    review: review?.length === 0 ? [] : [...REVIEW_PATHS, ...(review ?? [])],
    env: keys.env,
    expose: keys.expose,
    unconfined: keys.unconfined,
    children: keys.children,
    mcp: keys.mcp,
    guidance: keys.guidance,
    budget: {
      ...DEFAULT_BUDGET,
      ...(roles.plan && PLANNED_SIZE),
      ...(subscribed && { costUsd: null }),
      ...budgetOf(keys),
    },
    turnTimeoutMs: keys.turnTimeout ?? 30 * MINUTE,
    checkTimeoutMs: keys.checkTimeout ?? 15 * MINUTE,
    idleTimeoutMs: keys.idleTimeout ?? 15 * MINUTE,
    onLimit: keys.onLimit ?? 'wait',
    maxWaitMs: keys.maxWait ?? DEFAULT_MAX_WAIT_MS,
    sandbox: sandbox ? { ...DEFAULT_SANDBOX, ...(sandbox === true ? {} : sandbox) } : undefined,
  };
}

/** Those under `criteria`, and lines of the text such as "- AC-1: Empty input is an error". */
function criteriaOf({ criteria = [], text = '' }: Layer): Criterion[] {
  const lines = text.split('\n').map((line) => line.replace(/^\s*(?:[-*+]\s|\d+[.)]\s|#+\s)?\s*(?:\[[ x]\]\s*)?/, ''));
  const inText = lines.filter((line) => /^\**AC-?\d/.test(line)).flatMap((line) => parseCriterion(line.trim()) ?? []);
  return [...criteria, ...inText].filter(({ id }, at, all) => all.findIndex((other) => other.id === id) === at);
}
