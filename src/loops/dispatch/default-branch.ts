import type { Loop } from '../../core/loops/loop.ts';
import { isFromGitHub } from '../../core/loops/source.ts';
import { defaultBranchOf } from '../../workspace/git/remote.ts';
import { type Project, projectRepository } from '../project.ts';

/** The branch of items that name none. What comes from GitHub, or goes there, is about the repository as it is there. */
export async function usualBranchOf(project: Project, loop: Loop, fromGitHub = false): Promise<string | undefined> {
  const remote = fromGitHub || loop.source?.some(isFromGitHub) || loop.permits.some(({ kind }) => kind === 'open-pr');
  return loop.branch ?? (remote ? defaultBranchOf(await projectRepository(project)) : undefined);
}
