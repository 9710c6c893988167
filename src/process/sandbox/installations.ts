import fs from 'node:fs';
import path from 'node:path';

/**
 * The installation folders that the programs in a folder on PATH need: the one around that folder, and those that its
 * links lead into.
 */
export function findInstallations(folder: string): string[] {
  const entries = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()
    ? fs.readdirSync(folder, { withFileTypes: true })
    : [];
  const targets = entries
    .map((entry) => ({ entry, link: path.join(folder, entry.name) }))
    .filter(({ entry, link }) => entry.isSymbolicLink() && fs.existsSync(link))
    .flatMap(({ link }) => [path.resolve(folder, fs.readlinkSync(link)), fs.realpathSync(link)]);
  return [...new Set([folder, ...targets.map((target) => path.dirname(target))].map(findInstallation))];
}

/** The outermost node_modules above `folder`, or else the parent of a `bin` that is beside a `lib`, or else `folder`. */
function findInstallation(folder: string): string {
  const nodeModules = /^.*?\/node_modules(?=\/)/.exec(folder)?.[0];
  if (nodeModules !== undefined) return nodeModules;
  const isInPrefix = path.basename(folder) === 'bin' && fs.existsSync(path.join(folder, '..', 'lib'));
  return isInPrefix ? path.dirname(folder) : folder;
}
