// What a loop file is missing, most serious first. This is only advice: core/loops/safeguards.ts has what pawl refuses.
import { isOutside } from '../../loops/source.ts';
import { hasTrigger, type LoopFacts } from './facts.ts';
import type { CheckReport, Lack, LoopFileReport } from './report.ts';

export function loopFileReport(facts: LoopFacts, checks: readonly CheckReport[]): LoopFileReport {
  const { name, file } = facts;
  if ('fault' in facts)
    return {
      name,
      file,
      lacks: [{ kind: 'invalid', what: facts.fault, fix: `Mend ${file}, then: pawl loops ${name}` }],
    };
  const { loop } = facts;
  const add = (keys: string): string => `In ${file}, add: ${keys}`;
  const own = checks.filter(({ command, stage }) => stage === 'test' && facts.checks.includes(command));
  const outside = loop.source ? loop.source.some(isOutside) : Boolean(loop.on.github ?? loop.on.handOff);
  const good = checks.find(({ stage, verdict }) => stage === 'test' && verdict === 'notices')?.command ?? 'COMMAND';
  const acts = loop.level !== 'report';
  const all: [applies: unknown, kind: Lack['kind'], what: string, fix: string][] = [
    [facts.halt, 'halted', facts.halt ?? '', `pawl loops ${name}`],
    [
      loop.edits && facts.checks.length === 0,
      'checks',
      'No checks prove its changes.',
      add(`checks: [${JSON.stringify(good)}]`),
    ],
    [
      loop.edits && own.length > 0 && own.every(({ verdict }) => verdict === 'blind'),
      'blind-checks',
      'Its checks noticed no wrong result.',
      `Give the tests assertions, or name other checks in ${file}`,
    ],
    [
      outside && !facts.sandbox,
      'sandbox',
      'No sandbox, though outside people write what it reads.',
      add('sandbox: true'),
    ],
    [loop.edits && !facts.verifier, 'verifier', 'No verifier reviews its changes.', add('verifier: codex')],
    [!hasTrigger(loop), 'trigger', 'No trigger: it fires only by hand.', add('on: { every: 1h }')],
    [hasTrigger(loop) && facts.fired === 'never', 'never-fired', 'It has never fired.', `pawl fire ${name}`],
    [!facts.ownDaily, 'daily', 'No daily budget of its own.', add('daily: { tokens: 500k }')],
    [loop.edits && !facts.scoped, 'scope', 'No scope: it may change any path.', add('allow: ["src/**"]')],
    [loop.edits && acts && !loop.branches?.length, 'branches', 'It may work on any branch.', add('branches: [main]')],
    [
      acts && !loop.permits.some(({ kind }) => kind === 'notify'),
      'notify',
      'No notice channel: nobody hears when it needs a person.',
      `In ${file}, add to actions: { notify: { urlEnv: PAWL_NOTIFY_URL } }`,
    ],
  ];
  const lacks = all.filter(([applies]) => applies).map(([, kind, what, fix]) => ({ kind, what, fix }));
  return { name, file, level: loop.level, lacks };
}
