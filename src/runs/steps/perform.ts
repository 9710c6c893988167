import type { Step } from '../../core/events.ts';
import type { StepContext } from '../context.ts';
import { act } from './act.ts';
import { check } from './check.ts';
import { adopt, checkpoint, rewind } from './checkpoint.ts';
import { confirm } from './confirm.ts';
import { deliver } from './deliver.ts';
import { holdouts } from './holdouts.ts';
import { prepare } from './prepare.ts';
import { report } from './report.ts';
import { scan } from './scan.ts';
import { candidates, feature, judge, plan, recheck } from './team.ts';
import { tryNewTests } from './try-new-tests.ts';
import { turn } from './turn.ts';
import { verify } from './verify.ts';
import { wait } from './wait.ts';

type Performer<Kind> = (context: StepContext, step: Extract<Step, { kind: Kind }>) => Promise<void>;

const PERFORMERS: { [Kind in Step['kind']]: Performer<Kind> } = {
  ...{ prepare, check, confirm, turn, checkpoint, rewind, wait, holdouts, scan, verify, report, act, deliver },
  ...{ plan, feature, recheck, candidates, judge, adopt },
  'try-new-tests': tryNewTests,
  tune: async (step) => (await import('../experiments/propose.ts')).propose(step),
  trials: async (step) => (await import('../experiments/trials.ts')).trials(step),
};

/** Does a step's work and emits what came of it. A step whose signal fires may throw the signal's reason. */
export function perform(context: StepContext, step: Step): Promise<void> {
  return (PERFORMERS[step.kind] as Performer<Step['kind']>)(context, step);
}
