import fs from 'node:fs';
import path from 'node:path';

/** Writes a file that only the user can read, as JSON unless it is text, and returns its path. */
export function writePrivate(folder: string, name: string, content: string | object): string {
  const file = path.join(folder, name);
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(file, typeof content === 'string' ? content : `${JSON.stringify(content)}\n`, { mode: 0o600 });
  return file;
}
