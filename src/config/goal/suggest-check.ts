import fs from 'node:fs';
import path from 'node:path';
import { type Env, which } from '../../process/which.ts';

const CTEST = 'cmake -B build && cmake --build build && ctest --test-dir build';

/** For each kind of project: a file that marks it, what that file must contain, and the test command. The first match wins. */
const PROJECT_KINDS: readonly (readonly [file: string, content: RegExp, command: string])[] = [
  ['package.json', /"test"\s*:\s*"(?!echo \\"Error)/, 'npm test'],
  ['uv.lock', /^/, 'uv run pytest'],
  ['poetry.lock', /^/, 'poetry run pytest'],
  ['pytest.ini', /^/, 'pytest'],
  ['pyproject.toml', /^/, 'pytest'],
  ['Cargo.toml', /^/, 'cargo test'],
  ['go.mod', /^/, 'go test ./...'],
  ['mvnw', /^/, './mvnw test'],
  ['pom.xml', /^/, 'mvn test'],
  ['gradlew', /^/, './gradlew test'],
  ['Makefile', /^test\s*:/m, 'make test'],
  ...['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'].map(
    (file) => [file, /^/, 'gradle test'] as const,
  ),
  ['Gemfile', /^\s*gem\W+rspec/m, 'bundle exec rspec'],
  ['Gemfile.lock', /^ +rspec-core /m, 'bundle exec rspec'],
  ['.rspec', /^/, 'rspec'],
  ['spec/spec_helper.rb', /^/, 'rspec'],
  ['bin/rails', /^/, 'bin/rails test'],
  ['Rakefile', /\bTestTask\b|^\s*task\W+test\b/m, 'rake test'],
  ['composer.json', /"scripts"\s*:\s*\{[^}]*"test"\s*:/, 'composer test'],
  ['composer.json', /"pestphp\/pest"/, 'vendor/bin/pest'],
  ['composer.json', /"phpunit\/phpunit"/, 'vendor/bin/phpunit'],
  ...['phpunit.xml', 'phpunit.dist.xml', 'phpunit.xml.dist'].map((file) => [file, /^/, 'phpunit'] as const),
  ['CMakeLists.txt', /^\s*(?:enable_testing\s*\(|include\s*\(\s*CTest\b)/im, CTEST],
  ['package.json', /"ava"\s*:/, 'npx ava'],
  ['package.json', /"jasmine"\s*:/, 'npx jasmine'],
  ['package.json', /"@playwright\/test"\s*:/, 'npx playwright test'],
  ...['bun.lock', 'bun.lockb', 'bunfig.toml'].map((file) => [file, /^/, 'bun test'] as const),
];

const COMMAND_BY_LOCKFILE = {
  'pnpm-lock.yaml': 'pnpm test',
  'yarn.lock': 'yarn test',
  'bun.lock': 'bun run test',
  'bun.lockb': 'bun run test',
};

/** The project's own test command, as it would be typed in `cwd`. */
export function suggestCheck(cwd: string, checkout: string, env: Env): string | undefined {
  const command = PROJECT_KINDS.find(([file, content]) => fileContains(path.join(cwd, file), content))?.[2];
  if (command === 'npm test') return findPackageManagerCommand([cwd, checkout]) ?? command;
  if (command === 'gradle test') return findGradleWrapperCommand(cwd, checkout) ?? command;
  if (command === 'rake test' && fs.existsSync(path.join(cwd, 'Gemfile.lock'))) return `bundle exec ${command}`;
  const manager = /^(\w+) run pytest$/.exec(command ?? '')?.[1];
  if (manager && !which(manager, env)) return 'pytest';
  if (command) return command;
  const parent = path.dirname(cwd);
  return cwd === checkout || parent === cwd ? undefined : suggestCheck(parent, checkout, env);
}

/** A module's wrapper is at the top of its build. */
function findGradleWrapperCommand(cwd: string, checkout: string): string | undefined {
  for (let folder = cwd; folder !== checkout && folder !== path.dirname(folder); ) {
    folder = path.dirname(folder);
    if (fs.existsSync(path.join(folder, 'gradlew'))) return `${path.relative(cwd, folder)}/gradlew test`;
  }
  return undefined;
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

/** The files that `suggestCheck` looks at in each folder. */
export function filesThatSuggestCheck(): string[] {
  return [...new Set([...PROJECT_KINDS.map(([file]) => file), ...Object.keys(COMMAND_BY_LOCKFILE)])];
}
