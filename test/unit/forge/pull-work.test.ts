// A run on a pull request, from the failure in CI to what becomes of its commit.
import { expect, test } from 'vitest';
import { retryTimeInOutage } from '../../../src/core/actions/outage.ts';
import { summarizeJobLog } from '../../../src/core/forge/ci/job-log.ts';
import { redStreakRevision } from '../../../src/core/forge/ci/red-streak.ts';
import { compareWithLocal } from '../../../src/core/forge/ci/reproduction.ts';
import { failureFromSummary } from '../../../src/core/forge/ci/status.ts';
import { eventsForPullStatus, findFollowedPull } from '../../../src/core/forge/follow-pr.ts';
import { pendingComment } from '../../../src/core/forge/handoff-comment.ts';
import { describeChangeForReview } from '../../../src/core/forge/pr-body.ts';
import { decideItemStatus, handledRevisions } from '../../../src/core/loops/history/run-status.ts';
import { apply } from '../../../src/core/run/fold.ts';
import { toCiResult } from '../../../src/forge/github/convert.ts';
import { extractFailedStep } from '../../../src/forge/github/job-log.ts';
import { turnPrompt } from '../../../src/runs/prompts/turn.ts';
import { world } from '../../support/world.ts';

const logged = (log, name = 'test') => ({ ...summarizeJobLog(extractFailedStep(log), name), name });
const MUL = logged('ok 1 - add\nnot ok 2 - mul');
const SAFARI = failureFromSummary('e2e-safari', 'login times out');

function played(start, moves, more = {}, keys = {}) {
  const order = {
    job: 'edit',
    level: 'auto',
    brief: 'Fix it.',
    branch: 'feature',
    loop: { name: 'sitter', memory: '' },
    items: [{ id: 'pr-1', title: 'A feature', subject: { type: 'pull', number: 1, head: 'before' } }],
    permits: ['push', 'comment', 'rebase'].map((kind) => ({ kind, max: 1 })),
    ...more,
  };
  const run = world(start, moves, { order, ...keys });
  const done = (run.state.delivery.actionPlan?.actions ?? []).filter(({ status }) => status === 'done');
  return { ...run, done: done.map(({ kind }) => kind).join(' '), comment: done.at(-1)?.body };
}

const failed = (name) => ({ kind: 'test', test: name, message: 'Failed.' });
const TS = 'src/a.ts(3,1): error TS2304: Cannot find name';

test.each([
  ['the same test', MUL, failed('sums > mul'), 'shown'],
  ['a test that passed there', MUL, failed('add'), 'absent'],
  ['a test whose name is part of a word there', logged('not ok 1 - multiplies'), failed('mul'), 'absent'],
  ['the same test in another format', logged('FAILED t/a.py::test_mul - assert 1'), failed('test_mul'), 'shown'],
  ['an error in the same file', logged(TS), { kind: 'diagnostic', file: 'src/a.ts', message: '' }, 'shown'],
  ['a test, where CI could not compile', logged(TS), failed('mul'), 'absent'],
  ['the same output, unread', logged('the sum is off'), { kind: 'unread', message: 'x\nthe sum is off' }, 'shown'],
  ['other output, unread', MUL, { kind: 'unread', message: 'the sum is off' }, 'unknown'],
  ['a test, where CI has no log', SAFARI, failed('mul'), 'unknown'],
  ['a test, where the runner died', logged('The runner has received a shutdown signal'), failed('mul'), 'absent'],
])('%s fails here', (_, failure, finding, expected) =>
  expect(compareWithLocal(failure, [finding], true)).toBe(expected),
);

test('a test that an early stage kept from running may still fail here', () =>
  expect(compareWithLocal(MUL, [{ kind: 'diagnostic', file: 'b.ts', message: '' }], false)).toBe('unknown'));

const ASKS = { asks: true, optional: true };
const EDIT = { tests: 'add+ mul+', salt: 1 };
const REBASE = { rebase: { from: 'before', onto: 'main', conflicts: [] } };

test.each([
  ['it shows here', 'add+ mul-', { failures: [MUL] }, 'met', 'build', 'push comment', /^1 test went from red to green/],
  [
    'it shows, beside a job that says nothing',
    'add+ mul-',
    { failures: [MUL, SAFARI] },
    'met',
    'build',
    'push comment',
    /^1 test went from red to green/,
  ],
  ['nothing fails here', 'add+ mul+', { failures: [MUL] }, 'reported', 'report', '', /^$/],
  ['something else fails here', 'add- mul+', { failures: [MUL] }, 'reported', 'report', '', /^$/],
  ['something else fails on its rebase', 'add- mul+', { failures: [MUL], ...REBASE }, 'reported', 'report', '', /^$/],
  ['nothing fails on its rebase', 'add+ mul+', { failures: [MUL], ...REBASE }, 'reported', 'report', 'rebase', /^$/],
  [
    'nothing fails here, and people ask for something',
    'add+ mul+',
    { failures: [MUL], ...ASKS },
    'reported',
    'build',
    'push comment',
    /^The failure of test in CI did not reproduce/,
  ],
  [
    'one of two shows',
    'add+ mul-',
    { failures: [MUL, logged(TS, 'types')] },
    'reported',
    'build',
    'push comment',
    /^The failure of types in CI did not/,
  ],
  [
    'it cannot be compared',
    'add+ mul-',
    { failures: [SAFARI] },
    'reported',
    'build',
    'push comment',
    /^pawl cannot tell whether the failure of e2e-safari/,
  ],
])('CI is red, and %s', (_, start, order, outcome, role, done, comment) => {
  const run = played(start, [EDIT], order);
  expect([run.outcome, run.roles, run.done, run.comment ?? '']).toEqual([
    outcome,
    [role],
    done,
    expect.stringMatching(comment),
  ]);
});

test('beside a request, the agent is told to leave a failure that does not show, and the report says so', () => {
  const run = played('add+ mul+', [], { failures: [MUL], ...ASKS });
  const prompt = ({ state }) =>
    turnPrompt(state, 1, 'build', { howToBlock: '', howToGiveMessage: '' }, { recent: [], rules: [] });
  expect([run.outcome, run.report]).toEqual(['reported', expect.stringContaining('did not reproduce')]);
  expect(prompt(run)).toContain('no change may guess at it');
  expect(prompt(played('add+ mul-', [EDIT], { failures: [MUL], ...ASKS }))).not.toContain('guess at it');
});

test('a turn is told what is left of the agent’s time', () => {
  const { state } = played('mul-', [{ tests: 'mul+', ms: 60_000 }], {}, { budget: { agentMs: 300_000 } });
  expect(turnPrompt(state, 2, 'build', { howToBlock: '', howToGiveMessage: '' }, { recent: [], rules: [] })).toContain(
    'may take 4m.',
  );
});

test('work that cannot be pushed is not announced as proven', () => {
  const { done, comment } = played('mul-', ['mul+'], { branch: undefined, foreign: true });
  expect([done, comment]).toEqual(['comment', expect.stringContaining('does not push to a fork, so nothing here')]);
  expect(comment).not.toMatch(/checks pass|proof/);
});

test('the agent’s code is quoted as it is, and a fence that it leaves open lets nothing through', () => {
  const comment = (summary) => {
    const { state } = played('mul-', ['mul+']);
    return describeChangeForReview(
      { ...state, agents: { ...state.agents, calls: [{ role: 'build', summary }] } },
      state.work.checkpoints[1],
      'Done.',
    );
  };
  expect(comment('```\nnpm i @types/node\n```')).toContain('> npm i @types/node\n');
  expect(comment('```\n@all')).toContain('> @\u2060all\n');
});

test.each([
  ['a quick check has passed, and the red one has not begun', undefined, 'own', { cla: 'success' }, []],
  ['the red one was skipped', undefined, 'own', { cla: 'success', test: 'skipped' }, []],
  ['a workflow has not finished', undefined, 'own', { test: 'success', Docs: null }, []],
  ['all have passed', undefined, 'own', { cla: 'success', test: 'success' }, ['green']],
  ['it stays green', 'green', 'own', { test: 'success' }, []],
  ['a check registers late', 'green', 'own', { test: 'success', e2e: null }, ['pending']],
  ['a late check fails', 'green', 'own', { test: 'success', e2e: 'failure' }, ['red', 'needs-human']],
  ['the head lags the push', undefined, 'before', {}, []],
  ['another commit comes first', undefined, 'other', {}, ['overtaken']],
  ['another commit comes after green', 'green', 'other', {}, []],
  ['its commit is the head again', 'overtaken', 'own', { test: 'failure' }, ['red', 'needs-human']],
  ['a person has sent it on after red', 'red', 'own', { test: 'failure' }, []],
])('after the push, %s', (_, ci, head, results, expected) => {
  const pushed = played('mul-', ['mul+'], { failures: [MUL] }).state;
  const state = { ...pushed, delivery: { ...pushed.delivery, ci } };
  const pull = findFollowedPull(state);
  const statuses = Object.entries(results).map(([name, result]) => ({ name, result: toCiResult(result) }));
  const events = eventsForPullStatus(
    state,
    pull,
    { state: 'open', head: head === 'own' ? pull.commit : head, statuses },
    0,
  );
  expect(events.map((event) => event.state ?? event.ending.outcome)).toEqual(expected);
});

test.each([
  ['ends unmet', [], {}, /could not finish this, and has pushed nothing/],
  ['is blocked, without saying on what', [{ blocked: 'The password?' }], {}, /\*\* It waits for a decision\.\n/],
  ['is met', ['mul+'], {}, /^$/],
  ['ends unmet at assist', [], { level: 'assist' }, /^$/],
  ['ends unmet, and may not comment', [], { permits: [{ kind: 'push', max: 1 }] }, /^$/],
])('the comment on GitHub when a run %s', (_, moves, order, word) => {
  const run = played('mul-', moves, order);
  expect(pendingComment(run.state) ?? '').toMatch(word);
  expect(pendingComment(run.go({ type: 'told', endedAt: run.state.time.endedAt }).state)).toBeUndefined();
});

const PUSH = { run: 'r1', revision: 'aaaaaaa+said-1', pushed: 'bbbbbbb', level: 'auto', status: 'accepted', at: 0 };
const standing = (item, attempt) => {
  const found = decideItemStatus(item, [attempt], 'auto', 1, 0);
  return found.skip ?? found;
};

test.each([
  ['is green', 'bbbbbbb+said-1', {}, {}, /^handled/],
  ['is green, with a new comment', 'bbbbbbb+said-2', {}, {}, /^new/],
  ['is red before pawl has looked', 'bbbbbbb+said-2', { red: true }, {}, /needs a person/],
  ['is red, with a new comment', 'bbbbbbb+said-2', { red: true }, { status: 'waiting' }, /approves or resumes run r1/],
  [
    'is red, and the base has moved',
    'bbbbbbb+said-1+rebase',
    { red: true, rebase: true },
    { status: 'waiting' },
    /needs a person/,
  ],
  ['is being re-run after red', 'bbbbbbb+said-2', { pending: true }, { status: 'waiting' }, /needs a person/],
  ['is red, and was rejected', 'bbbbbbb+said-2', { red: true }, { status: 'rejected' }, /until one pushes to it\.$/],
  ['is red, and was approved', 'bbbbbbb+said-1+red', { red: true }, { released: true }, /^handled/],
  ['is red and approved, with a new comment', 'bbbbbbb+said-2', { red: true }, { released: true }, /^new/],
  ['is red under a person’s commit', 'ccccccc+said-1', { red: true }, { status: 'waiting' }, /^new/],
  ['needs its first rebase', 'bbbbbbb+said-1+rebase', { rebase: true }, {}, /^new/],
  [
    'is a rebase, and needs another',
    'bbbbbbb+rebase',
    { rebase: true },
    { revision: 'aaaaaaa+rebase' },
    /next is for a person/,
  ],
])('pawl’s commit %s', (_, revision, subject, attempt, expected) =>
  expect(standing({ revision, subject }, { ...PUSH, ...attempt })).toMatch(expected),
);

test.each([
  ['waiting', 'bbbbbbb', 1],
  ['capped', 'bbbbbbb', 1],
  ['waiting', undefined, 0],
  ['failed', undefined, 0],
  ['done', undefined, 1],
])('requests are heard by a run that is %s and pushed %s: %d', (status, pushed, heard) =>
  expect(handledRevisions('auto', [{ ...PUSH, status, pushed }])).toHaveLength(heard),
);

const CI = { workflow: 2, lastGreen: 7 };
const NIGHTLY = { workflow: 1, lastGreen: 5 };

test.each([
  ['rejected', 'a re-run fails', redStreakRevision([CI], true), 'handled'],
  ['done', 'a re-run fails', redStreakRevision([CI], true), 'new'],
  ['done', 'another workflow gets it', redStreakRevision([CI, NIGHTLY], false), 'handled'],
  ['rejected', 'it comes back after green', redStreakRevision([{ ...CI, lastGreen: 9 }], true), 'new'],
])('a failure whose run is %s, when %s', (status, _, revision, expected) => {
  const attempt = { ...PUSH, status, revision: redStreakRevision([CI], false) };
  expect(standing({ revision, subject: { workflows: { branch: 'main' } } }, attempt)).toBe(expected);
});

test('a wait for a rate limit does not count towards an outage, and neither wait outlasts its action', () => {
  const hour = 3_600_000;
  const limited = (state, at, isOutage = undefined) =>
    apply(state, { type: 'limited', until: at + 1000, message: '', isOutage, at, workedMs: 0 });
  const { state } = played('add+ mul-', [EDIT], { level: 'assist' });
  const [{ key }] = state.delivery.actionPlan.actions;
  const retryAt = (waiting, now) => retryTimeInOutage(waiting, key, { status: 'failed' }, now);
  const afterLimit = limited(state, 0);
  expect(retryAt(afterLimit, hour)).toBe(hour + 1000);
  const inOutage = limited(afterLimit, hour, true);
  expect([retryAt(inOutage, hour + 1000), retryAt(inOutage, 2 * hour)]).toEqual([hour + 3000, undefined]);
  const ended = apply(inOutage, { type: 'action-ended', key, effect: { status: 'done' }, at: hour, workedMs: 0 });
  expect(ended.agents.rateLimit).toBeUndefined();
});
