import { posix } from 'node:path';

/** Lines in which make or a package manager says what it runs, or a shell reports an error in its script. */
const ABOUT_RUNNING = /^(g?make(\[\d+\])?: |[>$] |npm (error|ERR!) )|^\S+: (line )?\d+: /;

/** Whether a line of a check's output may be about the text of one of the `files`, as a linter's would be. */
export function mayComplainAbout(files: readonly string[], line: string): boolean {
  const words = line.split(/[^\w./@+-]+/).map((word) => word.replace(/\.+$/, ''));
  // A script such as `script/test` has a plain word for its name, so it counts only with its folder.
  const names = files.map((file) => (/^[a-z]+$/.test(posix.basename(file)) ? file : posix.basename(file)));
  const isNamed = names.some((name) => words.some((word) => word === name || word.endsWith(`/${name}`)));
  return isNamed && !ABOUT_RUNNING.test(line);
}
