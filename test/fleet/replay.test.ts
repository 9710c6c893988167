// Workflows that are under way when pawl is upgraded go on in the new code. The fixtures are real histories, which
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
  const faultsWith = async (code) => {
    const faults = [];
    for await (const { error } of Worker.runReplayHistories({ workflowBundle: { code } }, histories))
      if (error) faults.push(error.name);
    return faults;
  };
  const types = histories.map(
    ({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType.name,
  );
  expect([...new Set(types)].sort()).toEqual(['fire', 'run', 'seat', 'tend']);
  const code = fs.readFileSync((await workflowBundle(tempFolder())).codePath, 'utf8');
  expect(await faultsWith(code)).toEqual([]);
  expect(await faultsWith(code.replace('.step(id)', '.hear(id)'))).toContain('DeterminismViolationError');
});
