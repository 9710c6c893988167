import { usesOwnBranch } from '../../core/journal/action.ts';
import type { Loop } from '../../core/loops/loop.ts';
import { isFromForge } from '../../core/loops/source.ts';
import { readDefaultBranch } from '../../workspace/git/remote.ts';
import { type Project, projectRepository } from '../project.ts';

/** The branch for items that name none. Work that comes from the forge, or gets a branch of its own, uses the default branch of `origin`. */
export async function findDefaultBranch(project: Project, loop: Loop, fromForge = false): Promise<string | undefined> {
  const usesForge = fromForge || loop.source?.some(isFromForge) || usesOwnBranch(loop.permits);
  return loop.branch ?? (usesForge ? readDefaultBranch(await projectRepository(project)) : undefined);
}
