// Runs a project's checks as the start of a goal would, for `pawl doctor`. The run has a store of its own, and leaves
// nothing behind.
import fs from 'node:fs';
import path from 'node:path';
import { readLayers } from '../config/goal/layers.ts';
import { suggestCheck } from '../config/goal/suggest-check.ts';
import { checkFindings, countTests } from '../core/checks/result.ts';
import type { Ending } from '../core/journal/ending.ts';
import type { RunState } from '../core/journal/state.ts';
import { withoutFleet } from '../core/security/env.ts';
import { InputError } from '../core/shared/errors.ts';
import { oneLine, shellQuote } from '../core/shared/text.ts';
import { count } from '../core/shared/units.ts';
import type { Env } from '../process/which.ts';
import { homeOf } from '../store/home.ts';
import { realPath, removeTree } from '../workspace/files.ts';
import { dropCommit } from '../workspace/git/refs.ts';
import { poolRoots } from '../workspace/worktrees/pool-path.ts';
import type { SetupFinding } from './doctor.ts';
import type { Watcher } from './host.ts';
import { findPlace } from './lifecycle/prepare-run.ts';
import { startRun } from './lifecycle/start.ts';

/** Thrown to leave the run before the step that would ask the user, call an agent or make a branch. */
class BaselineTaken extends Error {}

/** Without a `command`, the checks are those of `.pawl/config.yaml`, or else the project's usual test command. */
export async function checkProjectInWorktree(
  cwd: string,
  env: Env,
  command: string | undefined,
  signal: AbortSignal,
): Promise<SetupFinding> {
  const place = await findPlace(cwd, env);
  const { keys } = await readLayers({ ...place, cwd, env, given: {} });
  const check = command ?? (keys.checks ? undefined : suggestCheck(realPath(cwd), place.checkout, env));
  if (!check && !keys.checks)
    throw new InputError('pawl found no test command here. Name one: pawl doctor --check COMMAND');

  fs.mkdirSync(homeOf(env), { recursive: true });
  const home = fs.mkdtempSync(path.join(homeOf(env), 'doctor-'));
  const seen: { state?: RunState; ending?: Ending; cause?: string } = {};
  const watcher: Watcher = {
    signal,
    onStart: (state) => Object.assign(seen, { state }),
    onEvent(entry, state): void {
      seen.state = state;
      if (entry.type === 'diagnosed') seen.cause = entry.blame?.reason;
    },
    async beforeStep(step): Promise<void> {
      if (step.kind === 'deliver') seen.ending = step.ending;
      if (!['prepare', 'check', 'diagnose'].includes(step.kind)) throw new BaselineTaken();
    },
  };
  const given = { text: 'Run the checks', agent: 'cmd:true', verifier: 'cmd:true', ...(check && { checks: [check] }) };
  try {
    await startRun({ cwd, env: { ...withoutFleet(env), PAWL_HOME: home }, given }, watcher);
  } catch (error) {
    if (!(error instanceof BaselineTaken)) throw error;
  } finally {
    if (seen.state) await dropCommit({ gitDir: place.gitDir, env }, seen.state.id, seen.state.spec.origin.base);
    for (const folder of [...poolRoots(home), home]) await removeTree(folder);
  }
  const { status, detail } = describeBaseline(seen.state as RunState, seen);
  const setup = seen.state?.spec.goal.setup;
  const found =
    setup && setup !== keys.setup
      ? `\nThey need built files. pawl finds that out in each run, unless you add --setup ${shellQuote(setup)}.`
      : '';
  return { subject: 'checks', status, detail: detail + found };
}

function describeBaseline(
  { spec, work }: RunState,
  { ending, cause }: { ending?: Ending; cause?: string },
): Omit<SetupFinding, 'subject'> {
  if (ending && ending.outcome !== 'already-met') return { status: 'problem', detail: cause ?? ending.reason };
  const { baseline = [] } = work;
  const red = baseline.find((result) => checkFindings(result).length > 0);
  const passed = countTests(baseline, 'passed');
  if (!red)
    return { status: 'ok', detail: `They pass in a worktree${passed > 0 ? `: ${count(passed, 'test')}` : ''}.` };
  const [first] = checkFindings(red);
  const failure = oneLine([first?.test, first?.message].filter(Boolean).join(': '), 300);
  const name = spec.goal.checks[red.check]?.name;
  return { status: 'note', detail: `"${name}" fails in a worktree, and pawl found no cause of its own.\n${failure}` };
}
