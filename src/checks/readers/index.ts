import type { LogReader, ToolContext } from '../parse/log-reader.ts';
import { readCargoTest } from './cargo-test.ts';
import { readCtest } from './ctest.ts';
import { readDiagnostics } from './diagnostics.ts';
import { readDoctest } from './doctest.ts';
import { readGoTest } from './go-test.ts';
import { readAva } from './javascript/ava.ts';
import { readBun } from './javascript/bun.ts';
import { readJasmine } from './javascript/jasmine.ts';
import { readJest } from './javascript/jest.ts';
import { readMocha } from './javascript/mocha.ts';
import { readNodeSpec } from './javascript/node-spec.ts';
import { readPlaywright } from './javascript/playwright.ts';
import { readVitest } from './javascript/vitest.ts';
import { readPhpunit } from './phpunit.ts';
import { readPytest } from './pytest.ts';
import { readRspec } from './rspec.ts';
import { readFailFast } from './shared/fail-fast.ts';
import { readTap } from './tap.ts';
import { readUnittest } from './unittest.ts';

/** Every reader gets every line, and ignores the lines that its own tool did not print. */
export const LOG_FORMATS: readonly ((tool: ToolContext) => LogReader)[] = [
  readTap,
  readNodeSpec,
  readVitest,
  readJest,
  readMocha,
  readAva,
  readJasmine,
  readBun,
  readPlaywright,
  readPytest,
  readUnittest,
  readDoctest,
  readGoTest,
  readCargoTest,
  readRspec,
  readPhpunit,
  readCtest,
  readDiagnostics,
  readFailFast,
];
