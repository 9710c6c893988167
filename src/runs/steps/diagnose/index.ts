// Finds out whether a check is red at the start because of pawl, before an agent is paid to fix what it cannot.

import path from 'node:path';
import { readOwnText } from '../../../checks/own-files.ts';
import { readPackageScripts } from '../../../checks/pipes.ts';
import { scoreCheck } from '../../../core/checks/check-score.ts';
import type { Finding } from '../../../core/checks/findings.ts';
import type { CheckResult } from '../../../core/checks/result.ts';
import {
  causeOfDeniedPath,
  causeOfMissingPackages,
  causeOfSudo,
  causeOfSuspects,
  guessGenerator,
  possibleBuilds,
} from '../../../core/diagnosis/causes.ts';
import { isRefusedSudo } from '../../../core/diagnosis/denied-paths.ts';
import { removedFailures } from '../../../core/diagnosis/effects.ts';
import { lacksDeclaredPackage } from '../../../core/diagnosis/missing-packages.ts';
import {
  changesVariables,
  isNamedIn,
  namesOf,
  readsLikeAbsence,
  type Suspect,
  textOf,
} from '../../../core/diagnosis/suspects.ts';
import type { Check } from '../../../core/goal/goal.ts';
import type { Cause } from '../../../core/journal/cause.ts';
import { headOf, scoreContextOf } from '../../../core/journal/selectors.ts';
import { redChecks, redTests } from '../../../core/proof/reruns/fixed-tests.ts';
import { formatList, shellQuote } from '../../../core/shared/text.ts';
import { findDeclaredPackages } from '../../../workspace/packages/declared.ts';
import { type StepContext, warn } from '../../context.ts';
import { agentWorktree } from '../../exec/worktrees.ts';
import { findConfinedPath } from './denied-paths.ts';
import { findSuspects } from './find-suspects.ts';
import { runTrial, type Trial } from './trial.ts';

/** How many suspects are tried one by one, to name the one that matters. */
const MOST_SINGLE_TRIALS = 6;
/** A trial may get further than the baseline did, and so take much longer. */
const LEAST_TIMEOUT_MS = 120_000;

/** A set-up command that builds the ignored paths which a check needs. */
interface Remedy {
  command: string;
  paths: string[];
}

export async function diagnose(step: StepContext): Promise<void> {
  const { journal, mask } = step.context;
  let found: Cause | Remedy | undefined;
  for (const start of redChecks(journal.state)) found ??= await findCause(step, start);
  if (found && 'command' in found) {
    const { command, paths } = found;
    warn(
      step.context,
      `The checks need ${formatList(paths, 5)}, which git ignores, so pawl runs \`${command}\` in each worktree. To skip this search next time, add --setup ${shellQuote(command)}.`,
    );
    journal.emit({ type: 'setup-found', command });
  } else journal.emit({ type: 'diagnosed', blame: found && { ...found, reason: mask(found.reason) } });
}

async function findCause(step: StepContext, start: CheckResult): Promise<Cause | Remedy | undefined> {
  const { state } = step.context.journal;
  const { check, findings } = scoreCheck(scoreContextOf(state, headOf(state)), start);
  const { worktree, whyNoPackages } = agentWorktree(step.context);
  if (whyNoPackages) {
    const declared = await findDeclaredPackages(worktree);
    const failure = findings.find((each) => lacksDeclaredPackage(each, declared));
    if (failure) return causeOfMissingPackages({ ...check, failure }, whyNoPackages);
  }

  const isConfined = !(await step.context.confiner()).unconfined;
  for (const failure of isConfined ? findings.slice(0, 20) : []) {
    if (isRefusedSudo(failure)) return causeOfSudo({ ...check, failure });
    const denied = await findConfinedPath(step, failure);
    if (denied) return causeOfDeniedPath({ ...check, failure }, denied);
  }
  // A live check has outside effects, and must not run more often than the user expects.
  return check.stage === 'live' || check.browser ? undefined : trySuspects(step, start, check, findings);
}

async function trySuspects(
  step: StepContext,
  start: CheckResult,
  check: Check,
  failures: readonly Finding[],
): Promise<Cause | Remedy | undefined> {
  const { state } = step.context.journal;
  const { goal, origin, checkScripts } = state.spec;
  const { root } = agentWorktree(step.context).worktree;
  const scripts = checkScripts.scripts.map((file) => readOwnText(root, file) ?? '');
  const text = [...failures.map(textOf), check.run, ...scripts].join('\n');
  const suspects = await findSuspects(step.context, root, text);
  const trial: Trial = {
    check: start.check,
    chosen: failures.every(({ kind }) => kind === 'test') ? redTests(state, start) : [],
    // Most red checks are red because of the goal, so a whole run needs some sign that this one is not.
    mayRunWhole:
      failures.some(readsLikeAbsence) || suspects.some((each) => changesVariables(each) || isNamedIn(each, text)),
    timeoutMs: Math.min(goal.checkTimeoutMs, Math.max(LEAST_TIMEOUT_MS, 2 * start.ms)),
  };
  if (suspects.length === 0 || (trial.chosen.length === 0 && !trial.mayRunWhole)) return undefined;
  const removedBy = async (some: readonly Suspect[]): Promise<Finding[]> =>
    removedFailures(failures, await runTrial(step, trial, some), suspects);

  const withAll = await removedBy(suspects);
  // What also goes away without any of them is a flake.
  const withNone = withAll.length > 0 ? await removedBy([]) : [];
  const removed = withAll.filter((failure) => !withNone.includes(failure));
  const [failure] = removed;
  if (!failure) return undefined;
  const needed = await findNeeded(suspects, removed, removedBy);
  const packageScripts = Object.keys(readPackageScripts(path.join(root, origin.folder)));
  for (const command of possibleBuilds(needed, packageScripts, goal.setup)) {
    const gone = removedFailures(removed, await runTrial(step, { ...trial, setup: command }, []), suspects);
    if (gone.length === removed.length)
      return { command: goal.setup ? `${goal.setup} && ${command}` : command, paths: namesOf('ignored', needed) };
  }
  return causeOfSuspects({ ...check, failure }, needed, guessGenerator(packageScripts));
}

/** The suspects that remove the failures when each is tried alone. All of them if that does not explain the failures. */
async function findNeeded(
  suspects: readonly Suspect[],
  failures: readonly Finding[],
  removedBy: (some: readonly Suspect[]) => Promise<Finding[]>,
): Promise<readonly Suspect[]> {
  const needed: Suspect[] = [];
  let left = failures;
  for (const suspect of suspects.length > 1 ? suspects.slice(0, MOST_SINGLE_TRIALS) : []) {
    const removed = await removedBy([suspect]);
    if (left.some((failure) => removed.includes(failure))) needed.push(suspect);
    left = left.filter((failure) => !removed.includes(failure));
    if (left.length === 0) return needed;
  }
  return suspects;
}
