import ignore, { type Ignore } from 'ignore';

/** The places where the file may be. The first that exists is used. */
export const CODEOWNERS_FILES = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'];

/** A user, a team or an email address. */
const OWNER = /^(@[\w.-]+(\/[\w.-]+)?|[^@\s]+@[^@\s]+\.\w+)$/;

/** The library cannot escape a question mark, so a literal one becomes a character that no path has. */
const QUESTION_MARK = '\0';

/** The last line that matches the file decides, even if that line names no owner. */
export function findOwners(codeowners: string, file: string): string[] {
  const path = file.replaceAll('?', QUESTION_MARK);
  const rule = codeowners
    .split(/\r\n?|\n/)
    .map((line) =>
      line
        .replace(/(^|\s)#.*/, '')
        .trim()
        .split(/(?<!\\)\s+/),
    )
    .findLast(([pattern = '', ...owners]) => isValid(pattern, owners) && matcherOf(pattern).ignores(path));
  return rule?.slice(1) ?? [];
}

/** GitHub skips a line that has an error. It has no negation, and no escape for a leading `#`. */
function isValid(pattern: string, owners: readonly string[]): boolean {
  return pattern !== '' && !/^(!|\\#)|\*{3}/.test(pattern) && owners.every((owner) => OWNER.test(owner));
}

const matchers = new Map<string, Ignore>();

function matcherOf(pattern: string): Ignore {
  const matcher =
    matchers.get(pattern) ?? ignore({ ignoreCase: false, allowRelativePaths: true }).add(asGitignore(pattern));
  matchers.set(pattern, matcher);
  return matcher;
}

/** The lines of a .gitignore that match the same files. */
function asGitignore(pattern: string): string[] {
  // Brackets are ordinary characters, and `docs/**/` has the files directly in docs too.
  const literal = pattern.replace(/\\?([[\]])/g, '\\$1').replace(/\*\*\/$/, '**');
  const line = literal.replaceAll('\\?', QUESTION_MARK);
  // `docs/*` does not reach into the folders below.
  return line.endsWith('/*') ? [line, `!${line}/`] : [line];
}

/** The words in backticks that might be paths. */
export function pathsNamedIn(markdown: string): string[] {
  const words = [...markdown.matchAll(/`([^`\s]{1,200})`/g)].map(([, word = '']) =>
    word.replace(/^\.?\/|(:\d+)+$|\/$/g, ''),
  );
  return [...new Set(words)].filter((word) => /^[\w@[(]|^\.\w/.test(word) && !word.includes('..')).slice(0, 50);
}

export function ownersTable(codeowners: string, files: readonly string[]): string {
  const rows = files.map((file) => `| \`${file}\` | ${findOwners(codeowners, file).join(', ') || 'nobody'} |`);
  return rows.length > 0 ? ['| File | Owners, from CODEOWNERS |', '|---|---|', ...rows].join('\n') : '';
}
