import path from 'node:path';
import { homeOf } from '../../agents/status.ts';
import { REGISTRY_SETTINGS, variablesNamedIn } from '../../core/confinement/credentials.ts';
import { listedNames } from '../../core/confinement/terms.ts';
import { passedOn, withGitSettings } from '../../core/confinement/variables.ts';
import type { Env } from '../../process/which.ts';
import { readIfThere } from '../../workspace/files.ts';
import { foldersDownTo } from '../../workspace/packages/plan.ts';
import type { Site, Surroundings } from '../context.ts';
import type { Task } from './task.ts';

/** The environment of an agent, a check or set-up. */
export function variablesFor(context: Surroundings, site: Site, { kind, needs, keyless }: Task): Env {
  const { repository, journal } = context;
  const { goal, order } = journal.state;
  context.registryNames ??= order?.foreign ? [] : registryNames(context);
  const env = passedOn(site.env, {
    listed: listedNames(journal.state),
    own: needs?.variables,
    keyless,
    installs: kind === 'setup',
    registryNames: context.registryNames,
    strict: goal.sandbox !== undefined,
    foreignTo: order?.foreign ? repository.env : undefined,
  });
  return withGitSettings(env, [
    // A commit must not hang on a prompt for a signing key, nor fail because the key is hidden.
    ['commit.gpgSign', 'false'],
    ['tag.gpgSign', 'false'],
    // A helper would hand out the user's login from a keychain. An install may need it for a private package.
    ...(kind === 'setup' && !order?.foreign ? [] : [['credential.helper', ''] as const]),
  ]);
}

/** From the user's own files, so that a change cannot ask for a variable by naming it in one. */
function registryNames({ repository: { env, checkout }, journal }: Surroundings): string[] {
  const folders = [
    homeOf(env),
    ...foldersDownTo(journal.state.origin.folder).map((folder) => path.join(checkout, folder)),
  ];
  const files = folders.flatMap((folder) => REGISTRY_SETTINGS.map((name) => path.join(folder, name)));
  return files.flatMap((file) => variablesNamedIn(readIfThere(file) ?? ''));
}
