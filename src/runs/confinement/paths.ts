// The paths that both kinds of confinement hide or show.
import fs from 'node:fs';
import path from 'node:path';
import type { Needs } from '../../agents/adapter.ts';
import { agentOf, CLI_NAMES } from '../../agents/registry.ts';
import { homeOf } from '../../agents/status.ts';
import {
  CREDENTIAL_PATH_VARIABLES,
  CREDENTIAL_PATHS,
  holdsCredential,
  withoutCredentials,
} from '../../core/confinement/credentials.ts';
import type { Access, PathRule } from '../../core/confinement/rules.ts';
import { listedNames } from '../../core/confinement/terms.ts';
import type { Env } from '../../process/which.ts';
import { readIfThere, realPath } from '../../workspace/files.ts';
import { submodulesFolder } from '../../workspace/submodules/records.ts';
import { excludesFile } from '../../workspace/worktree.ts';
import type { Site, Surroundings } from '../context.ts';
import type { Task } from './task.ts';

export function existing(files: readonly string[]): string[] {
  return files.filter((file) => path.isAbsolute(file) && fs.existsSync(file)).map(realPath);
}

export function rulesFor(access: Access, files: readonly string[]): PathRule[] {
  return existing(files).map((file) => ({ path: file, access }));
}

/** With `~` for the home folder. */
export function expanded(files: readonly string[] | undefined, env: Env): string[] {
  return (files ?? []).map((file) => file.replace(/^~(?=\/|$)/, () => homeOf(env)));
}

/** The variables that move a folder out of the home folder. */
const MOVED_BY = { '.config/': 'XDG_CONFIG_HOME', '.local/share/': 'XDG_DATA_HOME', '.cargo/': 'CARGO_HOME' };

/** Each in the home folder, and where the user's variables have moved it. */
export function inHome(names: readonly string[], env: Env): string[] {
  return names.flatMap((name) => {
    const [prefix = '', variable = ''] = Object.entries(MOVED_BY).find(([start]) => name.startsWith(start)) ?? [];
    const moved = env[variable];
    return [path.join(homeOf(env), name), ...(moved ? [path.join(moved, name.slice(prefix.length))] : [])];
  });
}

export async function needsOfClis(env: Env, names: readonly string[] = CLI_NAMES): Promise<Needs[]> {
  return Promise.all(names.map(async (name) => (await agentOf(name)).adapter.needs(env)));
}

/** pawl's store with the other runs, the holdouts, and known credentials. */
export async function hiddenPaths(context: Surroundings, { env }: Site, { kind }: Task): Promise<string[]> {
  const { goal, origin } = context.journal.state;
  const listed = listedNames(context.journal.state);
  const named = CREDENTIAL_PATH_VARIABLES.filter((name) => !listed.includes(name)).flatMap(
    (name) => env[name]?.split(path.delimiter) ?? [],
  );
  const clis = await needsOfClis(env);
  return [
    context.store.home,
    ...(goal.outerHome ? [goal.outerHome] : []),
    ...inHome(CREDENTIAL_PATHS, env),
    ...named,
    ...clis.flatMap(({ state, settings }) => [...state, ...settings.filter((file) => file.endsWith('.json'))]),
    ...(kind === 'holdout' ? [] : (origin.holdoutPaths ?? [])),
  ];
}

/** What the user has opened by name: the paths of `expose`, and those that a variable which is passed on names. */
export function exposedPaths({ journal: { state } }: Surroundings, { env }: Site): string[] {
  const listed = listedNames(state).filter((name) => CREDENTIAL_PATH_VARIABLES.includes(name));
  return [
    ...expanded(state.order?.foreign ? [] : state.goal.expose, env),
    ...listed.flatMap((name) => env[name]?.split(path.delimiter) ?? []),
  ];
}

/** What a worktree's private repositories read in pawl's store. */
export function borrowedFromStore({ worktree }: Site): string[] {
  return [worktree.repository.objects, excludesFile(worktree), submodulesFolder(worktree)];
}

/** Hides each of these files that holds a credential, behind a copy without it. */
export function cleanedSettings(
  files: readonly string[],
  scratch: string,
  clean: (text: string) => string = withoutCredentials,
): PathRule[] {
  return existing(files).flatMap((file): PathRule[] => {
    const text = readIfThere(file) ?? '';
    if (clean === withoutCredentials && !holdsCredential(text)) return [];
    const standIn = path.join(fs.mkdtempSync(path.join(scratch, 'settings-')), path.basename(file));
    fs.writeFileSync(standIn, clean(text));
    return [{ path: file, access: 'hidden', standIn }];
  });
}

/** The variables by which git and npm find those copies, on a system that cannot put one in its file's place. */
export function pointersToCopies(rules: readonly PathRule[], env: Env): Env {
  const copyOf = (...names: string[]): string | undefined =>
    existing(inHome(names, env))
      .map((file) => rules.find((rule) => rule.path === file)?.standIn)
      .find(Boolean);
  const git = copyOf('.gitconfig', '.config/git/config');
  const npm = copyOf('.npmrc');
  return { ...(git && { GIT_CONFIG_GLOBAL: git }), ...(npm && { npm_config_userconfig: npm }) };
}
