import { EXIT_CODES } from '../../../core/journal/ending.ts';
import { InputError } from '../../../core/shared/errors.ts';
import { oneLine } from '../../../core/shared/text.ts';
import { parseDuration } from '../../../core/shared/units.ts';
import { auditRepository } from '../../../learning/audit/audit.ts';
import { parseCountFlag } from '../../count-flag.ts';
import { type CommandOptions, locateByFlag, readGoalFlags } from '../../flags.ts';
import { printJson, printOutput } from '../../output.ts';
import { listenForStop } from '../../signals.ts';
import { auditLines } from '../../view/audit.ts';

export async function audit({ maxTime, ...options }: CommandOptions): Promise<void> {
  const maxTimeMs = maxTime === undefined ? undefined : parseDuration(String(maxTime));
  if (maxTime !== undefined && !maxTimeMs)
    throw new InputError(`--max-time: expected a duration such as 10m, found "${oneLine(String(maxTime), 80)}".`);
  const { signal } = listenForStop();
  try {
    const found = await auditRepository({
      cwd: process.cwd(),
      env: process.env,
      given: readGoalFlags(options),
      locate: locateByFlag,
      signal,
      maxTimeMs,
      faults: parseCountFlag('--faults', options.faults),
      live: Boolean(options.live),
      onProgress: (text: string) => process.stderr.write(`${oneLine(text, 300)}\n`),
    });
    printOutput(options, found, (style) => auditLines(found, style));
  } catch (error) {
    if (!signal.aborted) throw error;
    process.exitCode = EXIT_CODES.stopped;
    if (options.json) printJson({ error: { kind: 'failure', message: signal.reason } });
    process.stderr.write(`${signal.reason}\n`);
  }
}
