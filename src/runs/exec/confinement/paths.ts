// The paths that both kinds of confinement hide or show.
import fs from 'node:fs';
import path from 'node:path';
import type { AgentNeeds } from '../../../agents/adapter.ts';
import type { AgentManifest } from '../../../agents/manifest.ts';
import { AGENT_CREDENTIAL_PATHS, MANIFESTS } from '../../../agents/manifests.ts';
import { listedNames } from '../../../core/security/confinement-options.ts';
import { CREDENTIAL_PATH_VARIABLES, credentialPaths, LOGIN_CACHES } from '../../../core/security/credentials.ts';
import { isInside } from '../../../core/shared/paths.ts';
import type { Env } from '../../../process/which.ts';
import { submodulesFolder } from '../../../workspace/submodules/records.ts';
import { visibleFolder } from '../../../workspace/worktrees/pool-path.ts';
import { excludesFile } from '../../../workspace/worktrees/worktree.ts';
import type { ExecContext, PreparedWorktree } from '../../context.ts';
import { expandHome, filesIn, inHome } from './files.ts';
import type { ConfinedTask } from './task.ts';

const LINKED_FOLDERS = ['.ssh', '.aws', '.kube', '.config/gh'];

function linksIn(folder: string): string[] {
  return filesIn(folder).filter((file) => fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink());
}

export function loadCliNeeds(manifests: readonly AgentManifest[], env: Env): Promise<AgentNeeds[]> {
  return Promise.all(
    manifests.map(async (manifest) => {
      const needs = await manifest.loadNeeds();
      return needs(env);
    }),
  );
}

/**
 * The paths to hide: pawl's store with the other runs, the holdouts, known credentials, and the agent CLIs' own files.
 */
export async function hiddenPaths(
  context: ExecContext,
  { env }: PreparedWorktree,
  { kind }: ConfinedTask,
): Promise<string[]> {
  const { goal, origin } = context.journal.state.spec;
  const listed = listedNames(context.journal.state.spec);
  const named = CREDENTIAL_PATH_VARIABLES.filter((name) => !listed.includes(name)).flatMap(
    (name) => env[name]?.split(path.delimiter) ?? [],
  );
  const clis = await loadCliNeeds(MANIFESTS, env);
  return [
    context.store.home,
    ...[visibleFolder(context.store.home) ?? []].flat(),
    ...(goal.outerHome ? [goal.outerHome] : []),
    ...inHome(credentialPaths(AGENT_CREDENTIAL_PATHS), env),
    // A dotfile manager turns each key into a link to a file elsewhere, which must be hidden too.
    ...inHome(LINKED_FOLDERS, env).flatMap(linksIn),
    ...named,
    ...clis.flatMap(({ state, settings }) => [...state, ...settings.filter((file) => file.endsWith('.json'))]),
    ...(kind === 'holdout' ? [] : (origin.holdoutPaths ?? [])),
  ];
}

/**
 * The paths that the user explicitly allows: those in `expose`, and those in a credential variable that is passed on.
 */
export function exposedPaths({ journal: { state } }: ExecContext, { env }: PreparedWorktree): string[] {
  const listed = listedNames(state.spec).filter((name) => CREDENTIAL_PATH_VARIABLES.includes(name));
  return [
    ...expandHome(state.spec.assignment?.foreign ? [] : state.spec.goal.expose, env),
    ...listed.flatMap((name) => env[name]?.split(path.delimiter) ?? []),
  ];
}

/** Where an agent writes a login that it has renewed. */
export function renewedLogins({ needs }: ConfinedTask, env: Env): string[] {
  return inHome(LOGIN_CACHES, env).filter((cache) => needs?.logins.some((login) => isInside(cache, login)));
}

/** The paths in pawl's store that git must read for a worktree's private repositories. */
export function sharedGitPaths({ worktree }: PreparedWorktree): string[] {
  return [worktree.repository.objects, excludesFile(worktree), submodulesFolder(worktree)];
}
