import { formatList, stripControlCharacters } from '../../../core/shared/text.ts';
import { count } from '../../../core/shared/units.ts';
import { withHost } from '../../../runs/host.ts';
import { applyRun, diffRun } from '../../../runs/queries/diff.ts';
import { parseCountFlag } from '../../count-flag.ts';
import type { CommandOptions } from '../../flags.ts';
import { printOutput } from '../../output.ts';
import { plainAll, table } from '../../view/layout.ts';
import { colouredPatchLines } from '../../view/phrases.ts';

export async function diff(id: string, options: CommandOptions): Promise<void> {
  const exact = !process.stdout.isTTY && !options.json && !options.stat;
  const { patch, ...facts } = await withHost(process.env, (host) =>
    diffRun(host, id, { turn: parseCountFlag('--turn', options.turn), only: Boolean(options.only), binary: exact }),
  );
  if (facts.more) process.stderr.write(`${facts.more}\n`);
  // A pipe gets the exact bytes, for `git apply`. A terminal must not get control characters that an agent wrote.
  if (exact) {
    process.stdout.write(patch);
    return;
  }
  printOutput(options, { ...facts, patch: patch.toString() }, (style) => {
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

export async function apply(id: string, options: CommandOptions): Promise<void> {
  const applied = await withHost(process.env, (host) => applyRun(host, id, parseCountFlag('--turn', options.turn)));
  if (applied.more) process.stderr.write(`${applied.more}\n`);
  printOutput(options, applied, (style) => {
    if (applied.files.length === 0)
      return ['Nothing to apply: the checkout has this change already, or there is none.'];
    return [
      `Applied ${count(applied.files.length, 'file')} to ${stripControlCharacters(applied.checkout)}: ${formatList(plainAll(applied.files), 10)}.`,
      ...(applied.met ? [] : [style.yellow('This work did not meet its goal.')]),
      `Nothing is staged. To review it: ${style.cyan('git status')}`,
    ];
  });
}
