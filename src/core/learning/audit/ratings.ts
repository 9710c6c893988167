// Rates a repository on the three stages of checks and the four kinds of loop.

import { formatList } from '../../shared/text.ts';
import { count } from '../../shared/units.ts';
import { type AuditFacts, hasTrigger, validLoops } from './facts.ts';
import type { Audit, CheckReport, FaultCounts, Rating } from './report.ts';

const yes = (why: string): Rating => ({ status: 'yes', why });
const partly = (why: string): Rating => ({ status: 'partly', why });
const no = (why: string): Rating => ({ status: 'no', why });
const namesOf = (items: readonly { name: string }[]): string => formatList(items.map(({ name }) => name));

export function rateStages(facts: AuditFacts, tests: FaultCounts): Audit['stages'] {
  const of = (stage: string): CheckReport[] => facts.checks.filter((check) => check.stage === stage);
  return { static: staticStage(of('static')), test: testStage(of('test'), tests), live: liveStage(of('live'), facts) };
}

function staticStage(checks: CheckReport[]): Rating {
  if (checks.length === 0) return no('There is no linter or type check.');
  const noticing = checks.filter(({ verdict }) => verdict === 'notices');
  const sound = noticing.filter(({ health }) => health === 'green');
  if (sound.length > 0) return yes(`${namesOf(sound)} noticed a syntax fault.`);
  if (noticing.length > 0) return partly(`${namesOf(noticing)} noticed a syntax fault, but also failed without one.`);
  if (checks.every(({ verdict }) => verdict === 'blind'))
    return no(`${namesOf(checks)} did not notice a syntax fault.`);
  return rateWithoutFaults(checks);
}

function rateWithoutFaults(checks: CheckReport[]): Rating {
  const green = checks.filter(({ health }) => health === 'green');
  if (green.length > 0) return partly(`No fault could be tried against ${namesOf(green)}.`);
  const ran = checks.some(({ ms }) => ms.length > 0);
  return no(`${namesOf(checks)} ${ran ? 'did not pass, and could not be judged' : 'could not be run'}.`);
}

export function describeDetection({ verdict, noticed, planted }: FaultCounts): string {
  const share = `The tests noticed ${noticed} of ${count(planted, 'planted fault')}`;
  return verdict === 'blind' && noticed > 0 ? `${share}, and only by crashing or hanging` : share;
}

function testStage(checks: CheckReport[], tests: FaultCounts): Rating {
  if (checks.length === 0) return no('There is no test command.');
  if (tests.verdict === 'unknown') return rateWithoutFaults(checks);
  const detection = describeDetection(tests);
  if (tests.verdict === 'blind') return no(`${detection}. They seem to assert nothing about this code.`);
  if (tests.verdict === 'weak') return partly(`${detection}.`);
  const noticing = checks.filter(({ noticed }) => noticed > 0);
  const notGreen = noticing.find(({ health }) => health !== 'green');
  if (notGreen) return partly(`${detection}, but ${notGreen.name} is ${notGreen.health}.`);
  const { sandbox } = noticing.find((check) => check.sandbox?.status !== 'works') ?? {};
  if (!sandbox) return yes(`${detection}, and pass in the sandbox.`);
  return partly(`${detection}, but ${sandbox.status === 'fails' ? 'fail in the sandbox' : 'no sandbox works here'}.`);
}

function liveStage(checks: CheckReport[], { loops }: AuditFacts): Rating {
  const passing = checks.filter(({ health }) => health === 'green');
  if (passing.length > 0) return yes(`${namesOf(passing)} passed. No fault is planted in a real environment.`);
  const watching = validLoops(loops).filter(({ loop }) => loop.source?.some(({ kind }) => kind === 'http'));
  const active = watching.filter(({ fired, halt }) => fired !== 'never' && !halt);
  if (active.length > 0) return yes(`Endpoints are checked by ${namesOf(active)}.`);
  const failing = checks.filter(({ health }) => health !== 'not-run');
  if (failing.length > 0) return partly(`${namesOf(failing)} did not pass.`);
  if (checks.length + watching.length > 0)
    return partly(`Set up, but not tried: ${namesOf([...checks, ...watching])}.`);
  return no('Nothing checks a running system.');
}

export function rateLoops(facts: AuditFacts, tests: FaultCounts): Audit['loops'] {
  return {
    agent: agentLoop(facts),
    verification: verificationLoop(facts, tests),
    eventDriven: eventLoop(facts),
    selfImproving: learningLoop(facts),
  };
}

function agentLoop({ agent, runs, met }: AuditFacts): Rating {
  if (met > 0) return yes(`${met} of ${count(runs, 'run')} here met ${met === 1 ? 'its goal' : 'their goals'}.`);
  return agent
    ? partly(`${agent} is there, but has met no goal here.`)
    : no('No agent is installed, and no goal was met here.');
}

function verificationLoop({ verifier }: AuditFacts, { verdict }: FaultCounts): Rating {
  if (verdict === 'blind' || verdict === 'unknown') return no('No test was seen to notice a wrong result.');
  if (verdict === 'weak') return partly('The tests would let many faults through.');
  return verifier
    ? yes('The tests notice faults, and there is a verifier.')
    : partly('The tests notice faults, but there is no verifier.');
}

function eventLoop({ loops }: AuditFacts): Rating {
  const triggered = validLoops(loops).filter(({ loop }) => hasTrigger(loop));
  if (triggered.length === 0) return no('No valid loop has a trigger.');
  const going = triggered.filter(({ halt }) => !halt);
  if (going.length === 0) return partly(`Paused or expired: ${namesOf(triggered)}.`);
  const fired = going.filter(({ fired }) => fired === 'by-trigger');
  return fired.length > 0
    ? yes(`A trigger has fired ${namesOf(fired)}.`)
    : partly(`No trigger is known to have fired ${namesOf(going)}.`);
}

function learningLoop({ lessons, cases, loops }: AuditFacts): Rating {
  const tuners = validLoops(loops).filter(({ loop }) => loop.tune);
  const going = tuners.filter(({ fired, halt }) => fired !== 'never' && !halt);
  const signs = [
    ...(lessons > 0 ? [count(lessons, 'accepted lesson')] : []),
    ...going.map(({ name }) => `the tuning loop ${name}`),
  ];
  if (signs.length > 0) return yes(`It has ${formatList(signs)}.`);
  if (tuners.length > 0) return partly(`Paused, expired or never fired: ${namesOf(tuners)}.`);
  return cases > 0
    ? partly(`It has ${count(cases, 'saved case')}, but no lesson and no tuning loop.`)
    : no('Later runs learn nothing from earlier ones.');
}
