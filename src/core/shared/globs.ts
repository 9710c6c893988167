import picomatch from 'picomatch';

export type Matcher = (path: string) => boolean;

/** For lists that allow paths. A plain name such as `src` matches only at the root. */
export function allowMatcher(globs: readonly string[]): Matcher {
  return matcher(globs, (glob) => glob.includes('*'));
}

/** For lists that forbid paths. A plain name matches at any depth, as in .gitignore. */
export function denyMatcher(globs: readonly string[]): Matcher {
  return matcher(globs, () => true);
}

const compiled = new Map<string, Matcher>();

/** A glob also matches everything below a matching folder. A glob that starts with `!` excludes paths again. */
function matcher(globs: readonly string[], floats: (glob: string) => boolean): Matcher {
  const tests = globs.map((written) => {
    const glob = written.replace(/^!/, '').replace(/(?<=.)\/+$/, '');
    const rooted = glob.replace(/^\.?\//, '').replace(/^\.?$/, '**');
    const pattern = glob.includes('/') || !floats(glob) ? rooted : `**/${rooted}`;
    return { wanted: !written.startsWith('!'), matches: compile(pattern) };
  });
  const byDefault = tests.length > 0 && tests.every(({ wanted }) => !wanted);
  return (path: string): boolean => tests.findLast(({ matches }) => matches(path))?.wanted ?? byDefault;
}

function compile(pattern: string): Matcher {
  let matches = compiled.get(pattern);
  if (!matches) {
    // Parentheses are common in folder names, and regular-expression groups are not wanted.
    const literal = pattern.replace(/(?<![@!+*?])\(([^()]*)\)/g, '\\($1\\)');
    const test = picomatch([literal, `${literal}/**`], { dot: true, flags: 's' });
    matches = (path: string): boolean => test(path);
    compiled.set(pattern, matches);
  }
  return matches;
}

/** Matches the name of a test. Only `*` and `?` are special, and a slash is an ordinary character. */
export function matchesName(glob: string, name: string): boolean {
  // On a mismatch, go back to the last `*` and let it match one more character.
  let at = 0;
  let from = 0;
  let star = -1;
  let resume = 0;
  while (at < name.length) {
    if (glob[from] === '*') {
      star = from;
      resume = at;
      from++;
    } else if (glob[from] === '?' || glob[from] === name[at]) {
      at++;
      from++;
    } else if (star === -1) return false;
    else {
      at = resume + 1;
      from = star + 1;
      resume++;
    }
  }
  return /^\**$/.test(glob.slice(from));
}

/** A glob that matches exactly this path from the root. */
export function literalGlob(file: string): string {
  return `/${file.replace(/[[\]{}*?!\\]/g, '\\$&')}`;
}
