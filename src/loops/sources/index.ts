import type { Item } from '../../core/loops/item.ts';
import type { Skip, Trigger } from '../../core/loops/jobs.ts';
import type { Level, Loop } from '../../core/loops/loop.ts';
import type { Source } from '../../core/loops/source.ts';
import type { Project } from '../project.ts';
import { listCommandItems } from './command.ts';
import type { CurrentItem, SourceContext } from './types.ts';

/** If a job has waited longer than this to start, its source is read again. */
const FRESH_MS = 60_000;

export interface Listing {
  items: Item[];
  /** What could not be read, and why. */
  omissions: Skip[];
  readCurrent(item: Item): Promise<CurrentItem>;
}

interface SourceResult {
  source: Source;
  items: Item[];
  readAt: number;
}

/** Lists the items of a loop's sources, without calling a model. A source that fails throws, and never gives an empty list. */
export async function listItems(
  project: Project,
  loop: Loop,
  level: Level,
  triggers: readonly Trigger[],
): Promise<Listing> {
  const context: SourceContext = { project, loop, level, omissions: [] };
  const results: SourceResult[] = [];
  // If several sources list the same id, the first source's item is used.
  const resultByItem = new Map<string, SourceResult>();
  for (const source of loop.source ?? []) {
    const result = { source, items: await readSource(context, source), readAt: performance.now() };
    results.push(result);
    for (const { id } of result.items) {
      if (!resultByItem.has(id)) resultByItem.set(id, result);
    }
  }
  const listed = results.flatMap((result) => result.items.filter(({ id }) => resultByItem.get(id) === result));
  return {
    omissions: context.omissions,
    items: loop.source ? listed : triggers.map(({ item }) => item),
    readCurrent: (item) => readCurrentItem(context, item, resultByItem.get(item.id)),
  };
}

async function readCurrentItem(context: SourceContext, item: Item, result?: SourceResult): Promise<CurrentItem> {
  if (item.subject) return (await import('./forge.ts')).readCurrentForgeItem(context, item, result?.source);
  if (!result) return { item };
  if (performance.now() - result.readAt > FRESH_MS) {
    result.items = await readSource(context, result.source);
    result.readAt = performance.now();
  }
  const current = result.items.find(({ id, revision }) => id === item.id && revision === item.revision);
  return current ? { item: current } : { skip: 'Its source no longer lists it so.' };
}

async function readSource(context: SourceContext, source: Source): Promise<Item[]> {
  switch (source.kind) {
    case 'command':
      return listCommandItems(context, source);
    case 'slack':
      return (await import('./slack.ts')).listSlackItems(context, source);
    case 'http':
      return (await import('./http.ts')).listEndpointItems(context, source);
    case 'packages':
      return (await import('./packages.ts')).listPackageItems(context, source);
    default:
      return (await import('./forge.ts')).listForgeItems(context, source);
  }
}
