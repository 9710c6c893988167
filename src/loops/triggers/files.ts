// Turns changes in the checkout into triggers.

import { randomUUID } from 'node:crypto';
import path from 'node:path';
import picomatch from 'picomatch';
import { errorMessage } from '../../core/shared/errors.ts';
import { allowMatcher } from '../../core/shared/globs.ts';
import { isInside } from '../../core/shared/paths.ts';
import { count } from '../../core/shared/units.ts';
import { readAttempts } from '../../store/tables/loop-runs.ts';
import { addTrigger, finishTrigger, pendingTriggers } from '../../store/tables/triggers.ts';
import { gitIn } from '../../workspace/git/git.ts';
import { type Project, toLoopKey } from '../project.ts';

/** A save, a checkout or a formatter changes many files. Changes within this time of each other fire a loop only once. */
const QUIET_MS = 500;
const LONGEST_WAIT_MS = 10_000;
const FILES_NAMED = 200;
const NEVER_WATCHED = /(^|\/)(\.git|node_modules|\.venv|__pycache__)(\/|$)/;

export interface FileWatch {
  /** Call this when the loops have changed. */
  update(): Promise<void>;
  close(): Promise<void>;
}

export function watchFiles(project: Project, onTrigger: () => void): FileWatch {
  const { checkout } = project.place;
  const watching = (): { name: string; globs: string[] }[] =>
    project.catalog.definitions.flatMap(({ loop }) =>
      loop.on.files?.length ? { name: loop.name, globs: loop.on.files } : [],
    );
  const reportError = (error: unknown): void =>
    project.observer.onNote?.('pawl', { kind: 'failed', text: `Watching files: ${errorMessage(error)}` });
  const changed = new Set<string>();
  let watched = '[]';
  let since = 0;
  let watcher: { close(): Promise<void> } | undefined;
  let timer: NodeJS.Timeout | undefined;

  const flush = async (): Promise<void> => {
    const files = [...changed];
    changed.clear();
    for (const { name, globs } of watching())
      await storeTrigger(project, name, await withoutIgnored(project, files.filter(allowMatcher(globs)), globs));
    onTrigger();
  };
  const onChange = (file: string): void => {
    if (changed.size === 0) since = Date.now();
    changed.add(path.relative(checkout, file));
    clearTimeout(timer);
    timer = setTimeout(() => flush().catch(reportError), Math.min(QUIET_MS, since + LONGEST_WAIT_MS - Date.now()));
  };
  return {
    async update(): Promise<void> {
      const globs = watching().flatMap((loop) => loop.globs);
      if (JSON.stringify(globs) === watched) return;
      watched = JSON.stringify(globs);
      await watcher?.close();
      watcher = undefined;
      if (globs.length === 0) return;
      const roots = globs.map((glob) => path.join(checkout, glob.startsWith('!') ? '' : picomatch.scan(glob).base));
      const ignored = (file: string): boolean =>
        NEVER_WATCHED.test(path.relative(checkout, file)) ||
        !roots.some((root) => isInside(file, root) || isInside(root, file));
      const opened = (await import('chokidar')).watch(checkout, {
        ignored,
        ignoreInitial: true,
        followSymlinks: false,
      });
      for (const event of ['add', 'change', 'unlink'] as const) opened.on(event, onChange);
      watcher = opened.on('error', reportError);
      await new Promise<void>((ready) => opened.once('ready', ready));
    },
    async close(): Promise<void> {
      clearTimeout(timer);
      await watcher?.close();
      if (changed.size > 0) await flush();
    },
  };
}

/** A file that git ignores, such as a build's output, only counts for a glob that starts inside the ignored folder. */
async function withoutIgnored({ place, env }: Project, files: string[], globs: readonly string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const bases = globs.map((glob) => picomatch.scan(glob).base.replace(/^\.?\//, '')).filter(Boolean);
  const input = [...files, ...bases].map((file) => `${file}\0`).join('');
  const ignored = await gitIn(place.checkout, env).list(['check-ignore', '-z', '--stdin'], { input, allow: [1, 128] });
  return files.filter(
    (file) => !ignored.includes(file) || bases.some((base) => ignored.includes(base) && isInside(file, base)),
  );
}

/** Merges these files with earlier changes that have had no run yet, into one trigger. */
async function storeTrigger(project: Project, loop: string, files: string[]): Promise<void> {
  if (files.length === 0) return;
  const key = toLoopKey(project, loop);
  await project.store.lockedTransaction(async (db) => {
    const earlier = await pendingTriggers(db, key, 10, 'files');
    const begun = await readAttempts(
      db,
      key,
      earlier.map(({ item }) => item.id),
    );
    const unhandled = earlier.filter(({ item }) => !begun.has(item.id));
    const all = [...new Set([...unhandled.flatMap(({ item }) => item.body?.split('\n') ?? []), ...files])];
    for (const trigger of earlier) await finishTrigger(db, key, trigger);
    const body = all.slice(0, FILES_NAMED).join('\n');
    const item = {
      id: `files-${randomUUID().slice(0, 13)}`,
      title: `${count(all.length, 'file')} changed`,
      revision: '',
      body,
    };
    await addTrigger(db, key, { kind: 'files', item });
  });
}
