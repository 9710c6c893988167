// Which workflows' failures are work.
import { matchesName } from '../../../core/shared/globs.ts';

interface Named {
  name: string;
  path: string;
}

/** By its name or that of its file. */
export function isCalled({ name, path }: Named, glob: string): boolean {
  return [name, path, path.split('/').at(-1) ?? ''].some((text) => matchesName(glob.toLowerCase(), text.toLowerCase()));
}

/**
 * One that is deleted or disabled never runs again, so it would be red for good. GitHub's own, such as Dependabot's, have
 * no file to mend. Of `globs` the last that matches counts, and `!` takes some out.
 */
export function isWatched(workflow: Named & { state: string }, globs: readonly string[]): boolean {
  if (workflow.state !== 'active' || workflow.path.startsWith('dynamic/')) return false;
  const last = globs.findLast((glob) => isCalled(workflow, glob.replace(/^!/, '')));
  return last === undefined ? globs.every((glob) => glob.startsWith('!')) : !last.startsWith('!');
}
