// Runs chosen tests alone, on any version of the code, in the clean checkout of the latest checkpoint.

import fs from 'node:fs';
import path from 'node:path';
import type { CheckResult } from '../../core/checks/result.ts';
import { mayBuildSources } from '../../core/goal/setup.ts';
import { factsOf, headOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { WHOLE_RERUNS } from '../../core/proof/reruns/limits.ts';
import type { ChosenTest } from '../../core/proof/reruns/narrowing.ts';
import { countRun, countRunAtHead, withoutCoverageFailure } from '../../core/proof/reruns/results.ts';
import { isInside } from '../../core/shared/paths.ts';
import { awakeMs } from '../../process/clock.ts';
import { realPath } from '../../workspace/files.ts';
import { setFiles } from '../../workspace/worktrees/contents.ts';
import type { PreparedWorktree, RerunHistory, RunContext, StepContext } from '../context.ts';
import { runGoalCheck } from './goal-check.ts';
import { type FileEdits, narrowTests, writeFileEdits } from './narrow-tests.ts';
import { inCleanCheckout, setUpAgain } from './worktrees.ts';

/** What runs beside the chosen tests: nothing, the other tests of their files, or everything. */
export const WIDTHS = ['tests', 'files', 'all'] as const;
export type Width = (typeof WIDTHS)[number];

export interface RerunRequest {
  /** Says what the rerun is for, in the name of its log. */
  purpose: string;
  tree: string;
  /** Changes to the tree's files, such as a planted fault. */
  edit?: { file: string; change(text: string): string }[];
  checks: readonly number[];
  /** With no test chosen, all run. */
  chosen: readonly ChosenTest[];
  width: Width;
  /** When the rerun may be one of the whole suite: always, while the limit for such runs allows, or never. */
  whole: 'needed' | 'if-allowed' | 'never';
  timeoutMs?: number;
}

export interface Rerun {
  results: CheckResult[];
  /** All tests ran, although not all were chosen. */
  whole: boolean;
  ms: number;
}

/** Undefined if the rerun would be a whole one that is not allowed, or if the tree cannot be set up. */
export async function rerun(step: StepContext, request: RerunRequest): Promise<Rerun | undefined> {
  const { state } = step.context.journal;
  const history = historyOf(step.context);
  const mayBeWhole =
    request.whole === 'needed' || (request.whole === 'if-allowed' && wholeRuns(state, history) < WHOLE_RERUNS);
  const namesTests = countRunAtHead(state, request.checks) > 0;
  const canNarrow = namesTests && !history.ignoresNarrowing && request.width !== 'all' && request.chosen.length > 0;
  if (request.checks.length === 0 || (!canNarrow && !mayBeWhole)) return undefined;

  const started = awakeMs();
  const outcome = await inCleanCheckout(step, headOf(state), 'reruns', async (prepared) => {
    await setFiles(prepared.worktree, request.tree);
    const narrowed = canNarrow ? await narrowTests(state, prepared.worktree, request) : undefined;
    if (!narrowed && !mayBeWhole) return undefined;
    writeEdits(state, prepared, narrowed?.edits ?? new Map(), request.edit);
    if (!(await repeatSetup(step, prepared, request))) return undefined;
    const results = await runChecks(step, prepared, request);
    const ranAll = results.every((result) => countRun(result) >= countRunAtHead(state, [result.check]));
    const ignoredEdits = ranAll && Boolean(narrowed?.edits.size) && !narrowed?.choseAll;
    history.ignoresNarrowing ||= ignoredEdits;
    return { results, whole: !narrowed || ignoredEdits };
  });
  const value = 'value' in outcome ? outcome.value : undefined;
  if (value?.whole) history.wholeRuns++;
  return value && { ...value, ms: awakeMs() - started };
}

/** A rerun on the change itself. It shows whether the tests work alone, and is made only once for each choice. */
export async function rerunOnChange(
  step: StepContext,
  request: Omit<RerunRequest, 'tree'>,
): Promise<Rerun | undefined> {
  const { controls } = historyOf(step.context);
  const key = JSON.stringify([request.checks, request.chosen, request.width]);
  const control =
    controls.get(key) ??
    (await rerun(step, { ...request, edit: undefined, tree: headOf(step.context.journal.state).tree }));
  if (control) controls.set(key, control);
  return control;
}

function historyOf(context: RunContext): RerunHistory {
  const { tree } = headOf(context.journal.state);
  if (context.reruns?.tree !== tree)
    context.reruns = { tree, wholeRuns: 0, ignoresNarrowing: false, controls: new Map() };
  return context.reruns;
}

function wholeRuns(state: RunState, history: RerunHistory): number {
  const { restored } = headOf(state);
  return history.wholeRuns + (restored && factsOf(state, restored).clean ? 1 : 0);
}

/** Never follows a link, which could lead out of the worktree. */
function writeEdits(
  state: RunState,
  { worktree }: PreparedWorktree,
  edits: FileEdits,
  more: RerunRequest['edit'] = [],
): void {
  const { root } = worktree;
  const isOwn = (file: string): boolean => isInside(realPath(path.join(root, file)), root);
  writeFileEdits(root, edits);
  for (const { file, change } of more.filter((each) => isOwn(each.file) && fs.existsSync(path.join(root, each.file))))
    fs.writeFileSync(path.join(root, file), change(fs.readFileSync(path.join(root, file), 'utf8')));
  // Python reuses its bytecode if the source has the same size and was written in the same second.
  const written = [...headOf(state).changes.map((change) => change.path), ...edits.keys()];
  const caches = written
    .filter((file) => file.endsWith('.py'))
    .map((file) => path.join(path.dirname(file), '__pycache__'));
  for (const cache of new Set(caches))
    if (isOwn(cache)) fs.rmSync(path.join(root, cache), { recursive: true, force: true });
}

/** Set-up may build the sources, so it runs again when they differ from those that it last saw. False if it fails. */
async function repeatSetup(
  step: StepContext,
  prepared: PreparedWorktree,
  { tree, edit }: RerunRequest,
): Promise<boolean> {
  const { state } = step.context.journal;
  const { setup } = state.spec.goal;
  const isCurrent = !edit && (prepared.setUpFor ?? headOf(state).tree) === tree;
  if (isCurrent || !mayBuildSources(setup)) return true;
  const failure = await setUpAgain(step, prepared.worktree, setup);
  prepared.setUpFor = failure || edit ? 'another tree' : tree;
  return failure === undefined;
}

async function runChecks(step: StepContext, prepared: PreparedWorktree, request: RerunRequest): Promise<CheckResult[]> {
  const { state } = step.context.journal;
  const results: CheckResult[] = [];
  for (const check of request.checks) {
    const result = await runGoalCheck(step, prepared, {
      state,
      index: check,
      log: `turn-${headOf(state).turn}-${request.purpose}`,
      shared: true,
      timeoutMs: request.timeoutMs,
    });
    results.push(request.width === 'all' ? result : withoutCoverageFailure(result));
  }
  return results;
}
