// `pawl check --fix`: an ordinary run that starts from a failed change. So the change's own failing tests are frozen, and the
// run's work is only the fix.

import { weakensChecks } from '../../core/journal/checkpoint.ts';
import { bestOf, headOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { withFixedTarget } from '../../core/metrics/rule.ts';
import { describeSecrets, isHeldBack } from '../../core/proof/held-back.ts';
import { whyNotProven } from '../../core/run/kinds/outside.ts';
import { changesBetween } from '../../workspace/git/objects.ts';
import type { Watcher } from '../host.ts';
import { launch } from '../lifecycle/start.ts';
import type { CheckCase, Checked } from './check.ts';
import { checkChange, prepareOnChange } from './check.ts';
import { keysForOneChange } from './keys.ts';

/** Throws for a request with which no fix could start, so that nobody waits for the check first. */
export async function requireFixable(found: CheckCase, watcher: Watcher): Promise<void> {
  await prepareOnChange(found, keysForOneChange(found.layers.keys), found.change.base, watcher);
}

/** Why no agent is asked to fix the change that `check` has failed. */
export function whyNoFix(check: RunState): string | undefined {
  const head = headOf(check);
  if (isHeldBack(check, head)) return `${describeSecrets(check, head)} Take that out first.`;
  // A fix starts from the change, so it would be judged by the weakened test. And pawl undoes nothing of the user's.
  if (weakensChecks(head.judgement)) return 'Put the weakened tests or settings back first. Then they can judge a fix.';
  return head.judgement?.refusal ? 'Only you can say which part of the change is to go.' : undefined;
}

export async function fixChange(found: CheckCase, check: RunState, watcher: Watcher): Promise<RunState> {
  const { host, layers, change } = found;
  const { name } = change;
  const { commit, tree, judgement } = headOf(check);
  const { base } = check.spec.origin;
  const paragraphs = [
    layers.keys.text ?? `Fix ${name}`,
    `This is a change that did not pass pawl’s proof. ${whyNotProven(check)} Fix that, and keep what the change is meant to do.`,
  ];
  const keys = { ...keysForOneChange(layers.keys), text: paragraphs.join('\n\n') };
  const ready = await prepareOnChange(found, keys, { commit, tree }, watcher);
  const differences = await changesBetween(ready.repository, tree, base);
  const undoing = differences.map(({ path, entry, entryBefore }) => ({ path, entry, entryBefore }));
  const origin = { ...ready.origin, fixes: { name, base, undoing } };
  // A relative target is about the change's base, and this run starts from the change.
  const metrics = ready.goal.metrics.map((metric, at) => withFixedTarget(metric, judgement?.metrics?.[at]));
  return launch(host, { ...ready, goal: { ...ready.goal, metrics }, origin }, watcher);
}

/** The fix was proven against the change. The two together must still pass against the change's own base. */
export function checkFixed(found: CheckCase, fix: RunState, watcher: Watcher): Promise<Checked> {
  const { commit, tree } = bestOf(fix);
  const name = `${found.change.name}, with the fix of run ${fix.id}`;
  return checkChange({ ...found, change: { ...found.change, name, work: { commit, tree }, pack: undefined } }, watcher);
}
