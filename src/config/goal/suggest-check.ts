import fs from 'node:fs';
import path from 'node:path';

/** For each kind of project: a file that marks it, what that file must contain, and the test command. The first match wins. */
const PROJECT_KINDS: readonly (readonly [file: string, content: RegExp, command: string])[] = [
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

const COMMAND_BY_LOCKFILE = { 'pnpm-lock.yaml': 'pnpm test', 'yarn.lock': 'yarn test', 'bun.lock': 'bun run test' };

/** The project's own test command, as it would be typed in `cwd`. */
export function suggestCheck(cwd: string, checkout: string): string | undefined {
  const command = PROJECT_KINDS.find(([file, content]) => fileContains(path.join(cwd, file), content))?.[2];
  if (command === 'npm test') return findPackageManagerCommand([cwd, checkout]) ?? command;
  if (command) return command;
  const parent = path.dirname(cwd);
  return cwd === checkout || parent === cwd ? undefined : suggestCheck(parent, checkout);
}

function fileContains(file: string, content: RegExp): boolean {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  return content.test(fs.readFileSync(file, 'utf8'));
}

function findPackageManagerCommand(folders: string[]): string | undefined {
  for (const [lockfile, command] of Object.entries(COMMAND_BY_LOCKFILE)) {
    if (folders.some((folder) => fs.existsSync(path.join(folder, lockfile)))) return command;
  }
  return undefined;
}
