import { type Item, readItems } from '../../core/loops/item.ts';
import type { SourceOf } from '../../core/loops/source.ts';
import { createMask, secretValues } from '../../core/security/redact.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import { stripControlCharacters } from '../../core/shared/text.ts';
import { formatBytes, formatDuration } from '../../core/shared/units.ts';
import { captureOutput } from '../../process/capture.ts';
import { newMark } from '../../process/cleanup/mark.ts';
import { openScope } from '../../process/scope.ts';
import type { SourceContext } from './types.ts';

const MAX_OUTPUT_BYTES = 20_000_000;

/** Runs the user's own program, in their checkout and with their whole environment. */
export async function listCommandItems(
  { project, loop: { name: loop }, omissions }: SourceContext,
  { run, timeoutMs }: SourceOf<'command'>,
): Promise<Item[]> {
  const { env, place, observer, idleScopes } = project;
  const mask = (text: string): string => stripControlCharacters(createMask(secretValues(env))(text));
  const scope = idleScopes.pop() ?? openScope(newMark());
  const launch = { command: run, cwd: place.checkout, env: { ...env, PAWL_LOOP: loop }, signal: observer.signal };
  const { code, stdout, stderr, overflowed } = await captureOutput(scope, launch, {
    timeoutMs,
    bytes: MAX_OUTPUT_BYTES,
    strict: true,
  }).finally(() => idleScopes.push(scope));
  const failed = (why: string): OutsideError =>
    new OutsideError(mask(`The source of ${loop} failed: ${why}.\n${stderr}`).trim());
  if (overflowed) throw failed(`it printed more than ${formatBytes(MAX_OUTPUT_BYTES)}, which is the limit`);
  if (code === null) throw failed(`it was killed, or did not finish in ${formatDuration(timeoutMs)}`);
  if (code !== 0) throw failed(`\`${run}\` exited with ${code}`);
  const read = readItems(stdout);
  if ('error' in read) throw failed(read.error);
  for (const { item, reason } of read.bad)
    omissions.push({ item: mask(item), reason: `In the source’s output, ${reason}.` });
  return read.items;
}
