import type { Item } from '../../core/loops/item.ts';
import type { Skip, Trigger } from '../../core/loops/jobs.ts';
import type { Level, Loop } from '../../core/loops/loop.ts';
import type { Source } from '../../core/loops/source.ts';
import type { Project } from '../project.ts';
import { commandItems } from './command.ts';
import type { Asker } from './types.ts';

/** A job that has waited longer than this for its turn has its source asked again. */
const FRESH_MS = 60_000;

export interface Listing {
  items: Item[];
  /** What could not be read, and why. */
  gaps: Skip[];
  /** The item as it is at this moment, or why it is no longer wanted. */
  current(item: Item): Promise<Item | string>;
}

/** What a loop's sources list now. It calls no model, and throws where it cannot tell: a failure is no empty list. */
export async function listItems(
  project: Project,
  loop: Loop,
  level: Level,
  triggers: readonly Trigger[],
): Promise<Listing> {
  const asker: Asker = { project, loop, level, gaps: [] };
  const github = (): Promise<typeof import('./forge.ts')> => import('./forge.ts');
  const lists: { source: Source; items: Item[]; at: number }[] = [];
  for (const source of loop.source ?? [])
    lists.push({ source, items: await itemsOf(asker, source), at: performance.now() });
  const sourceOf = new Map(lists.flatMap((list) => list.items.map((item) => [item.id, list] as const)).reverse());
  return {
    gaps: asker.gaps,
    items: loop.source
      ? lists.flatMap((list) => list.items.filter(({ id }) => sourceOf.get(id) === list))
      : triggers.map(({ item }) => item),
    async current(item: Item): Promise<Item | string> {
      const list = sourceOf.get(item.id);
      if (item.subject) return (await github()).currentItem(asker, item, list?.source);
      if (!list) return item;
      if (performance.now() - list.at > FRESH_MS)
        Object.assign(list, { items: await itemsOf(asker, list.source), at: performance.now() });
      return (
        list.items.find(({ id, revision }) => id === item.id && revision === item.revision) ??
        'Its source no longer lists it so.'
      );
    },
  };
}

async function itemsOf(asker: Asker, source: Source): Promise<Item[]> {
  const { project, loop } = asker;
  switch (source.kind) {
    case 'command':
      return commandItems(asker, source);
    case 'slack':
      return (await import('./slack.ts')).slackItems(project.env, source);
    case 'http':
      return (await import('./http.ts')).endpointItems(project, loop.name, source);
    case 'packages':
      return (await import('./packages.ts')).packageItems(asker, source);
    default:
      return (await import('./forge.ts')).githubItems(asker, source);
  }
}
