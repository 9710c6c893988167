import type { LogReader, ToolContext } from '../parse/log-reader.ts';
import { readCargoTest } from './cargo-test.ts';
import { readDiagnostics } from './diagnostics.ts';
import { readDoctest } from './doctest.ts';
import { readGoTest } from './go-test.ts';
import { readJest } from './jest.ts';
import { readMocha } from './mocha.ts';
import { readNodeSpec } from './node-spec.ts';
import { readPytest } from './pytest.ts';
import { readFailFast } from './shared/fail-fast.ts';
import { readTap } from './tap.ts';
import { readUnittest } from './unittest.ts';
import { readVitest } from './vitest.ts';

/** Every reader gets every line, and ignores the lines that its own tool did not print. */
export const LOG_FORMATS: readonly ((tool: ToolContext) => LogReader)[] = [
  readTap,
  readNodeSpec,
  readVitest,
  readJest,
  readMocha,
  readPytest,
  readUnittest,
  readDoctest,
  readGoTest,
  readCargoTest,
  readDiagnostics,
  readFailFast,
];
