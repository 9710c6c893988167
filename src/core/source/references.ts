// Whether one file refers to another. This is a text search that errs toward yes, and is cheap enough for many files.
import { posix } from 'node:path';
import { languageOf } from './languages.ts';
import type { SourceText } from './mutations.ts';

const RELATIVE_PATH = /['"`](\.\.?(?:\/[^'"`\n]*)?)['"`]/g;
const PYTHON_IMPORT = /^[ \t]*(?:from [\w.]+ import \([^)]*\)|(?:from|import) .*)/gm;

/** Returns a function that says whether `source` imports or names a path. */
export function referencesOf({ file, text }: SourceText): (path: string) => boolean {
  const language = languageOf(file);
  const words = new Set(text.match(/[\w.-]+/g));
  const names = new Set(
    language === 'python' ? text.match(PYTHON_IMPORT)?.join(' ').match(/\w+/g) : text.match(/\w+/g),
  );
  const imported = new Set(
    [...text.matchAll(RELATIVE_PATH)].map(([, to = '']) => withoutEnding(posix.join(posix.dirname(file), to))),
  );
  return (path: string): boolean => {
    const { dir, base, name } = posix.parse(path);
    const target = languageOf(path);
    // All files of a Go package see each other.
    if (target === 'go') return language === 'go' ? posix.dirname(file) === (dir || '.') : words.has(base);
    if (imported.has(withoutEnding(path)) || (name === 'index' && imported.has(dir || '.'))) return true;
    if (target === 'js' && language === 'js') return text.includes(path);
    return words.has(base) || (target !== undefined && target === language && names.has(name));
  };
}

function withoutEnding(path: string): string {
  return path.replace(/\/$|\.([cm]?[jt]sx?|json)$/, '');
}
