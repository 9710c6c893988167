// Runs that a crash or a shutdown cut off. Their loop goes on with them before it looks for anything new.
import { InputError, OutsideError } from '../core/errors.ts';
import { isBelow } from '../core/loops/loop.ts';
import type { RunState } from '../core/state.ts';
import { isAlive } from '../process/owner.ts';
import { closeRun, resumeRun } from '../runs/control.ts';
import { readRun } from '../runs/read.ts';
import { runsWith } from '../store/books.ts';
import { type Firing, watcherOf } from './dispatch.ts';
import { note } from './notes.ts';
import type { Project } from './project.ts';

/** A run that pawl keeps dying under is given up. */
const CRASHES = 3;

export async function cutOffRuns({ store, id }: Project): Promise<{ run: string; loop: string }[]> {
  const unfinished = await store.read((db) => runsWith(db, id, ['open', 'suspended']));
  const drivers = await Promise.all(unfinished.map(async ({ run }) => (await store.find(run))?.driver));
  return unfinished.filter((_, at) => !drivers[at] || !isAlive(drivers[at]));
}

/** Undefined if it cannot go on just now. */
export async function recover(
  { project, definition: { loop }, level }: Pick<Firing, 'project' | 'definition' | 'level'>,
  id: string,
): Promise<RunState | undefined> {
  const { state } = await readRun(project, id);
  try {
    if (state.order && isBelow(level, state.order.level)) {
      const reason = `Its loop is no longer at ${state.order.level}.`;
      return await closeRun(project, id, { outcome: 'stopped', cause: 'superseded', reason });
    }
    if (state.crashes >= CRASHES)
      return await closeRun(project, id, {
        outcome: 'needs-human',
        reason: `It was interrupted ${CRASHES + 1} times.`,
      });
    return await resumeRun(project, id, {}, watcherOf(project, loop.name));
  } catch (error) {
    if (!(error instanceof InputError || error instanceof OutsideError)) throw error;
    await note(project, loop.name, [{ kind: 'failed', text: `Run ${id} could not go on. ${error.message}` }]);
    return undefined;
  }
}
