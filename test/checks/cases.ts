// What each reader must make of its real tool. test/real/readers.test.ts runs the commands in the sample projects,
// and replay.test.ts reads what they printed when last recorded. Both must give the outline in fixtures/expected.
import { testId } from '../../src/core/checks/findings.ts';

/** A reading in a few lines: each test as `status id`, and each finding as `kind place [expected → actual]`. */
export function outline({ runners, tests, findings, flaky, unnamed, stoppedEarly, emptyFiles = [] }) {
  const place = ({ file, line }) => [file, line].filter(Boolean).join(':');
  const values = ({ expected, actual }) => (expected === undefined ? '' : `want ${expected} got ${actual}`);
  return [
    ...runners.map((runner) => `runner ${runner}`),
    ...tests.map((test) => `${test.status} ${testId(test)}`),
    ...findings.map((found) => [found.kind, found.test, place(found), values(found)].filter(Boolean).join(' | ')),
    ...flaky.map((name) => `flaky ${name}`),
    ...emptyFiles.map((file) => `empty ${file}`),
    ...(stoppedEarly ? ['stopped early'] : []),
    ...(unnamed === undefined ? [] : [`unnamed ${unnamed}`]),
  ].sort();
}

export interface Case {
  project: string;
  command: string;
  report?: string;
  env?: Record<string, string>;
  exit?: number;
  /** Text that some finding's message must hold. */
  says?: string[];
}

const PLAIN_NODE = 'NODE_OPTIONS= ';

export const CASES: Record<string, Case> = {
  'node-tap': { project: 'node', command: 'node --test --test-reporter=tap', says: ['./nowhere', 'late boom'] },
  'node-spec': { project: 'node', command: 'node --test --test-reporter=spec', says: ['./nowhere', 'late boom'] },
  'node-tap-report': { project: 'node', command: 'node --test --test-reporter=tap test/math.test.js > "$PAWL_REPORT"' },
  'node-junit': { project: 'node', command: 'node --test --test-reporter=junit test/math.test.js > "$PAWL_REPORT"' },
  tape: { project: 'tape', command: 'npm test' },
  bats: { project: 'bats', command: 'bats test' },
  vitest: { project: 'vitest', command: 'npm test', says: ['./nowhere.js', 'late boom'] },
  'vitest-log': {
    project: 'vitest',
    command: `${PLAIN_NODE}FORCE_COLOR=1 vitest run`,
    says: ['./nowhere.js', 'late boom'],
  },
  'vitest-green': { project: 'vitest', command: 'vitest run math -t adds', exit: 0 },
  'vitest-swallowed': { project: 'vitest', command: 'vitest run math || true', exit: 0 },
  'vitest-junit': {
    project: 'vitest',
    command: `${PLAIN_NODE}vitest run --reporter=junit --outputFile=out/junit.xml`,
    report: 'out/*.xml',
  },
  jest: { project: 'jest', command: 'npm test', says: ['./nowhere'] },
  'jest-log': { project: 'jest', command: `${PLAIN_NODE}jest --colors`, says: ['./nowhere'] },
  mocha: { project: 'mocha', command: 'npm test -- --reporter dot', says: ['"before all" hook'] },
  'mocha-parallel': { project: 'mocha', command: 'mocha --parallel --jobs 2 -g math' },
  'mocha-bail': { project: 'mocha', command: 'mocha -b' },
  'mocha-log': { project: 'mocha', command: `${PLAIN_NODE}mocha`, says: ['"before all" hook'] },
  'mocha-load': { project: 'mocha', command: 'mocha broken', says: ['./nowhere'] },
  'mocha-exit': { project: 'mocha', command: 'mocha leaving', exit: 0, says: ['ended before its tests'] },
  ava: { project: 'ava', command: 'npm test', says: ['nowhere.js', 'no database', 'before hook', 'no server'] },
  'ava-one-file': { project: 'ava', command: 'FORCE_COLOR=1 ava test/math.js --serial --fail-fast' },
  'ava-green': { project: 'ava', command: 'ava test/math.js -m adds -m "is slow"', exit: 0 },
  jasmine: { project: 'jasmine', command: 'npm test', says: ['no database', 'no server'] },
  'jasmine-parallel': { project: 'jasmine', command: 'jasmine --parallel=2' },
  'jasmine-log': { project: 'jasmine', command: `${PLAIN_NODE}jasmine`, says: ['no database', 'no server'] },
  'jasmine-load': { project: 'jasmine', command: 'jasmine broken/load.js', says: ['./nowhere'] },
  bun: { project: 'bun', command: 'bun test', says: ['./nowhere', 'no database', 'timed out after 20ms'] },
  'bun-colours': { project: 'bun', command: 'FORCE_COLOR=1 bun test math' },
  'bun-in-agent': { project: 'bun', command: 'bun test math -t adds', env: { CLAUDECODE: '1' }, exit: 0 },
  'bun-bail': { project: 'bun', command: 'GITHUB_ACTIONS=true bun test math --bail' },
  playwright: { project: 'playwright', command: 'npm test' },
  'playwright-log': { project: 'playwright', command: `${PLAIN_NODE}playwright test` },
  'playwright-load': { project: 'playwright', command: 'TESTS=broken playwright test', says: ['./nowhere'] },
  rspec: { project: 'rspec', command: 'rspec', says: ['ArgumentError: no database'] },
  'rspec-log': { project: 'rspec', command: 'SPEC_OPTS= rspec', says: ['no database'] },
  'rspec-load': { project: 'rspec', command: 'rspec broken', says: ['cannot load such file'] },
  'rspec-exit': { project: 'rspec', command: 'rspec leaving', exit: 0, says: ['ended before its tests'] },
  phpunit: { project: 'phpunit', command: 'phpunit', says: ['no database'] },
  'phpunit-own-report': {
    project: 'phpunit',
    command: 'phpunit -c logging.xml --filter Adds && test -s logs/junit.xml',
    exit: 0,
  },
  'phpunit-prepend': { project: 'phpunit', command: 'phpunit prepend', env: { PHP_INI_SCAN_DIR: ':prepend' }, exit: 0 },
  'phpunit-log': { project: 'phpunit', command: 'env -u PHP_INI_SCAN_DIR phpunit', says: ['no database'] },
  'phpunit-load': { project: 'phpunit', command: 'phpunit broken', says: ['"Nowhere" not found'] },
  'phpunit-exit': { project: 'phpunit', command: 'phpunit leaving', exit: 0, says: ['ended before its tests'] },
  ctest: {
    project: 'ctest',
    command: 'cmake -B build && cmake --build build && ctest --test-dir build --repeat until-pass:2',
    says: ['Subprocess aborted', 'not ok 1 - inner', 'Not Run'],
  },
  'ctest-none': { project: 'ctest', command: 'ctest --test-dir tests', exit: 0 },
  pytest: { project: 'pytest', command: 'pytest', says: ['no database', 'JSONDecodeError'] },
  'pytest-short': { project: 'pytest', command: 'pytest -q -ra --tb=short -k "adds or multiplies"' },
  'pytest-stop': { project: 'pytest', command: 'pytest -x' },
  'pytest-load': { project: 'pytest', command: 'pytest broken', says: ["No module named 'nowhere'"] },
  'pytest-crash': { project: 'pytest', command: 'pytest crash || exit 1', says: ['Fatal Python error'] },
  'pytest-retry': { project: 'pytest', command: '/usr/bin/python3 -m pytest --reruns 1 retry' },
  'pytest-junit': { project: 'pytest', command: 'pytest --junitxml="$PAWL_REPORT" > /dev/null' },
  unittest: { project: 'unittest', command: 'python3 -m unittest', says: ['no database', 'JSONDecodeError', '(n=2)'] },
  'unittest-verbose': { project: 'unittest', command: 'python3 -m unittest -v' },
  'unittest-green': { project: 'unittest', command: 'python3 -m unittest -k adds -k some_day', exit: 0 },
  'unittest-load': { project: 'unittest', command: 'python3 -m unittest discover broken', says: ["named 'nowhere'"] },
  'unittest-none': { project: 'unittest', command: 'python3 -m unittest discover empty || true', exit: 0 },
  go: { project: 'go', command: 'go test ./...', says: ['undefined: nowhere', 'nil map'] },
  'go-json': { project: 'go', command: 'go test -json ./...', says: ['undefined: nowhere', 'nil map'] },
  'go-quiet': { project: 'go', command: 'GOFLAGS= go test ./calc' },
  cargo: { project: 'cargo', command: 'cargo test --no-fail-fast', says: ['did not panic'] },
  'cargo-quiet': { project: 'cargo', command: 'cargo test -q' },
  'cargo-build': { project: 'cargo', command: 'cargo test -p broken', says: ['expected `i32`, found `&str`'] },
  'cargo-crash': { project: 'cargo', command: 'cargo test -p crash', says: ['SIGABRT'] },
  tsc: { project: 'lint', command: 'tsc', says: ['TS2322', "Types of property 'a'"] },
  'tsc-pretty': { project: 'lint', command: 'tsc --pretty', says: ['TS2322'] },
  eslint: { project: 'lint', command: 'eslint src', says: ['no-undef'] },
  'eslint-warnings': { project: 'lint', command: 'eslint --max-warnings 0 src/meh.js', says: ['too many warnings'] },
  'eslint-green': { project: 'lint', command: 'eslint src/meh.js', exit: 0 },
  'biome-sarif': {
    project: 'lint',
    command: 'biome lint --only=correctness/noUndeclaredVariables --reporter=sarif src/bad.js > "$PAWL_REPORT"',
    says: ['nowhere'],
  },
  cc: { project: 'lint', command: 'cc -Wall -fsyntax-only src/main.c', says: ['nowhere'] },
  'go-vet': { project: 'lint', command: 'go vet ./show', says: ['wrong type'] },
  'npm-workspaces': { project: 'workspace', command: 'npm test' },
  'pnpm-workspaces': { project: 'workspace', command: 'pnpm -r --no-bail test' },
  // Left to themselves, Turborepo and Nx would hide the output of the passing task in each of these four.
  turbo: { project: 'tasks', command: 'turbo run test --continue --output-logs errors-only' },
  nx: { project: 'tasks', command: 'nx run-many -t test' },
  'turbo-actions': {
    project: 'tasks',
    command: 'GITHUB_ACTIONS=true npm_config_loglevel=silent turbo test --continue',
  },
  'nx-summary': { project: 'tasks', command: 'npm_config_loglevel=silent nx run-many -t test --output-style=summary' },
  'turbo-hidden': { project: 'tasks', command: `${PLAIN_NODE}turbo test --filter @sample/a`, exit: 0 },
  'nx-hidden': {
    project: 'tasks',
    command: `${PLAIN_NODE}nx run-many -t test -p alpha --output-style=static-failures-only`,
    exit: 0,
  },
  'lerna-stream': { project: 'tasks', command: 'lerna run test --stream --no-bail' },
  'bun-workspaces': { project: 'tasks', command: 'bun run --filter "@sample/*" test' },
  make: { project: 'workspace', command: 'make test' },
  maven: { project: 'jvm', command: 'mvn test -Dsurefire.rerunFailingTestsCount=1' },
  'gradle-9': { project: 'jvm', command: 'gradle test --offline' },
  // These two reports are from Surefire 2.22.3 and Gradle 4.4.1 on the project's source, less the system properties.
  surefire: { project: 'jvm', command: 'cp surefire.xml "$PAWL_REPORT"', exit: 0 },
  gradle: { project: 'jvm', command: 'mkdir "$PAWL_REPORT"; cp gradle.xml "$PAWL_REPORT"; exit 1' },
};
