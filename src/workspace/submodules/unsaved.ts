import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../core/shared/errors.ts';
import { formatList } from '../../core/shared/text.ts';
import { gitIn } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';

/** A commit holds only a submodule's pointer, so a proof of the checkout would pass over edits inside one. */
export async function requireCleanSubmodules({ checkout, env }: Repository): Promise<void> {
  if (!fs.existsSync(path.join(checkout, '.gitmodules'))) return;
  const flags = ['--porcelain=v2', '-z', '--no-renames', '--untracked-files=no', '--ignore-submodules=untracked'];
  const entries = await gitIn(checkout, env).list(['--no-optional-locks', 'status', ...flags]);
  const edited = entries.flatMap((entry) => /^1 \S+ S.M. (?:\S+ ){5}(.*)/s.exec(entry)?.[1] ?? []);
  if (edited.length > 0)
    throw new InputError(
      `The submodule ${formatList(edited)} has uncommitted edits, which pawl cannot judge. Commit or stash them there.`,
    );
}
