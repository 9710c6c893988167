// Turns a package's newer versions into items. A major update is left to a person.
import semver from 'semver';
import type { Item } from './item.ts';

export interface Releases {
  versions: string[];
  latest?: string;
}

/**
 * The version in use. Undefined for a dependency that is not from a registry, such as a path, a git address or a
 * workspace.
 */
export function currentVersion(range: string, installed: string | undefined): string | undefined {
  if (!semver.validRange(range)) return undefined;
  return installed && semver.satisfies(installed, range) ? installed : semver.minVersion(range)?.version;
}

/** Below 1.0 a new minor version may break things, and counts as a major one. */
export function findUpdates(name: string, from: string, { versions, latest = '' }: Releases): Item[] {
  if (!semver.valid(latest) || !semver.gt(latest, from)) return [];
  const compatible = `${from.startsWith('0.') ? '~' : '^'}${from}`;
  const to = semver.maxSatisfying(versions, `${compatible} <=${latest}`);
  const item = (id: string, version: string): Item => ({
    id,
    title: `${name} from ${from} to ${version}`,
    revision: version,
    data: { name, from, to: version },
  });
  const line = latest.startsWith('0.') ? `0.${semver.minor(latest)}` : String(semver.major(latest));
  const major = {
    ...item(`${name}@${line}`, latest),
    revision: '',
    forPerson: 'It is a major update, which may break things.',
  };
  return [
    ...(to && semver.gt(to, from) ? [item(name, to)] : []),
    ...(semver.satisfies(latest, compatible) ? [] : [major]),
  ];
}
