import { posix } from 'node:path';
import type { TestCase } from '../checks/findings.ts';
import type { CheckResult } from '../checks/result.ts';
import type { Goal } from '../goal/goal.ts';
import type { CheckScripts } from '../journal/check-scripts.ts';
import type { ProtectedKind } from '../journal/checkpoint.ts';
import { allowMatcher, denyMatcher } from '../shared/globs.ts';

/** Configuration and hooks of test runners, linters and compilers, and of the package managers that start them. */
const CONFIG = [
  '{vitest,jest,vite,playwright,playwright-ct,cypress,ava,eslint,babel,karma,wdio,stryker,oxlint,prettier,node}.{config,conf}.*',
  '{vitest,jest}.{workspace,projects,setup,teardown}.*',
  '{vitest,jest,playwright}.*.config.*',
  '{setupTests,setup-tests,test-setup,testSetup,globalSetup,global-setup}.*',
  '.{mocharc,taprc,c8rc,nycrc,eslintrc,babelrc,swcrc,oxlintrc,prettierrc}{,.*}',
  '{mocha.opts,eslint-suppressions.json,go.work,.eslintignore,.prettierignore,biome.json,biome.jsonc,bunfig.toml}',
  '{turbo.json,turbo.jsonc,nx.json,lerna.json,jasmine.json,**/support/jasmine.{js,mjs,cjs}}',
  '{tsconfig,jsconfig}{,.*}.json',
  '{.envrc,.npmrc,.yarnrc,.yarnrc.yml,.pnpmfile.cjs}',
  '{conftest.py,sitecustomize.py,usercustomize.py,noxfile.py,tox.ini,pytest.ini,.pytest.ini,pytest.toml,.pytest.toml}',
  '{.coveragerc,mypy.ini,.mypy.ini,ruff.toml,.ruff.toml,.flake8,.pylintrc,pyrightconfig.json}',
  // `python -m pytest` and `python -m unittest` would load such a file instead of the real runner.
  '{pytest.py,unittest.py,**/pytest/__main__.py,**/unittest/__main__.py}',
  '{.golangci.*,clippy.toml,.clippy.toml,**/.cargo/config,**/.cargo/config.toml,**/.config/nextest.toml}',
  '{.rspec,.rspec-local,spec_helper.rb,rails_helper.rb,phpunit*.xml,phpunit*.xml.dist}',
  '{junit-platform.properties,testng.xml,**/.mvn/*.config,justfile,Justfile}',
  '{CTestConfig.cmake,CTestCustom.cmake,CTestCustom.cmake.in,CTestTestfile.cmake,CMakePresets.json,CMakeUserPresets.json}',
];

const FIXTURES = [
  '{fixtures,__fixtures__,testdata,test-data,test_data,__snapshots__,__mocks__}',
  '*.{snap,snapshot,golden,expected,approved.txt}',
  'expected{,[-_.]*}.{txt,out,json,csv,log}',
];

const TEST_FOLDERS = ['{test,tests,__tests__,spec,e2e,cypress}', '!**/{src,lib}/**/spec'];
/** Files in these folders are test data, unless they are source code. */
const DATA_FOLDERS = ['{snapshots,*-snapshots,golden,goldens}'];
const TEST_FILES = [
  '*.{test,spec,cy,test-d}.*',
  '*[-_]{test,tests,spec}.{js,mjs,cjs,ts,mts,cts,jsx,tsx,py,go,rs,rb,exs,c,cc,cpp,dart,sh}',
  'test[-_]*.{js,mjs,cjs,ts,mts,cts,py,rb,rs,c,cc,cpp,sh}',
  '{test,tests}.{js,mjs,cjs,ts,py,rs}',
  '*{Test,Tests,IT}.{java,kt,scala,groovy,cs,php,swift}',
  '*.{bats,phpt}',
];
const SOURCE = /\.([cm]?[jt]sx?|py|go|rs|rb|exs?|java|kts?|scala|groovy|cs|php|swift|c|cc|cpp|h|dart|sh|bats|phpt|t)$/;

export type Protection = Pick<Goal, 'protect' | 'unprotect'>;

export function isUnprotected(goal: Protection, path: string): boolean {
  return allowMatcher(goal.unprotect)(path);
}

/** How a whole file is protected, if it is. Mixed files are protected by key instead. */
export function protectedKind(goal: Protection, checkScripts: CheckScripts, path: string): ProtectedKind | undefined {
  if (isUnprotected(goal, path)) return undefined;
  if (checkScripts.scripts.includes(path)) return 'judge';
  if (denyMatcher(goal.protect)(path) || denyMatcher(CONFIG)(path)) return 'config';
  return testKind(path);
}

export function testKind(path: string): 'test' | 'fixture' | undefined {
  if (denyMatcher(FIXTURES)(path)) return 'fixture';
  const inTestFolder = denyMatcher(TEST_FOLDERS)(posix.dirname(path));
  if (SOURCE.test(path)) return inTestFolder || namedAsTest(path) ? 'test' : undefined;
  return inTestFolder || denyMatcher(DATA_FOLDERS)(posix.dirname(path)) ? 'fixture' : undefined;
}

export function namedAsTest(path: string): boolean {
  return denyMatcher(TEST_FILES)(path);
}

/**
 * A file that held a test in the baseline is a test file, whatever its name. Source folders are left out, because
 * doctests and in-source tests are inside the product's code.
 */
export function kindByResults(baseline: readonly CheckResult[], path: string): 'test' | undefined {
  if (/(^|\/)(src|lib)\//.test(path)) return undefined;
  const isInFile = ({ file, name }: TestCase): boolean =>
    file === path && (!path.endsWith('.py') || /^test/i.test(name));
  return baseline.some(({ tests }) => tests.some(isInFile)) ? 'test' : undefined;
}

/**
 * A new go.mod removes its folder from `go test ./...`. A new file named after a make target makes make skip that
 * target.
 */
export function kindOfNewFile({ makeTargets }: CheckScripts, path: string): 'config' | undefined {
  return path.endsWith('/go.mod') || makeTargets.includes(posix.basename(path)) ? 'config' : undefined;
}

/**
 * Whether a configuration file affects all tests, even from a new folder. Other configuration in a new folder affects
 * only new code.
 */
export function affectsAllTests(goal: Protection, path: string): boolean {
  return denyMatcher([...goal.protect, '*.py', '.cargo', '.mvn', '.config'])(path);
}
