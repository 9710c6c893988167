// Finds which version of each file the checkout has, and whether that version gives back all of the file's bytes.
import { FILE_MODE, isFile, LINK_MODE, type Version } from '../../core/git/apply/versions.ts';
import type { Converter, Versions } from './converter.ts';
import { fingerprintOf, pathIn } from './disk.ts';
import type { Target } from './inspect-checkout.ts';

export interface Current {
  versions: Versions;
  /** The files that hold more than their version does, each with the smaller file that git would give back. */
  lossy: ReadonlyMap<string, Buffer>;
}

/** The cheapest test comes first, and only a file with edits of the user's goes through a clean filter. */
export async function currentVersions(converter: Converter, targets: readonly Target[]): Promise<Current> {
  const versions = new Map<string, Version>();
  const unknown = (): Target[] => targets.filter((target) => target.original && !versions.has(target.path));
  for (const target of targets) {
    const version = storedVersion(target, converter.writesLinks);
    if (version) versions.set(target.path, version);
  }

  // A clean filter need not give the same blob twice, so it cannot tell that a file is unchanged.
  for (const side of ['before', 'after'] as const) {
    const candidates = fileVersions(unknown(), side);
    const folder = await converter.toFilesIfPossible(candidates);
    for (const target of unknown()) {
      const version = candidates.get(target.path);
      if (version && hasSameBytes(folder, target)) versions.set(target.path, version);
    }
  }

  const edited = unknown();
  const paths = edited.map((target) => target.path);
  const blobs = await converter.toBlobs(paths, fileVersions(edited, 'before'));
  const converted = new Map<string, Version>();
  for (const { path: file, original } of edited) {
    const version = blobs.get(file);
    if (!version) throw new Error(`Git stored nothing for ${file}.`);
    versions.set(file, version);
    if (version.id !== original?.id) converted.set(file, version);
  }
  const folder = await converter.toFiles(converted);
  const lossy = edited.filter((target) => converted.has(target.path) && !hasSameBytes(folder, target));
  return { versions, lossy: new Map(lossy.map((target) => [target.path, pathIn(folder, target.path)])) };
}

/** The version, where it follows from the bytes on disk with no conversion. */
function storedVersion({ before, after, original }: Target, writesLinks: boolean): Version | undefined {
  if (!original) return undefined;
  if (original.kind === 'link') return { mode: LINK_MODE, id: original.id };
  const same = [before, after].find((version) => version?.id === original.id && (isFile(version) || !writesLinks));
  if (same || isFile(before) || isFile(after)) return same;
  return { mode: FILE_MODE, id: original.id };
}

export function fileVersions(targets: readonly Target[], side: 'before' | 'after'): Versions {
  const versions = new Map<string, Version>();
  for (const target of targets) {
    const version = target[side];
    if (version && isFile(version)) versions.set(target.path, version);
  }
  return versions;
}

function hasSameBytes(folder: string, { path: file, original }: Target): boolean {
  return original !== undefined && fingerprintOf(pathIn(folder, file), original.id)?.id === original.id;
}
