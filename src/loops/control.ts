// A person's commands on loops.

import { defineLoop } from '../config/loop/loop-file.ts';
import type { Locate } from '../config/parse/validate.ts';
import { MEMORY_CHARACTERS, splitMemory } from '../core/loops/history/memory.ts';
import { InputError } from '../core/shared/errors.ts';
import type { Host } from '../runs/host.ts';
import { prepareRun } from '../runs/lifecycle/prepare-run.ts';
import { requirePerson } from '../runs/lifecycle/steer.ts';
import { stopRun } from '../runs/lifecycle/stop.ts';
import { type LoopKey, openRuns } from '../store/tables/loop-runs.ts';
import { changeState, readLoop, readPauseSwitch, setPauseSwitch, writeLoop } from '../store/tables/loops.ts';
import { dropSlots } from '../store/tables/triggers.ts';
import { requireKnownAgents } from './catalog.ts';
import { type Project, toLoopKey } from './project.ts';

const QUICK_LOOP_EXPIRY = '7d';
/** It is stored, and tells a person's pause from one that a loop's failures caused. */
const PAUSED_BY_PERSON = 'The loop is paused.';

/** Without `key`, pauses every loop of every repository. Returns the active runs, which are stopped if `stop` is set. */
export async function pause(host: Host, key: LoopKey | undefined, stop: boolean): Promise<string[]> {
  const open = await host.store.lockedTransaction(async (db) => {
    if (key) await changeState(db, key, { paused: PAUSED_BY_PERSON });
    else await setPauseSwitch(db, true);
    return openRuns(db);
  });
  const runs = open
    .filter(({ project, loop }) => !key || (key.project === project && key.loop === loop))
    .map(({ run }) => run);
  if (stop)
    await Promise.all(runs.map((run) => stopRun(host, run, 'It was stopped with pawl pause --stop.', 'shutdown')));
  return runs;
}

/**
 * With `key`, this ends a person's pause, or else whatever the loop's failures have caused: a lower level and a pause.
 * Returns whether all loops are still paused.
 */
export async function unpause({ store }: Host, key: LoopKey | undefined, keepLevel = false): Promise<boolean> {
  await requirePerson({ store }, 'end a pause');
  return store.lockedTransaction(async (db) => {
    const all = await readPauseSwitch(db);
    if (!key) {
      if (all.paused) {
        await dropSlots(db, undefined);
        await setPauseSwitch(db, false);
      }
      return false;
    }
    const { state } = await readLoop(db, key);
    if (state.paused || state.dropped) {
      await dropSlots(db, key);
      await changeState(db, key, {
        paused: undefined,
        dropped: keepLevel || state.paused === PAUSED_BY_PERSON ? state.dropped : undefined,
        unpausedAt: Date.now(),
      });
    }
    return all.paused;
  });
}

/** Makes a loop that has no file, and returns its name. */
export async function addQuickLoop(
  project: Project,
  wanted: string | undefined,
  given: object,
  locate: Locate,
): Promise<string> {
  const { catalog, store } = project;
  const keys = { expires: QUICK_LOOP_EXPIRY, ...JSON.parse(JSON.stringify(given)) };
  if (wanted && catalog.find(wanted))
    throw new InputError(`There is already a loop "${wanted}". Choose another --name.`);
  const name = wanted ?? findFreeName(String(keys.text ?? ''), (candidate) => catalog.find(candidate) !== undefined);
  const definition = defineLoop(name, keys, catalog.config, locate);
  await requireKnownAgents(definition, '--agent');
  // An error that would keep every run from starting is reported now, while the user is still at the terminal.
  await prepareRun(project.place, project.env, definition);
  const quick = JSON.stringify(keys);
  await store.lockedTransaction((db) =>
    writeLoop(db, toLoopKey(project, name), { quick, memory: '', state: { firstSeenAt: Date.now() } }),
  );
  await catalog.refresh();
  return name;
}

function findFreeName(text: string, taken: (name: string) => boolean): string {
  const words = text.toLowerCase().match(/[a-z\d]{1,15}/g) ?? [];
  const stem =
    words
      .filter((word) => !/^(a|an|the|if|is|to|of|and|whether|that)$/.test(word))
      .slice(0, 3)
      .join('-') || 'quick';
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`;
    if (!taken(name)) return name;
  }
}

export async function cancelQuickLoop(project: Project, typed: string): Promise<string> {
  const { name, file } = project.catalog.named(typed);
  if (file) throw new InputError(`The loop ${name} has a file. Delete ${file}, or keep it and run: pawl pause ${name}`);
  await project.store.lockedTransaction((db) => writeLoop(db, toLoopKey(project, name), { quick: null }));
  return name;
}

/** Returns the loop's memory, after applying `change` if that is given. */
export async function changeMemory(
  project: Project,
  name: string,
  change?: (memory: string) => string,
): Promise<string> {
  const key = toLoopKey(project, name);
  if (change) await requirePerson(project, 'change a loop’s memory');
  return project.store.lockedTransaction(async (db) => {
    const { memory: before } = await readLoop(db, key);
    if (!change) return before;
    const memory = change(before)
      .replace(/\r\n?/g, '\n')
      .replace(/^\uFEFF|\0/g, '')
      .trim();
    const { length } = splitMemory(memory).notes;
    if (length > MEMORY_CHARACTERS)
      throw new InputError(
        `The notes have ${length} characters, and the limit is ${MEMORY_CHARACTERS}. Every run reads them.`,
      );
    await writeLoop(db, key, { memory });
    return memory;
  });
}
