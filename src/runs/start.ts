import type { GoalInput } from '../config/input.ts';
import { readLayers } from '../config/layers.ts';
import { requireContract } from '../config/resolve.ts';
import { suggestCheck } from '../config/suggest.ts';
import type { Locate } from '../config/validate.ts';
import type { RunState } from '../core/state.ts';
import type { Env } from '../process/which.ts';
import { runFolder } from '../store/home.ts';
import { realPath } from '../workspace/files.ts';
import { branchName, keepCommit } from '../workspace/refs.ts';
import { type Draft, draftRun, findPlace } from './draft.ts';
import { keepSkills, withKeptSkills } from './equipment.ts';
import { type Host, type Watcher, withHost } from './host.ts';
import { driveToEnd } from './own.ts';
import { createRun, type Work } from './ownership.ts';
import type { Tenure } from './tenure.ts';

export interface GoalRequest {
  cwd: string;
  env: Env;
  file?: string;
  given: GoalInput;
  locate?: Locate;
  /** An issue on GitHub that says what is to be done, and whether proven work becomes a pull request. */
  issue?: number;
  openPr?: boolean;
  /** Only put it on record. `resumeRun` starts it. */
  queue?: boolean;
}

/** Pursues a goal to its end. Bad input is refused before anything is written. */
export async function startRun(request: GoalRequest, watcher: Watcher): Promise<RunState> {
  const { env, queue } = request;
  const begin = (host: Host, draft: Draft): Promise<RunState> =>
    queue ? enqueue(host, draft) : launch(host, draft, watcher);
  const cwd = realPath(request.cwd);
  const place = await findPlace(cwd, env);
  const layers = await readLayers({ ...request, ...place, cwd });
  if (request.issue || request.openPr) {
    requireContract({ ...layers.keys, text: layers.keys.text ?? (request.issue ? '…' : undefined) }, () =>
      suggestCheck(cwd, place.checkout),
    );
    const { draftForGitHub } = await import('./one-off.ts');
    return withHost(env, async (host) => begin(host, await draftForGitHub(host, place, layers, request)));
  }
  requireContract(layers.keys, () => suggestCheck(cwd, place.checkout));
  const draft = await draftRun(place, env, layers);
  return withHost(env, (host) => begin(host, draft));
}

/** Records a run and drives it to its end. */
export function launch(host: Host, draft: Draft, watcher: Watcher, tenure?: Tenure): Promise<RunState> {
  return record(host, draft, (journal, driver) => driveToEnd(host, journal, driver, watcher, tenure), tenure);
}

/** The branch may move on, or be rewritten, before the run starts. */
function enqueue(host: Host, draft: Draft): Promise<RunState> {
  return record(host, draft, async (journal) => {
    await keepCommit(draft.repository, journal.state.id, draft.origin.base);
    journal.emit({ type: 'queued' });
    await journal.flush();
    return journal.state;
  });
}

function record(host: Host, draft: Draft, work: Work<RunState>, tenure?: Tenure): Promise<RunState> {
  const { repository, warnings, ...contract } = draft;
  const { goal, origin, order } = contract;
  const branchOf = (id: string): string =>
    order?.job === 'report' ? '' : branchName(id, order?.loop?.name ?? goal.text);
  return createRun(
    host,
    (id) => ({ ...contract, goal: withKeptSkills(goal, runFolder(host.store.home, id)), branch: branchOf(id) }),
    async (journal, driver) => {
      const { id } = journal.state;
      await tenure?.renew(id);
      keepSkills(goal, journal.state.goal);
      if (origin.uncommitted || order?.rebase) await keepCommit(repository, id, origin.base);
      for (const text of warnings) journal.emit({ type: 'warned', text });
      return work(journal, driver);
    },
  );
}
