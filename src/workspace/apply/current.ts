// Finds which version of each file the checkout has, and whether git could restore all of the file's bytes from that
// version.
import { FILE_MODE, type FileVersion, isFile, LINK_MODE } from '../../core/git/apply/versions.ts';
import type { Converter, Versions } from './converter.ts';
import { pathIn, readFingerprint } from './disk.ts';
import type { TargetFile } from './inspect-checkout.ts';

export interface CurrentFiles {
  versions: Versions;
  /** The files that hold more than git would store. Each maps to the path of the file that git would restore. */
  lossy: ReadonlyMap<string, Buffer>;
}

/** Tries the cheapest test first. Only a file that the user has edited goes through a clean filter. */
export async function currentVersions(converter: Converter, targets: readonly TargetFile[]): Promise<CurrentFiles> {
  const versions = new Map<string, FileVersion>();
  const unknown = (): TargetFile[] => targets.filter((target) => target.original && !versions.has(target.path));
  for (const target of targets) {
    const version = storedVersion(target, converter.writesLinks);
    if (version) versions.set(target.path, version);
  }

  // Compare checked-out bytes. A clean filter may give a different blob each time, so it cannot show that a file is
  // unchanged.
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
  const converted = new Map<string, FileVersion>();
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

/** The file's version, if the bytes on disk show it without any conversion. */
function storedVersion({ before, after, original }: TargetFile, writesLinks: boolean): FileVersion | undefined {
  if (!original) return undefined;
  if (original.kind === 'link') return { mode: LINK_MODE, id: original.id };
  const same = [before, after].find((version) => version?.id === original.id && (isFile(version) || !writesLinks));
  if (same || isFile(before) || isFile(after)) return same;
  return { mode: FILE_MODE, id: original.id };
}

export function fileVersions(targets: readonly TargetFile[], side: 'before' | 'after'): Versions {
  const versions = new Map<string, FileVersion>();
  for (const target of targets) {
    const version = target[side];
    if (version && isFile(version)) versions.set(target.path, version);
  }
  return versions;
}

function hasSameBytes(folder: string, { path: file, original }: TargetFile): boolean {
  return original !== undefined && readFingerprint(pathIn(folder, file), original.id)?.id === original.id;
}
