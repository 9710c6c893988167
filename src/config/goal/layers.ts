import fs from 'node:fs';
import path from 'node:path';
import { type Locate, validate } from '../parse/validate.ts';
import { configFileOf } from '../paths.ts';
import type { GoalInput } from './input.ts';
import type { Layer, NamedLayer } from './schema.ts';

export interface GoalSources {
  checkout: string;
  cwd: string;
  /** Where pawl was started, relative to the checkout. */
  folder: string;
  /** A goal file, as the user named it. */
  file?: string;
  /** What beats the files: flags, or the keys given to the library. */
  given: GoalInput;
  locate?: Locate;
}

export interface Layers {
  keys: Layer;
  /** The files that define holdouts. */
  holdoutFiles: string[];
}

const GLOB_KEYS = ['allow', 'deny', 'protect', 'unprotect', 'review'] as const;

/** Flags beat the goal file, which beats .pawl/config.yaml. */
export async function readLayers(sources: GoalSources): Promise<Layers> {
  const { checkout, cwd, file } = sources;
  const given = rooted(validate(sources.given, sources.locate), sources);
  const layers: NamedLayer[] = [];
  if (configFileOf(checkout)) layers.push((await import('../config-file.ts')).readConfig(checkout, cwd));
  if (file) {
    const layer = (await import('./goal-file.ts')).readGoalFile(path.resolve(cwd, file), file);
    layers.push({ file: path.resolve(cwd, file), layer: rooted(layer, sources) });
  }
  return mergeLayers([...layers, { layer: given }]);
}

/** The later beats the earlier. Tables are merged key by key, and a list is replaced. */
export function mergeLayers(named: readonly NamedLayer[]): Layers {
  const layers = named.map(({ layer }) => layer);
  const keys: Layer = Object.assign({}, ...layers);
  const merged = (key: 'budget' | 'sandbox'): object => Object.assign({}, ...layers.map((layer) => layer[key]));
  return {
    keys: { ...keys, budget: merged('budget'), sandbox: keys.sandbox && merged('sandbox') },
    holdoutFiles: named.flatMap(({ file, layer }) => (file && layer.holdouts?.length ? file : [])),
  };
}

function rooted(layer: Layer, sources: GoalSources): Layer {
  const lists = GLOB_KEYS.flatMap((key) =>
    layer[key] ? [[key, layer[key].flatMap((glob) => fromRoot(glob, key, sources))]] : [],
  );
  return { ...layer, ...Object.fromEntries(lists) };
}

/**
 * In a subfolder, `src/**` may mean the folder's or the root's. A list that forbids takes it as both. One that permits
 * takes the folder's, unless only the root has such a thing.
 */
function fromRoot(written: string, key: (typeof GLOB_KEYS)[number], { checkout, folder }: GoalSources): string[] {
  const [, not = '', glob = ''] = /^(!?)(.*)$/s.exec(written) ?? [];
  if (glob.startsWith(`${checkout}/`)) return [not + glob.slice(checkout.length)];
  if (folder === '' || /^[/*]/.test(glob)) return [written];
  const local = `${not}/${path.posix.join(folder.replace(/[[\]{}*?]/g, '\\$&'), glob)}`;
  if (/^\.\.?(\/|$)/.test(glob)) return [local];
  if (key !== 'allow' && key !== 'unprotect') return [written, local];
  const [first = ''] = glob.split('/');
  const atRootOnly = fs.existsSync(path.join(checkout, first)) && !fs.existsSync(path.join(checkout, folder, first));
  return [atRootOnly ? written : local];
}
