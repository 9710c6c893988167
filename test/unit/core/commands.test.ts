import { describe, expect, test } from 'vitest';
import { isHeldByPerson } from '../../../src/core/journal/selectors.ts';
import { decideRecovery } from '../../../src/core/loops/recovery.ts';
import { decideCommand } from '../../../src/core/run/commands.ts';
import { apply, fold } from '../../../src/core/run/fold.ts';
import { world } from '../../support/world.ts';

const after = (state, ...events) => events.reduce((was, event) => apply(was, { ...event, at: 0, workedMs: 0 }), state);

const met = world('a-', ['a+']).state;
const stalled = world('a-', []).state;
const running = fold(world('a-', []).entries.slice(0, 3));
const RUNS = {
  met,
  stalled,
  running,
  blocked: world('a-', [{ blocked: 'Which one?' }]).state,
  'awaiting review': world('a-', ['a+'], { review: ['src'] }).state,
  'handed over': after(stalled, { type: 'handed-over', worktree: '/w' }),
  child: { ...stalled, spec: { ...stalled.spec, parent: { run: 'top' } } },
};

const RESUME = { kind: 'resume', budget: {} };
const CLOSE = { kind: 'close', ending: { outcome: 'stopped', reason: 'Closed.' } };

describe('a command', () => {
  test.each([
    { run: 'stalled', command: RESUME, events: ['resumed'], continues: true },
    { run: 'met', command: RESUME, events: [], continues: false },
    { run: 'awaiting review', command: { kind: 'approve' }, events: ['approved'], continues: true },
    { run: 'awaiting review', command: { kind: 'reject' }, events: ['rejected', 'ended'], continues: false },
    { run: 'met', command: { kind: 'reject' }, events: ['rejected'], continues: false },
    { run: 'running', command: { kind: 'stop' }, events: ['stop-requested'], continues: true },
    { run: 'handed over', command: { kind: 'stop' }, events: ['resumed', 'stop-requested'], continues: true },
    { run: 'met', command: { kind: 'stop' }, events: [], continues: false },
    { run: 'running', command: CLOSE, events: ['stop-requested'], continues: true },
    { run: 'blocked', command: CLOSE, events: ['ended'], continues: false },
    { run: 'handed over', command: CLOSE, events: [], continues: false },
    { run: 'running', command: { kind: 'note', text: 'Hello' }, events: ['noted'], continues: false },
  ])('$command.kind on a run that is $run records $events', ({ run, command, events, continues }) => {
    const effect = decideCommand(RUNS[run], command);
    expect(effect.events.map(({ type }) => type)).toEqual(events);
    expect(effect.continues).toBe(continues);
  });

  test.each([
    { run: 'met', command: { ...RESUME, note: 'More' }, code: 'run-finished' },
    { run: 'child', command: RESUME, code: 'part-of-run' },
    { run: 'blocked', command: { kind: 'approve' }, code: 'nothing-to-approve' },
    { run: 'awaiting review', command: { kind: 'approve', seen: '2001-01-01T00:00:00Z' }, code: 'run-changed' },
    { run: 'running', command: { kind: 'reject' }, code: 'not-waiting' },
    { run: 'handed over', command: { kind: 'reject' }, code: 'handed-over' },
    { run: 'stalled', command: { kind: 'note', text: 'Hello' }, code: 'run-ended' },
    { run: 'running', command: { kind: 'edit-plan', plan: {} }, code: 'no-plan' },
  ])('$command.kind on a run that is $run is refused as $code', ({ run, command, code }) => {
    expect(() => decideCommand(RUNS[run], command, { seen: command.seen })).toThrow(
      expect.objectContaining({ name: 'InputError', code }),
    );
  });
});

test('once a handed-over worktree is lost, later work is not taken for the person’s', () => {
  const lost = after(RUNS['handed over'], { type: 'resumed', budget: {} }, { type: 'lease-lost' });
  expect(isHeldByPerson(RUNS['handed over'])).toBe(true);
  expect(isHeldByPerson(lost)).toBe(false);
});

test.each([
  { crashes: 2, level: 'auto', recovery: { kind: 'resume' } },
  { crashes: 3, level: 'auto', recovery: { kind: 'close', ending: { outcome: 'needs-human' } } },
  { crashes: 0, level: 'assist', recovery: { kind: 'close', ending: { cause: 'superseded' } } },
])('a run at auto with $crashes crashes, whose loop is at $level, gets $recovery.kind', (row) => {
  const state = {
    ...running,
    owner: { crashes: row.crashes },
    spec: { ...running.spec, assignment: { level: 'auto' } },
  };
  expect(decideRecovery(state, row.level)).toMatchObject(row.recovery);
});

test.each([
  [{ outcome: 'stopped', reason: 'A person rejected it.' }, 'leave'],
  [{ outcome: 'needs-human', reason: 'A person has it.' }, 'leave'],
  [{ outcome: 'stopped', reason: 'pawl was shut down.', cause: 'shutdown' }, 'resume'],
])('a loop that finds its interrupted run ended as %j decides to %s', (ending, kind) => {
  expect(decideRecovery(after(running, { type: 'ended', ending }), 'auto').kind).toBe(kind);
});
