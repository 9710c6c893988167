// Copilot CLI unpacks its own code into a cache, and runs it from there. The user's cache must stay read only, because
// that code runs unconfined the next time that the user starts Copilot.
import fs from 'node:fs';
import path from 'node:path';
import type { CallRequest } from '../adapter.ts';
import { unpackedFolder } from './user.ts';

/**
 * Returns the value for COPILOT_PKG_CACHE_HOME: a cache of the call's own, with a link to each version that the user
 * has unpacked. A version that is missing is unpacked there, which takes some seconds.
 */
export function makeProgramCache({ env, scratch }: CallRequest): string {
  const cache = path.join(scratch, 'copilot-cache');
  const unpacked = unpackedFolder(env);
  for (const platform of foldersIn(unpacked)) {
    const own = path.join(cache, 'pkg', platform);
    fs.mkdirSync(own, { recursive: true });
    for (const version of foldersIn(path.join(unpacked, platform))) {
      fs.symlinkSync(path.join(unpacked, platform, version), path.join(own, version));
    }
  }
  return cache;
}

function foldersIn(folder: string): string[] {
  if (!fs.existsSync(folder)) return [];
  const entries = fs.readdirSync(folder, { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
}
