// The causes that show before any check has run.

import { readOwnText } from '../../../checks/own-files.ts';
import { describeLeftOut } from '../../../core/diagnosis/causes.ts';
import { isNamedIn, type Suspect } from '../../../core/diagnosis/suspects.ts';
import { whyInWatchMode } from '../../../core/diagnosis/watch-mode.ts';
import { listedNames } from '../../../core/security/confinement-options.ts';
import { withheldNames } from '../../../core/security/env.ts';
import { innermost, listIgnored, listIncludedSiblings } from '../../../workspace/git/included.ts';
import { digitsFor } from '../../../workspace/worktrees/pool-path.ts';
import type { PreparedWorktree, RunContext } from '../../context.ts';
import { findMoved, findRedirected, findSiblings } from './find-suspects.ts';

/** Says which check would never exit, if one would not. */
export async function findWatchMode({ journal }: RunContext, prepared: PreparedWorktree): Promise<string | undefined> {
  const { goal, origin } = journal.state.spec;
  const read = async (file: string): Promise<string | undefined> => readOwnText(prepared.worktree.root, file);
  for (const { name, run } of goal.checks.filter(({ browser }) => !browser)) {
    const why = await whyInWatchMode(run, origin.folder, read, Boolean(prepared.env.CI));
    if (why) return `The check "${name}" cannot run. ${why}`;
  }
  return undefined;
}

/** Adds the remedy, if the failure of a set-up names something that pawl has left out. */
export async function withRemedy(context: RunContext, failure: string): Promise<string> {
  const { host, repository, journal } = context;
  const variables = withheldNames(host.env, listedNames(journal.state.spec))
    .map((name): Suspect => ({ kind: 'variable', name }))
    .filter((suspect) => isNamedIn(suspect, failure));
  const included = listIncludedSiblings(repository);
  const siblings = findSiblings(repository.checkout, failure).filter(({ name }) => !included.includes(name));
  const ignored = innermost(await listIgnored(repository));
  const redirected = findRedirected(context, ignored, (file) => failure.includes(`/${file}`));
  const moved = findMoved(context).filter(
    (suspect) => isNamedIn(suspect, failure) || failure.includes(digitsFor(suspect.folder ?? '')),
  );
  return `${failure}\n${describeLeftOut([...moved, ...redirected, ...siblings, ...variables])}`.trim();
}
