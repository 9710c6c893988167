// Keeps a worktree's build results apart from those of every other checkout, and stops tools from answering a check
// from a cache. Caches of downloads and compiled code stay shared, because their keys are their contents.
import { savedGoFlags } from '../../../checks/runner-hooks/switches.ts';
import { listedNames } from '../../../core/security/confinement-options.ts';
import type { ConfinementPolicy } from '../../../core/security/path-rules.ts';
import { isInside } from '../../../core/shared/paths.ts';
import type { Env } from '../../../process/which.ts';
import { realPath } from '../../../workspace/files.ts';
import type { Worktree } from '../../../workspace/worktrees/worktree.ts';
import type { ExecContext } from '../../context.ts';
import { bazelEnv } from './bazel.ts';
import { cargoEnv } from './cargo.ts';
import { gradleEnv } from './gradle.ts';
import type { BuildPlace } from './own-folder.ts';
import { taskRunnersEnv } from './task-runners.ts';
import { movedBuildFolders } from './variables.ts';

export interface BuildCommand {
  worktree: Worktree;
  /** An agent may save time with the results of its own worktree. */
  isAgent: boolean;
  /** Absent if the command is not confined. */
  policy?: ConfinementPolicy;
}

/** `given` must already be without the withheld variables, so that pawl's settings are not withheld with them. */
export function withOwnBuilds(
  given: Env,
  { journal }: Pick<ExecContext, 'journal'>,
  { worktree, isAgent, policy }: BuildCommand,
): Env {
  const { spec } = journal.state;
  const place: BuildPlace = {
    worktree,
    folder: spec.origin.folder,
    listed: listedNames(spec),
    canWrite: (folder) => allowsWriting(policy, realPath(folder)),
  };
  const env = { ...given, ...movedBuildFolders(given, place) };
  return {
    ...env,
    ...taskRunnersEnv(place, isAgent),
    ...cargoEnv(env, place),
    ...gradleEnv(env, place),
    ...bazelEnv(env, place),
    ...(!isAgent && noGoReplays(env)),
  };
}

function allowsWriting(policy: ConfinementPolicy | undefined, folder: string): boolean {
  const rule = policy?.rules.findLast(({ path }) => isInside(folder, path));
  return rule ? rule.access === 'write' : !policy?.strict;
}

/** Go caches no test that has a count. With the `test.` prefix, the flag affects no other go command. */
function noGoReplays(env: Env): Env {
  const flags = env.GOFLAGS || savedGoFlags(env) || '';
  return /(^|\s)--?(test\.)?count=/.test(flags) ? {} : { GOFLAGS: `${flags} -test.count=1`.trim() };
}
