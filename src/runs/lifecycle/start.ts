import type { GoalInput } from '../../config/goal/input.ts';
import type { MergedLayers } from '../../config/goal/layers.ts';
import { readLayers } from '../../config/goal/layers.ts';
import { defaultCheck, requireText } from '../../config/goal/resolve.ts';
import { suggestCheck } from '../../config/goal/suggest-check.ts';
import type { Locate } from '../../config/parse/validate.ts';
import { maskTaskList, type TaskList } from '../../core/goal/task-list.ts';
import type { Assignment } from '../../core/journal/assignment.ts';
import { kindOf } from '../../core/journal/run-kind.ts';
import type { RunState } from '../../core/journal/state.ts';
import type { Mask } from '../../core/security/redact.ts';
import { InputError } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import { objectsFolder, runFolder } from '../../store/home.ts';
import { realPath } from '../../workspace/files.ts';
import { branchName, keepCommit } from '../../workspace/git/refs.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { withObjectFolder } from '../../workspace/git/repository.ts';
import { storePack } from '../../workspace/git/snapshot.ts';
import { holdOverlay } from '../../workspace/worktrees/overlay.ts';
import type { StartRun } from '../backends/backend.ts';
import { backendOf } from '../backends/index.ts';
import type { ClaimLease } from '../driver/claims.ts';
import { driveToEnd } from '../driver/drive-to-end.ts';
import { createRun } from '../driver/ownership.ts';
import { keepSkills, withKeptSkills } from '../exec/agent-inputs.ts';
import { type Host, type Watcher, withHost } from '../host.ts';
import type { Journal } from '../journal.ts';
import { type FleetUpload, findPlace, type PreparedRun, prepareRun } from './prepare-run.ts';
import { chooseStart } from './start-from.ts';

export interface GoalRequest {
  cwd: string;
  env: Env;
  file?: string;
  given: GoalInput;
  locate?: Locate;
  /** An issue on GitHub that says what is to be done, and whether proven work becomes a pull request. */
  issue?: number;
  openPr?: boolean;
  /** Both are in the repository that `origin` is a fork of. */
  upstream?: boolean;
  /** The id of a run, or a ref, whose commit to start from. */
  from?: string;
  /** Only put it on record. `resumeRun` starts it. */
  queue?: boolean;
  /** Hand it to the workers, with what of the checkout this says. */
  fleet?: FleetUpload;
}

/** Pursues a goal to its end. Bad input is refused before anything is written. */
export async function startRun(request: GoalRequest, watcher: Watcher): Promise<RunState> {
  const { env, queue, fleet, from } = request;
  const { askConsent } = watcher;
  if (fleet) (await import('../../config/fleet.ts')).readFleetSettings(env);
  const cwd = realPath(request.cwd);
  const place = await findPlace(cwd, env);
  const given = await readLayers({ ...request, ...place, cwd });
  if (!request.issue) requireText(given.keys.text);
  if (request.upstream && !request.issue && !request.openPr)
    throw new InputError('--upstream goes with --issue or --open-pr.');
  if (from !== undefined && request.openPr)
    throw new InputError(
      '--open-pr starts from a branch of origin, so it cannot go with --from. When the goal is met, use pawl pr.',
    );
  const { layers, notes } = withDefaultCheck(given, () => suggestCheck(cwd, place.checkout, env));
  const start = from === undefined ? undefined : await withHost(env, (host) => chooseStart(host, place, from));
  const begin = async (host: Host, ready: PreparedRun): Promise<RunState> => {
    const origin = { ...ready.origin, ...start?.origin };
    const prepared = withTaskList({ ...ready, origin, warnings: [...notes, ...ready.warnings] }, layers.taskList);
    return queue
      ? (await record(host, prepared, (journal) => journal.append([{ type: 'queued' }]))).state
      : launch(host, prepared, watcher);
  };
  if (request.issue || request.openPr) {
    const { prepareForgeRun } = await import('./from-issue.ts');
    return withHost(env, async (host) =>
      begin(host, await prepareForgeRun(host, place, layers, { ...request, base: start?.base, askConsent })),
    );
  }
  const prepared = await prepareRun(place, env, layers, { base: start?.base, fleet, askConsent });
  return withHost(env, (host) => begin(host, prepared));
}

/** Adds the project's own test command to a goal that names no check. `notes` then says so. */
export function withDefaultCheck(
  given: MergedLayers,
  findTestCommand: () => string | undefined,
): { layers: MergedLayers; notes: string[] } {
  if (given.keys.checks?.length) return { layers: given, notes: [] };
  const found = defaultCheck(findTestCommand());
  return {
    layers: { ...given, keys: { ...given.keys, checks: [found] } },
    notes: [`The check is this project’s own test command, \`${found.run}\`. For another, use --check.`],
  };
}

function withTaskList(prepared: PreparedRun, taskList: TaskList | undefined): PreparedRun {
  const goal = { ...prepared.goal, taskList: taskList && maskTaskList(taskList, prepared.mask) };
  return { ...prepared, goal };
}

/** Records a run, and drives or follows it to its end. */
export async function launch(
  host: Host,
  prepared: PreparedRun,
  watcher: Watcher,
  claimLease?: ClaimLease,
): Promise<RunState> {
  const backend = await backendOf(prepared);
  const waiting = await backend.whyWaiting(host, prepared.goal);
  const warnings = waiting ? [...prepared.warnings, waiting] : prepared.warnings;
  return backend.submit({
    host,
    watcher,
    signal: 'resume',
    driveHere: (journal, driver) => driveToEnd(host, journal, driver, watcher, claimLease),
    own: (start) => record(host, { ...prepared, warnings }, start, claimLease),
  });
}

function record(host: Host, prepared: PreparedRun, start: StartRun, claimLease?: ClaimLease): Promise<Journal> {
  const { repository, warnings, mask, overlayPack, workPack, ...contract } = prepared;
  const { origin } = contract;
  const goal = { ...contract.goal, text: mask(contract.goal.text) };
  const assignment = contract.order && maskedOrder(contract.order, mask);
  const kind = kindOf({ assignment, outside: contract.outside });
  const branchOf = (id: string): string => (kind.editsCode ? branchName(id, assignment?.loop?.name ?? goal.text) : '');
  return createRun(
    host,
    (id) => ({
      ...contract,
      order: assignment,
      goal: withKeptSkills(goal, runFolder(host.store.home, id)),
      branch: branchOf(id),
    }),
    async (journal, driver) => {
      const { id } = journal.state;
      await claimLease?.renew(id);
      keepSkills(goal, journal.state.spec.goal);
      // The user may rewrite their branch and run git gc while the run goes on.
      if (kind.usesRepository) await keepCommit(repository, id, origin.base);
      const own = (): Repository => withObjectFolder(repository, objectsFolder(host.store.home, id));
      if (overlayPack) await holdOverlay(own(), overlayPack);
      if (workPack) await storePack(own(), workPack);
      for (const text of warnings) journal.emit({ type: 'warned', text });
      await (await backendOf(prepared)).publishBase(journal, repository, claimLease);
      await start(journal, driver);
      return journal;
    },
  );
}

/** An item may quote a log. Its id stays, since the loop knows it by that. */
function maskedOrder(assignment: Assignment, mask: Mask): Assignment {
  return {
    ...assignment,
    brief: mask(assignment.brief),
    items: assignment.items.map((item) => ({ ...item, title: mask(item.title) })),
  };
}
