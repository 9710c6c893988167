// `pawl check --fix`: an ordinary run that starts from a failed change. So the change's own failing tests are frozen, and the
// run's work is only the fix.

import type { Snapshot } from '../../core/journal/checkpoint.ts';
import { weakensChecks } from '../../core/journal/checkpoint.ts';
import { bestOf, headOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { truncateMiddle } from '../../core/loops/item.ts';
import { describeSecrets, isHeldBack } from '../../core/proof/held-back.ts';
import { whyNotProven } from '../../core/run/kinds/outside.ts';
import { codeBlock } from '../../core/shared/markdown.ts';
import { formatList } from '../../core/shared/text.ts';
import { changesBetween, commitTree, editTree, readablePatch } from '../../workspace/git/objects.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import type { Watcher } from '../host.ts';
import { launch } from '../lifecycle/start.ts';
import type { CheckCase, Checked } from './check.ts';
import { checkChange, prepareOnChange } from './check.ts';
import { keysForOneChange } from './keys.ts';

const PATCH_CHARACTERS = 20_000;

/** Throws for a request with which no fix could start, so that nobody waits for the check first. */
export async function requireFixable(found: CheckCase, watcher: Watcher): Promise<void> {
  await prepareOnChange(found, keysForOneChange(found.layers.keys), found.change.base, watcher);
}

/** Why no agent is asked to fix the change that `check` has failed. */
export function whyNoFix(check: RunState): string | undefined {
  const head = headOf(check);
  if (isHeldBack(check, head)) return `${describeSecrets(check, head)} Take that out first.`;
  const isAboutExtent = head.judgement?.refusal && !weakensChecks(head.judgement);
  return isAboutExtent ? 'Only you can say which part of the change is to go.' : undefined;
}

export async function fixChange(found: CheckCase, check: RunState, watcher: Watcher): Promise<RunState> {
  const { host, repository, layers, change } = found;
  const { name } = change;
  const work = headOf(check);
  const { base, putBack } = await withoutWeakening(repository, check);
  const patch = await readablePatch(repository, base.tree, work.tree);
  const paragraphs = [
    layers.keys.text ?? `Fix ${name}`,
    `This is a change that did not pass pawl’s proof. ${whyNotProven(check)} Fix that, and keep what the change is meant to do.`,
    patch &&
      'pawl has undone these edits of the change. Add back any new test among them, and nothing that weakens a test.',
    patch && codeBlock(truncateMiddle(patch, PATCH_CHARACTERS), 'diff'),
  ];
  const keys = { ...keysForOneChange(layers.keys), text: paragraphs.filter(Boolean).join('\n\n') };
  const ready = await prepareOnChange(found, keys, base, watcher);
  const origin = { ...ready.origin, fixes: { name, base: check.spec.origin.base, work: work.commit } };
  const warnings =
    putBack.length > 0
      ? [`The fix puts ${formatList(putBack, 10)} back as on the base, so it drops all of your edits there.`]
      : [];
  return launch(host, { ...ready, origin, warnings: [...warnings, ...ready.warnings] }, watcher);
}

/** The change with the files that it was refused for as on its base. No test or fixture that it added is taken out. */
async function withoutWeakening(
  repository: Repository,
  check: RunState,
): Promise<{ base: Snapshot; putBack: string[] }> {
  const head = headOf(check);
  const refused = head.judgement?.refusal?.paths;
  const edits = weakensChecks(head.judgement)
    ? head.protectedEdits.filter(({ path }) => refused?.includes(path) ?? true)
    : [];
  const putBack = edits
    .filter(({ status, kind }) => status !== 'added' || kind === 'config' || kind === 'judge')
    .map(({ path }) => path);
  if (putBack.length === 0 || !head.restored) return { base: { commit: head.commit, tree: head.tree }, putBack: [] };
  const undos = (await changesBetween(repository, head.tree, head.restored.tree)).filter(({ path }) =>
    putBack.includes(path),
  );
  const tree = await editTree(repository, head.tree, undos);
  return {
    base: { tree, commit: await commitTree(repository, tree, head.commit, 'Put back weakened tests') },
    putBack,
  };
}

/** The fix was proven against the change. The two together must still pass against the change's own base. */
export function checkFixed(found: CheckCase, fix: RunState, watcher: Watcher): Promise<Checked> {
  const { commit, tree } = bestOf(fix);
  const name = `${found.change.name}, with the fix of run ${fix.id}`;
  return checkChange({ ...found, change: { ...found.change, name, work: { commit, tree }, pack: undefined } }, watcher);
}
