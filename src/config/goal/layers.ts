// A goal's keys come in layers: the user's settings, .pawl/config.yaml, the goal file, and the flags. A later layer overrides.

import fs from 'node:fs';
import path from 'node:path';
import type { TaskList } from '../../core/goal/task-list.ts';
import { isInside } from '../../core/shared/paths.ts';
import type { Env } from '../../process/which.ts';
import { type Locate, validateGoal } from '../parse/validate.ts';
import { findConfigFile } from '../paths.ts';
import { readTaskGoal } from '../tasks/with-tasks.ts';
import { readUserSettings } from '../user-settings.ts';
import type { GoalInput } from './input.ts';
import type { Layer, NamedLayer } from './schema.ts';

export interface GoalSources {
  checkout: string;
  cwd: string;
  env: Env;
  /** Where pawl was started, relative to the checkout. */
  folder: string;
  /** A goal file, as the user named it. */
  file?: string;
  /** The flags, or the keys given to the library. They override the files. */
  given: GoalInput;
  locate?: Locate;
  /** A folder with other versions of the checkout's files, to be read in their place. */
  copies?: string;
}

/** The result of merging all layers. */
export interface MergedLayers {
  keys: Layer;
  /** The files that define holdouts. */
  holdoutFiles: string[];
  /** The features of the plan, if the goal file lists them. */
  taskList?: TaskList;
}

const GLOB_KEYS = ['allow', 'deny', 'protect', 'unprotect', 'review'] as const;

/** The YAML parser is loaded only if there is a file to read. */
export async function readLayers(sources: GoalSources): Promise<MergedLayers> {
  const { checkout, cwd, file, folder, copies = checkout } = sources;
  const toRead = (full: string): string =>
    isInside(full, checkout) ? path.join(copies, path.relative(checkout, full)) : full;
  const given = withGlobsFromRoot(validateGoal(sources.given, sources.locate), sources);
  const layers: NamedLayer[] = [{ layer: (await readUserSettings(sources.env)).layer }];
  const configFile = findConfigFile(copies);
  if (configFile) {
    const { layer } = (await import('../config-file.ts')).readConfig(copies, path.join(copies, folder));
    layers.push({ layer, file: path.join(checkout, path.relative(copies, configFile)) });
  }
  if (!file) return mergeLayers([...layers, { layer: given }]);

  const fullPath = path.resolve(cwd, file);
  const { taskList, ...layer } = (await import('./goal-file.ts')).readGoalFile(toRead(fullPath), file);
  const merged = mergeLayers([
    ...layers,
    { file: fullPath, layer: withGlobsFromRoot(layer, sources) },
    { layer: given },
  ]);
  const fromTasks = await readTaskGoal({
    checkout,
    taskList,
    file: fullPath,
    shownAs: file,
    text: layer.text ?? '',
    preface: given.text,
    plan: Boolean(merged.keys.plan),
  });
  if (!fromTasks) return merged;
  return { ...merged, keys: { ...merged.keys, text: fromTasks.text }, taskList: fromTasks.taskList };
}

/** A later layer overrides an earlier one. `budget` and `sandbox` are merged key by key. Other values are replaced. */
export function mergeLayers(named: readonly NamedLayer[]): MergedLayers {
  const layers = named.map(({ layer }) => layer);
  const keys: Layer = Object.assign({}, ...layers);
  const merged = (key: 'budget' | 'sandbox'): object => Object.assign({}, ...layers.map((layer) => layer[key]));
  return {
    keys: { ...keys, budget: merged('budget'), sandbox: keys.sandbox && merged('sandbox') },
    holdoutFiles: named.flatMap(({ file, layer }) => (file && layer.holdouts?.length ? file : [])),
  };
}

function withGlobsFromRoot(layer: Layer, sources: GoalSources): Layer {
  const converted = { ...layer };
  for (const key of GLOB_KEYS) {
    const globs = layer[key];
    if (globs) converted[key] = globs.flatMap((glob) => globFromRoot(glob, key, sources));
  }
  return converted;
}

/**
 * Makes a glob relative to the repository's root. When pawl is started in a subfolder, `src/**` may mean the
 * subfolder's `src` or the root's. A list that forbids gets both meanings. A list that permits gets the subfolder's,
 * unless the path exists only at the root.
 */
export function globFromRoot(
  written: string,
  key: (typeof GLOB_KEYS)[number],
  { checkout, folder }: Pick<GoalSources, 'checkout' | 'folder'>,
): string[] {
  const negation = written.startsWith('!') ? '!' : '';
  const glob = written.slice(negation.length);
  if (glob.startsWith(`${checkout}/`)) return [negation + glob.slice(checkout.length)];
  if (folder === '' || /^[/*]/.test(glob)) return [written];
  const escapedFolder = folder.replace(/[[\]{}*?]/g, '\\$&');
  const inFolder = `${negation}/${path.posix.join(escapedFolder, glob)}`;
  const startsWithDots = /^\.\.?(\/|$)/.test(glob);
  if (startsWithDots) return [inFolder];
  const permits = key === 'allow' || key === 'unprotect';
  if (!permits) return [written, inFolder];
  const [first = ''] = glob.split('/');
  const atRootOnly = fs.existsSync(path.join(checkout, first)) && !fs.existsSync(path.join(checkout, folder, first));
  return [atRootOnly ? written : inFolder];
}
