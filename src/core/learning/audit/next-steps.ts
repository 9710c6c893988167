// The steps that an audit recommends. Reliable checks come first, because everything else depends on them.
import { formatList, shellQuote } from '../../shared/text.ts';
import { type AuditFacts, hasTrigger, validLoops } from './facts.ts';
import { describeDetection } from './ratings.ts';
import type { Audit, LoopGap, NextStep } from './report.ts';

type RatedAudit = Omit<Audit, 'next'>;
type Steps = (NextStep | false | undefined)[];

const MAX_STEPS = 3;
const SERIOUS_GAPS: readonly LoopGap['kind'][] = ['invalid', 'checks', 'sandbox', 'verifier'];
const MINOR_GAPS: readonly LoopGap['kind'][] = [
  'halted',
  'trigger',
  'daily',
  'scope',
  'branches',
  'notify',
  'blind-checks',
];

export function nextSteps(facts: AuditFacts, audit: RatedAudit): NextStep[] {
  const { loops, stages } = audit;
  const ordered: Steps = [
    facts.obstacle,
    ...testSteps(facts, audit),
    ...gapSteps(audit, SERIOUS_GAPS),
    loops.agent.status !== 'yes' && agentStep(facts, audit),
    stages.static.status !== 'yes' && !facts.obstacle && staticStep(facts, audit),
    ...sandboxSteps(audit),
    !facts.verifier &&
      Boolean(facts.agent ?? facts.met) && {
        why: 'No verifier reviews changes.',
        do: 'In .pawl/config.yaml, add: verifier: codex',
      },
    loops.eventDriven.status !== 'yes' && eventStep(facts),
    ...gapSteps(audit, MINOR_GAPS),
    stages.live.status !== 'yes' && liveStep(audit),
    loops.selfImproving.status !== 'yes' && learningStep(facts, audit),
    audit.tests.verdict === 'notices' && missedStep(audit, 'A planted fault went unnoticed.'),
  ];
  const steps = ordered.filter((step): step is NextStep => Boolean(step));
  return steps.filter((step, at) => steps.findIndex((other) => other.do === step.do) === at).slice(0, MAX_STEPS);
}

function testSteps(facts: AuditFacts, audit: RatedAudit): Steps {
  const checks = audit.checks.filter(({ stage }) => stage === 'test');
  if (checks.length === 0)
    return [
      {
        why: 'There is no test command, so nothing can prove an agent’s work.',
        do: useUnused(facts, 'test') ?? 'Write a first test, then: pawl audit --check COMMAND',
      },
    ];
  const [broken, red, flaky] = ['broken', 'red', 'flaky'].map((health) =>
    checks.find((check) => check.health === health),
  );
  return [
    broken && {
      why: `${broken.name} cannot be run. ${broken.note}`,
      do: 'Fix that, or give pawl audit a --setup or a longer --check-timeout',
    },
    (audit.tests.verdict === 'blind' || audit.tests.verdict === 'weak') &&
      missedStep(audit, `${describeDetection(audit.tests)}, so an agent’s wrong change could pass.`),
    red && {
      why: `${red.name} fails on the current code: ${formatList(red.failing, 3) || red.note}`,
      do: `pawl goal "Make the tests pass" --check ${shellQuote(red.command)}`,
    },
    flaky && {
      why: `${flaky.name} gives different results on the same code.`,
      do: `Make ${formatList(flaky.flaky, 3) || 'it'} reliable, then: pawl audit`,
    },
  ];
}

function missedStep({ faults }: RatedAudit, why: string): NextStep | undefined {
  const missed = faults.find(({ kind, reaction }) => kind === 'logic' && reaction === 'missed');
  return (
    missed && { why, do: `Add an assertion that fails when ${missed.file}:${missed.line} becomes: ${missed.after}` }
  );
}

function useUnused({ unused, checksFrom }: AuditFacts, stage: string): string | undefined {
  const { run } = unused.find((check) => check.stage === stage) ?? {};
  if (!run) return undefined;
  if (checksFrom === 'flags') return `Audit it too, with: --check ${shellQuote(run)}`;
  return `In .pawl/config.yaml, add to checks: { run: ${JSON.stringify(run)}, stage: ${stage} }`;
}

/** A step for the first gap of each kind only, so that one mistake in many files does not fill the list. */
function gapSteps({ loopFiles }: RatedAudit, kinds: readonly LoopGap['kind'][]): Steps {
  const gaps = loopFiles.flatMap(({ name, lacks }) => lacks.map((gap) => ({ name, ...gap })));
  return kinds.map((kind) => {
    const gap = gaps.find((each) => each.kind === kind);
    return (
      gap && {
        why: kind === 'invalid' ? `The loop ${gap.name} cannot run.` : `${gap.name}: ${gap.what}`,
        do: gap.fix,
      }
    );
  });
}

function agentStep({ agent }: AuditFacts, { checks }: RatedAudit): NextStep {
  if (!agent) return { why: 'No agent is installed.', do: 'Install one, as this says: pawl doctor' };
  const command = checks.find(({ stage }) => stage === 'test')?.command ?? 'COMMAND';
  return { why: 'No goal has been met here yet.', do: `pawl goal "A SMALL TASK" --check ${shellQuote(command)}` };
}

function staticStep(facts: AuditFacts, { checks, stages }: RatedAudit): NextStep {
  const check = checks.find(({ stage }) => stage === 'static');
  const add = 'In .pawl/config.yaml, add a linter or type check to checks: { run: COMMAND, stage: static }';
  const { why } = stages.static;
  if (!check) return { why, do: useUnused(facts, 'static') ?? add };
  if (check.health === 'green') return { why, do: `Make ${check.name} read the sources and fail on errors` };
  return { why, do: `Make this pass: ${check.command}` };
}

function sandboxSteps({ checks }: RatedAudit): Steps {
  return checks.map(({ name, sandbox }) => {
    if (sandbox?.status === 'unavailable')
      return { why: 'No sandbox works here.', do: 'Set one up, as this says: pawl doctor' };
    const open = 'In .pawl/config.yaml, name what it needs under sandbox: { write, read, env }';
    return sandbox?.status === 'fails' && { why: `${name} fails in the sandbox. ${sandbox.note}`, do: open };
  });
}

function eventStep({ loops }: AuditFacts): NextStep | undefined {
  if (loops.length === 0) return { why: 'No loop finds work by itself.', do: 'pawl init daily-triage' };
  const waiting = validLoops(loops).find(({ loop, halt }) => hasTrigger(loop) && !halt);
  return waiting && { why: `Nothing has set off the trigger of ${waiting.name}.`, do: 'pawl serve' };
}

function liveStep({ checks, stages }: RatedAudit): NextStep {
  const check = checks.find(({ stage }) => stage === 'live');
  const { why, status } = stages.live;
  if (!check) return { why, do: status === 'no' ? 'pawl init deploy-verifier --url ADDRESS' : 'pawl serve' };
  return { why, do: check.health === 'not-run' ? 'pawl audit --live' : `Make this pass: ${check.name}` };
}

function learningStep({ loops, runs }: AuditFacts, audit: RatedAudit): NextStep {
  const tuner = validLoops(loops).find(({ loop }) => loop.tune);
  const { why } = audit.loops.selfImproving;
  if (tuner) return { why, do: `pawl ${tuner.halt ? 'loops' : 'fire'} ${tuner.name}` };
  return { why, do: runs > 0 ? 'pawl lessons' : 'pawl init weekly-tuning' };
}
