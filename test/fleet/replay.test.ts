// Workflows that are running when pawl is upgraded continue in the new code. The fixtures are real histories, which
// test/real/fleet*.test.ts write with PAWL_RECORD=NAME. Add to them, and never replace one.
import fs from 'node:fs';
import path from 'node:path';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { workflowBundle } from '../../src/fleet/bundle.ts';
import { tempFolder } from '../support/project.ts';

const FIXTURES = path.join(import.meta.dirname, 'fixtures');

test('every recorded history replays, and would not after a change to the order of work', async () => {
  Runtime.install({ logger: new DefaultLogger('ERROR', () => {}), telemetryOptions: { logging: { forward: {} } } });
  const histories = fs
    .readdirSync(FIXTURES)
    .flatMap((name) => JSON.parse(fs.readFileSync(path.join(FIXTURES, name), 'utf8')));
  const replayErrors = async (code) => {
    const errors = [];
    for await (const { error } of Worker.runReplayHistories({ workflowBundle: { code } }, histories))
      if (error) errors.push(error.name);
    return errors;
  };
  const types = histories.map(
    ({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType.name,
  );
  expect([...new Set(types)].sort()).toEqual(['fire', 'run', 'seat', 'tend']);
  const code = fs.readFileSync((await workflowBundle(tempFolder())).codePath, 'utf8');
  expect(await replayErrors(code)).toEqual([]);
  expect(await replayErrors(code.replace('.step(id)', '.hear(id)'))).toContain('DeterminismViolationError');
});
