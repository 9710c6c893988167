import type { Item } from '../../core/loops/item.ts';
import type { Skip } from '../../core/loops/jobs.ts';
import type { Level, Loop } from '../../core/loops/loop.ts';
import type { Project } from '../project.ts';

/** The loop that a source lists items for. */
export interface SourceContext {
  project: Project;
  loop: Loop;
  level: Level;
  /** A source adds here whatever it had to leave out. The user sees these as skipped. */
  omissions: Skip[];
}

/** An item as it is now, or the reason why it is no longer wanted. */
export type CurrentItem = { item: Item } | { skip: string };
