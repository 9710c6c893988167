// Seatbelt cannot mount a private folder over /tmp. So TMPDIR names a link to one, which keeps the path short enough for
// the sockets that programs make there: 103 bytes on macOS.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

const LINK_NAME = /^pawl-temp-[\da-f]{8}$/;

/** Makes a temporary folder in `scratch`, and returns a link to it in `shared`. Removes the links whose folders are gone. */
export function shortTempFolder(scratch: string, shared = '/tmp'): string {
  for (const entry of fs.readdirSync(shared, { withFileTypes: true })) {
    if (entry.isSymbolicLink() && LINK_NAME.test(entry.name)) removeIfDangling(path.join(shared, entry.name));
  }
  const link = path.join(shared, `pawl-temp-${randomBytes(4).toString('hex')}`);
  fs.symlinkSync(fs.mkdtempSync(path.join(scratch, 'tmp-')), link);
  return link;
}

function removeIfDangling(link: string): void {
  try {
    if (!fs.existsSync(link)) fs.unlinkSync(link);
  } catch {
    // The link is another user's, or another run has just removed it.
  }
}
