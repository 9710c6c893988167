import { count, listOf, plain } from '../../../core/shared/text.ts';
import { withHost } from '../../../runs/host.ts';
import { applyRun, diffRun } from '../../../runs/queries/diff.ts';
import type { Options } from '../../flags.ts';
import { countFlag } from '../../numbers.ts';
import { answer } from '../../output.ts';
import { plainAll, table } from '../../view/layout.ts';
import { colouredPatchLines } from '../../view/phrases.ts';

export async function diff(id: string, options: Options): Promise<void> {
  const exact = !process.stdout.isTTY && !options.json && !options.stat;
  const { patch, ...facts } = await withHost(process.env, (host) =>
    diffRun(host, id, { turn: countFlag('--turn', options.turn), only: Boolean(options.only), binary: exact }),
  );
  if (facts.more) process.stderr.write(`${facts.more}\n`);
  // A pipe gets the exact bytes, for `git apply`. A terminal must not get control characters that an agent wrote.
  if (exact) {
    process.stdout.write(patch);
    return;
  }
  answer(options, { ...facts, patch: patch.toString() }, (style) => {
    if (facts.files.length === 0) return ['No change.'];
    if (!options.stat) return colouredPatchLines(patch.toString(), style);
    return table(
      facts.files.map(({ path, added, removed }) => [
        ...plainAll([path]),
        style.green(`+${added}`),
        style.red(`-${removed}`),
      ]),
    );
  });
}

export async function apply(id: string, options: Options): Promise<void> {
  const applied = await withHost(process.env, (host) => applyRun(host, id, countFlag('--turn', options.turn)));
  if (applied.more) process.stderr.write(`${applied.more}\n`);
  answer(options, applied, (style) => {
    if (applied.files.length === 0)
      return ['Nothing to apply: the checkout has this change already, or there is none.'];
    return [
      `Applied ${count(applied.files.length, 'file')} to ${plain(applied.checkout)}: ${listOf(plainAll(applied.files), 10)}.`,
      ...(applied.met ? [] : [style.yellow('This work did not meet its goal.')]),
      `Nothing is staged. To review it: ${style.cyan('git status')}`,
    ];
  });
}
