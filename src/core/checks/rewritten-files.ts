import { posix } from 'node:path';

/** Lines in which make or a package manager says what it runs, or a shell reports an error in its script. */
const ABOUT_RUNNING = /^(g?make(\[\d+\])?: |[>$] |npm (error|ERR!) )|^\S+: (line )?\d+: /;

/** Whether a line of a check's output may be about the text of one of the `files`, as a linter's would be. */
export function mayComplainAbout(files: readonly string[], line: string): boolean {
  return files.some((file) => line.includes(posix.basename(file))) && !ABOUT_RUNNING.test(line);
}
