import { denyMatcher } from '../shared/globs.ts';

/** The places where the file may be. The first that exists is used. */
export const CODEOWNERS_FILES = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'];

/** The last line that matches the file decides, even if that line names no owner. */
export function findOwners(codeowners: string, file: string): string[] {
  const rules = codeowners
    .replace(/^\uFEFF/, '')
    .split(/\r\n?|\n/)
    .map((line) =>
      line
        .replace(/(^|\s)#.*/, '')
        .trim()
        .split(/(?<!\\)\s+/),
    );
  const rule = rules.findLast(([written = '']) => {
    const pattern = written.replaceAll('\\ ', ' ');
    // Unlike in .gitignore, `docs/*` does not reach into the folders below.
    const tooDeep = /[^*]\/\*$/.test(pattern) && file.split('/').length > pattern.replace(/^\//, '').split('/').length;
    return pattern !== '' && !tooDeep && denyMatcher([pattern])(file);
  });
  return rule?.slice(1) ?? [];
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
