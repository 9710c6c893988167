// The run behind a conversation's goal: starting it, and submitting the checkout when the agent stops.

import { readLayers } from '../../config/goal/layers.ts';
import { suggestCheck } from '../../config/goal/suggest-check.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import type { ConversationLink } from '../../core/journal/outside-work.ts';
import { endingOf, headOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { submissionEvents, takesSubmission } from '../../core/run/kinds/conversation.ts';
import { createMask } from '../../core/security/redact.ts';
import { InputError } from '../../core/shared/errors.ts';
import { which } from '../../process/which.ts';
import { realPath } from '../../workspace/files.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { packStaged, storePack, withStagedCheckout } from '../../workspace/git/snapshot.ts';
import { knownSecrets } from '../../workspace/secrets/known.ts';
import { requireCleanSubmodules } from '../../workspace/submodules/unsaved.ts';
import { withoutOverlay } from '../../workspace/worktrees/overlay.ts';
import { driveToEnd } from '../driver/drive-to-end.ts';
import { withOwnership } from '../driver/ownership.ts';
import type { Host, Watcher } from '../host.ts';
import { followMove } from '../lifecycle/moved-repository.ts';
import { findPlace, prepareRun } from '../lifecycle/prepare-run.ts';
import type { GoalRequest } from '../lifecycle/start.ts';
import { launch, withDefaultCheck } from '../lifecycle/start.ts';
import { repositoryToDrive } from '../repository.ts';
import { keysWithoutBuilder, withGuardedPaths } from './keys.ts';

export interface ConversationRequest extends Pick<GoalRequest, 'cwd' | 'file' | 'given'> {
  /** The name of the conversation's CLI. */
  agent: string;
}

/** The time counts from when the goal is set, and a person may leave the conversation for hours. */
const DEFAULT_TIME_MS = 7 * 86_400_000;

/** Returns when the baseline is known. */
export async function startConversationGoal(
  host: Host,
  request: ConversationRequest,
  watcher: Watcher,
): Promise<RunState> {
  const { env } = host;
  const { agent } = request;
  const cwd = realPath(request.cwd);
  const place = await findPlace(cwd, env);
  const written = await readLayers({ ...request, ...place, cwd, env });
  if (!written.keys.text) throw new InputError('The goal has no text. Say what is to be done.');
  const { layers, notes } = withDefaultCheck(written, () => suggestCheck(cwd, place.checkout, env));
  // An editor or a desktop app may hold the agent, with no command on PATH.
  const keys = keysWithoutBuilder(layers.keys, which(agent, env) ? agent : undefined);
  const budget = { time: DEFAULT_TIME_MS, ...keys.budget };
  const ready = await prepareRun(place, env, { ...layers, keys: { ...keys, budget } });
  const outside: ConversationLink = { kind: 'conversation', agent };
  return launch(host, withGuardedPaths({ ...ready, outside, warnings: [...notes, ...ready.warnings] }), watcher);
}

/** Proves the checkout as it stands. `said` is the agent's last message. */
export function submitCheckout(host: Host, id: string, said: string, watcher: Watcher): Promise<RunState> {
  return withOwnership(host, id, async (journal, driver) => {
    const { outside } = journal.state.spec;
    if (outside?.kind !== 'conversation' || !takesSubmission(journal.state)) return journal.state;
    await followMove(journal, host.env);
    const repository = await repositoryToDrive(host, journal.state, host.env);
    await requireCleanSubmodules(repository);
    const work = await saveCheckout(repository, journal.state);
    // The person and the agent have only talked about what waits for approval.
    if (endingOf(journal.state) && work.tree === headOf(journal.state).tree) return journal.state;
    const mask = createMask(await knownSecrets(repository));
    await journal.append(submissionEvents(journal.state, outside.agent, mask(said), work));
    return driveToEnd(host, journal, driver, watcher);
  });
}

/** What the base left out of the user's uncommitted files is no part of the agent's work either. */
function saveCheckout(repository: Repository, state: RunState): Promise<Snapshot> {
  const { base, tree, localFiles } = state.spec.origin;
  return withStagedCheckout(repository, async (checkout) => {
    const staged = await withoutOverlay(checkout.repository, localFiles?.secret ?? [], checkout.staged);
    const known = state.work.checkpoints.findLast((checkpoint) => checkpoint.tree === staged);
    if (known) return { commit: known.commit, tree: staged };
    const { work, pack } = await packStaged({ ...checkout, staged }, { commit: base, tree });
    if (pack) await storePack(repository, pack);
    return work;
  });
}
