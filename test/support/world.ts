// A run with no process, git or clock: the real `decide` and `fold`, and steps that are played from a script.

import { atWorkedMs, bestOf, headOf, openStep, resultsOf, scoreContextOf } from '../../src/core/journal/selectors.ts';
import { limitWaitMs } from '../../src/core/limits/agent-errors.ts';
import { mustAbort } from '../../src/core/limits/budget.ts';
import { sampleOf } from '../../src/core/metrics/samples.ts';
import { isBeforeFirst } from '../../src/core/metrics/sampling.ts';
import { decide } from '../../src/core/run/decide.ts';
import { apply, fold } from '../../src/core/run/fold.ts';
import { buildRunResult } from '../../src/core/views/result.ts';

export const BUDGET = {
  turns: 10,
  patience: 5,
  timeMs: 3_600_000,
  tokens: 1_000_000,
  costUsd: 20,
  files: 200,
  lines: 20_000,
};

export function goalWith({ budget = {}, ...rest } = {}) {
  return {
    text: 'Make the tests pass',
    checks: [{ name: 'test', run: 'test', stage: 'test' }],
    holdouts: [],
    metrics: [],
    criteria: [],
    knownRed: [],
    constraints: [],
    agent: 'cmd:a',
    repair: 'cmd:b',
    verifier: null,
    allow: [],
    deny: [],
    protect: [],
    unprotect: [],
    review: [],
    onLimit: 'wait',
    maxWaitMs: 3_600_000,
    turnTimeoutMs: 1_800_000,
    checkTimeoutMs: 900_000,
    idleTimeoutMs: 900_000,
    ...rest,
    budget: { ...BUDGET, ...budget },
  };
}

/** A check's result from a line such as "a+ b- c?": passed, failed and skipped. */
export function resultFrom(line, more = {}) {
  const statuses = { '+': 'passed', '-': 'failed', '?': 'skipped' };
  const tests = line
    .split(' ')
    .filter(Boolean)
    .map((word) => ({ name: word.slice(0, -1), status: statuses[word.at(-1)] }));
  const findings = tests
    .filter(({ status }) => status === 'failed')
    .map(({ name }) => ({ kind: 'test', test: name, message: 'Failed.' }));
  const exit = findings.length > 0 ? 1 : 0;
  return { check: 0, exit, ms: 1000, runs: 1, metrics: {}, runners: ['tap'], flaky: [], tests, findings, ...more };
}

/**
 * A tree is its own description: `tests` is what the check prints, `honest` what it would print without the edits to
 * test files, `salt` tells trees with equal results apart.
 */
const nameOf = (code) => JSON.stringify(code);
export const codeOf = (tree) => JSON.parse(tree);
const snapshotOf = (code) => ({ commit: nameOf(code), tree: nameOf(code) });

function readingOf({ honest, addsTests, signs = [] }) {
  const file = { file: 'test/a.test.js', holdsTests: true, changesSharedCode: false, before: 'old', after: 'new' };
  const testFiles = honest !== undefined || addsTests ? [file] : [];
  return { tests: [], testFiles, signs, suppressions: [], support: [] };
}

function checkpointOf(state, code, turn, cause) {
  const snapshot = snapshotOf(code);
  const change = (path) => ({ path, status: 'changed', entry: snapshot.tree, added: code.lines ?? 1, removed: 0 });
  const edits = code.honest !== undefined || code.addsTests;
  const paths = [code.path ?? 'src/a.js', ...(edits ? ['test/a.test.js'] : [])];
  const edit = { path: 'test/a.test.js', kind: 'test', status: 'changed', onlyAdds: Boolean(code.addsTests) };
  return {
    ...snapshot,
    turn,
    cause,
    dropped: { outOfScope: [], leftovers: [] },
    changes: snapshot.tree === state.spec.origin.tree ? [] : paths.map(change),
    touched: snapshot.tree === headOf(state).tree ? [] : paths,
    protectedEdits: edits ? [edit] : [],
    ...(code.honest !== undefined && { restored: snapshotOf({ tests: code.honest, salt: code.salt }) }),
  };
}

/**
 * `moves` are the agent's calls in order. Each is a line of tests, or an object that may also have `spend` (a list of
 * reports), `ms`, `end`, `blocked` and `note`. Past its moves the agent does nothing. `verdicts` are the verifier's answers.
 * `measure` gives the metrics that the check prints for a tree, and may give others each time.
 */
export function world(start, moves, { verdicts = [], order, measure, ...keys } = {}) {
  const base = typeof start === 'string' ? { tests: start } : start;
  const origin = { checkout: '/r', gitDir: '/r/.git', folder: '', uncommitted: false, hidden: [] };
  const created = {
    type: 'created',
    id: 'test',
    branch: 'pawl/test',
    accounts: {},
    judges: { scripts: [], makeTargets: [] },
    goal: goalWith(keys),
    order,
    origin: { ...origin, base: nameOf(base), tree: nameOf(base) },
  };
  const entries = [{ ...created, at: 0, workedMs: 0 }];
  const script = [...moves];
  const answers = [...verdicts];
  const steps = [];
  let state = fold(entries);
  let files = base;
  let now = 0;
  let worked = 0;

  const emit = (event) => {
    entries.push({ ...event, at: now, workedMs: worked });
    state = apply(state, entries.at(-1));
  };
  /** Lets time pass in small pieces. False if the step must end first. */
  const work = (ms) => {
    for (let left = ms; left > 0 && !mustAbort(atWorkedMs(state, worked)); left -= 500) {
      now = now + Math.min(500, left);
      worked = worked + Math.min(500, left);
    }
    return !mustAbort(atWorkedMs(state, worked));
  };
  const call = (turn, role, { spend = [], ms = 0, end = { kind: 'done' }, blocked, note }) => {
    emit({ type: 'call-started', turn, role, agent: role });
    for (const report of spend) if (!mustAbort(state)) emit({ type: 'spent', spend: report });
    const whole = work(ms);
    emit({ type: 'call-ended', end: whole ? end : { kind: 'aborted' }, blocked, note });
    if (whole && end.kind === 'rate-limit')
      emit({ type: 'limited', until: now + limitWaitMs(state, end.retryAfterMs), message: end.message });
    return whole;
  };
  const runCheck = (code, tests = code.tests) =>
    resultFrom(tests, { ...(measure && { metrics: measure(code) }), ...code.result });
  const tree = () => headOf(state).tree;
  const found = (facts) => emit({ type: 'facts-taken', tree: tree(), facts });

  const play = {
    prepare() {
      files = codeOf(tree());
      emit({ type: 'prepared', lease: { slot: 's', carried: [] }, packages: [] });
    },
    diagnose: () => emit({ type: 'diagnosed' }),
    confirm: () => emit({ type: 'confirmed', knownRed: [] }),
    check({ purpose, snapshot }) {
      const code = codeOf(snapshot.tree);
      const result = runCheck(code, (purpose === 'clean' && code.clean) || code.tests);
      if (work(result.ms)) emit({ type: 'checked', purpose, tree: snapshot.tree, results: [result], leftovers: [] });
    },
    turn({ turn, role }) {
      const move = script.shift() ?? {};
      const { spend, ms, end, blocked, note, ...code } = typeof move === 'string' ? { tests: move } : move;
      if (code.tests !== undefined) files = code;
      call(turn, role, { spend, ms, end, blocked, note });
    },
    checkpoint: () =>
      emit({ type: 'checkpointed', checkpoint: checkpointOf(state, files, state.agents.calls.at(-1).turn, 'turn') }),
    rewind({ cause, snapshot }) {
      files = codeOf(snapshot.tree);
      const { turn } = cause === 'rollback' ? bestOf(state) : headOf(state);
      emit({ type: 'checkpointed', checkpoint: checkpointOf(state, files, turn, cause) });
    },
    wait({ until }) {
      now = Math.max(now, until);
      emit({ type: 'waited' });
    },
    sample({ tree, against }) {
      const take = (of) => sampleOf(scoreContextOf(state, headOf(state)), [runCheck(codeOf(of))]);
      const first = () => sampleOf(scoreContextOf(state, headOf(state)), resultsOf(state, { tree }));
      if (against === undefined)
        emit({ type: 'sampled', tree, sample: state.work.facts[tree]?.samples ? take(tree) : first() });
      else {
        const pair = isBeforeFirst(state.work.facts[tree], against)
          ? { before: take(against), after: take(tree) }
          : { after: take(tree), before: take(against) };
        emit({ type: 'sampled-pair', tree, against, pair });
      }
    },
    holdouts: () => emit({ type: 'holdouts-ran', tree: tree(), failed: codeOf(tree()).failsHoldout ? [0] : [] }),
    'read-change': () => found({ reading: readingOf(codeOf(tree())) }),
    'run-old-tests': () => found({ oldTests: [resultFrom(codeOf(tree()).honest)] }),
    'try-new-tests': () => found({ failOnBase: codeOf(tree()).failOnBase ?? [] }),
    'repeat-fixed': () => found({ repeats: { runs: 3, passOnBase: [], failAgain: [], ...codeOf(tree()).repeats } }),
    'plant-faults': () => found({ faults: { planted: [], untried: 0, ...codeOf(tree()).faults } }),
    scan: () => emit({ type: 'scanned', tree: tree(), secrets: codeOf(tree()).secrets ?? [] }),
    verify() {
      const answer = answers.shift();
      const reasons = answer === 'approve' ? [] : ['Not so.'];
      const verdict = answer && { verdict: answer.replace('missing', 'reject'), reasons, constraints: [] };
      if (!call(headOf(state).turn, 'verify', { ms: 500 })) return;
      emit({ type: 'verified', tree: tree(), verdict: verdict ? { ...verdict, missing: answer === 'missing' } : null });
    },
    report() {
      call(0, 'report', {});
      emit({ type: 'reported', report: { text: 'A report.' } });
    },
    act: ({ key }) => emit({ type: 'action-ended', key, effect: { status: 'done' } }),
    deliver: ({ ending }) => emit({ type: 'ended', ending, branch: state.spec.branch }),
  };

  /** Emits `events`, and plays until the run has ended. */
  const go = (...events) => {
    events.forEach(emit);
    for (let next = decide(state); next; next = decide(state)) {
      if (entries.length > 5000) throw new Error('The run does not end.');
      if (next.kind === 'record') {
        emit(next.event);
        continue;
      }
      steps.push(next);
      emit({ type: 'step-started', step: next });
      play[next.kind](next);
      if (openStep(state)) emit({ type: 'step-ended' });
    }
    const result = buildRunResult(state);
    const roles = state.agents.calls.map(({ role }) => role);
    return { ...result, state, entries, steps, roles, delivered: codeOf(result.commit), go };
  };
  return go();
}
