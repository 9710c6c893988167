// What a loop file is missing, most serious first. This is only advice: core/loops/safeguards.ts has what pawl refuses.
import { readsOutsideText } from '../../loops/safeguards.ts';
import { hasTrigger, type LoopFacts } from './facts.ts';
import type { CheckReport, LoopFileReport, LoopGap } from './report.ts';

export function loopFileReport(facts: LoopFacts, checks: readonly CheckReport[]): LoopFileReport {
  const { name, file } = facts;
  if ('error' in facts)
    return {
      name,
      file,
      lacks: [{ kind: 'invalid', what: facts.error, fix: `Fix ${file}, then: pawl loops ${name}` }],
    };
  const { loop } = facts;
  const add = (keys: string): string => `In ${file}, add: ${keys}`;
  const own = checks.filter(({ command, stage }) => stage === 'test' && facts.checks.includes(command));
  const good = checks.find(({ stage, verdict }) => stage === 'test' && verdict === 'notices')?.command ?? 'COMMAND';
  const acts = loop.level !== 'report';
  const gaps: LoopGap[] = [];
  const gap = (kind: LoopGap['kind'], what: string, fix: string): void => {
    gaps.push({ kind, what, fix });
  };

  if (facts.halt) gap('halted', facts.halt, `pawl loops ${name}`);
  if (loop.edits && facts.checks.length === 0) {
    gap('checks', 'No checks prove its changes.', add(`checks: [${JSON.stringify(good)}]`));
  }
  if (loop.edits && own.length > 0 && own.every(({ verdict }) => verdict === 'blind')) {
    gap(
      'blind-checks',
      'Its checks noticed no wrong result.',
      `Give the tests assertions, or name other checks in ${file}`,
    );
  }
  if (readsOutsideText(loop) && !facts.sandbox) {
    gap('sandbox', 'No sandbox, though outside people write what it reads.', add('sandbox: true'));
  }
  if (loop.edits && !facts.verifier) gap('verifier', 'No verifier reviews its changes.', add('verifier: codex'));
  if (!hasTrigger(loop)) gap('trigger', 'No trigger: it fires only by hand.', add('on: { every: 1h }'));
  else if (facts.fired === 'never') gap('never-fired', 'It has never fired.', `pawl fire ${name}`);
  if (!facts.ownDaily) gap('daily', 'No daily budget of its own.', add('daily: { tokens: 500k }'));
  if (loop.edits && !facts.scoped) gap('scope', 'No scope: it may change any path.', add('allow: ["src/**"]'));
  if (loop.edits && acts && !loop.branches?.length) {
    gap('branches', 'It may work on any branch.', add('branches: [main]'));
  }
  if (acts && !loop.permits.some(({ kind }) => kind === 'notify')) {
    const fix = `In ${file}, add to actions: { notify: { urlEnv: PAWL_NOTIFY_URL } }`;
    gap('notify', 'No notice channel: nobody hears when it needs a person.', fix);
  }
  return { name, file, level: loop.level, lacks: gaps };
}
