import fs from 'node:fs';
import path from 'node:path';

/** A file that marks a kind of project, what must be in it, and that kind's test command. The first match counts. */
const SIGNS: readonly (readonly [file: string, holds: RegExp, command: string])[] = [
  ['package.json', /"test"\s*:\s*"(?!echo \\"Error)/, 'npm test'],
  ['uv.lock', /^/, 'uv run pytest'],
  ['poetry.lock', /^/, 'poetry run pytest'],
  ['pytest.ini', /^/, 'pytest'],
  ['pyproject.toml', /^/, 'pytest'],
  ['Cargo.toml', /^/, 'cargo test'],
  ['go.mod', /^/, 'go test ./...'],
  ['pom.xml', /^/, 'mvn test'],
  ['gradlew', /^/, './gradlew test'],
  ['Makefile', /^test\s*:/m, 'make test'],
];

const RUNNERS = { 'pnpm-lock.yaml': 'pnpm test', 'yarn.lock': 'yarn test', 'bun.lock': 'bun run test' };

/** The project's own test command, as it would be typed in `cwd`. */
export function suggestCheck(cwd: string, checkout: string): string | undefined {
  const has = (file: string, holds: RegExp): boolean =>
    (fs.statSync(file, { throwIfNoEntry: false })?.isFile() ?? false) && holds.test(fs.readFileSync(file, 'utf8'));
  const command = SIGNS.find(([file, holds]) => has(path.join(cwd, file), holds))?.[2];
  if (command === 'npm test') {
    return (
      Object.entries(RUNNERS).find(([lock]) =>
        [cwd, checkout].some((dir) => fs.existsSync(path.join(dir, lock))),
      )?.[1] ?? command
    );
  }
  return (
    command ?? (cwd === checkout || path.dirname(cwd) === cwd ? undefined : suggestCheck(path.dirname(cwd), checkout))
  );
}
