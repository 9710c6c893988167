import type { Step } from '../../core/journal/steps.ts';
import type { StepContext } from '../context.ts';
import { act } from './act.ts';
import { check } from './check.ts';
import { adopt, bringWork, checkpoint, rewind, takeWork } from './checkpoint.ts';
import { confirm } from './confirm.ts';
import { awaitWork, deliver } from './deliver.ts';
import { diagnose } from './diagnose/index.ts';
import { prepare } from './prepare.ts';
import { holdouts } from './proof/holdouts.ts';
import { tryNewTests } from './proof/new-tests.ts';
import { runOldTests } from './proof/old-tests.ts';
import { plantFaults } from './proof/plant-faults.ts';
import { readChange } from './proof/read-change.ts';
import { repeatFixed } from './proof/repeat-fixed.ts';
import { scan } from './proof/secrets.ts';
import { undoAids } from './proof/undo-aids.ts';
import { verify } from './proof/verify.ts';
import { rebaseForAction } from './rebase.ts';
import { report } from './report.ts';
import { candidates, feature, pickWinner, plan, recheck } from './subruns.ts';
import { turn } from './turn.ts';
import { wait } from './wait.ts';

type StepHandler<Kind> = (context: StepContext, step: Extract<Step, { kind: Kind }>) => Promise<void>;

const HANDLERS: { [Kind in Step['kind']]: StepHandler<Kind> } = {
  prepare,
  check,
  diagnose,
  confirm,
  turn,
  checkpoint,
  rewind,
  wait,
  sample: async (context, step) => (await import('./proof/sample.ts')).sample(context, step),
  holdouts,
  scan,
  verify,
  report,
  act,
  deliver,
  plan,
  feature,
  recheck,
  candidates,
  judge: pickWinner,
  adopt,
  rebase: rebaseForAction,
  'bring-work': bringWork,
  'take-work': takeWork,
  'await-work': awaitWork,
  combine: async (context) => (await import('./landing/combine.ts')).combine(context),
  'try-combination': async (context, step) =>
    (await import('./landing/try-combination.ts')).tryCombination(context, step),
  'move-branch': async (context) => (await import('./landing/move-branch.ts')).moveBranch(context),
  'send-back': async (context, step) => (await import('./landing/send-back.ts')).sendBack(context, step),
  'read-change': readChange,
  'run-old-tests': runOldTests,
  'undo-aids': undoAids,
  'try-new-tests': tryNewTests,
  'repeat-fixed': repeatFixed,
  'plant-faults': plantFaults,
  tune: async (step) => (await import('./experiment/propose.ts')).propose(step),
  trials: async (step) => (await import('./experiment/trials.ts')).trials(step),
};

/** Does a step's work and emits its results. A step whose signal fires may throw the signal's reason. */
export function perform(context: StepContext, step: Step): Promise<void> {
  return (HANDLERS[step.kind] as StepHandler<Step['kind']>)(context, step);
}
