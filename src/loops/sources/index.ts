import type { Item } from '../../core/loops/item.ts';
import type { Source } from '../../core/loops/loop.ts';
import type { Project } from '../project.ts';
import { commandItems } from './command.ts';

/** What a source lists now. It calls no model, and throws where it cannot tell: a failure is no empty list. */
export function listItems(project: Project, loop: string, source: Source): Promise<Item[]> {
  return commandItems(project, loop, source);
}
