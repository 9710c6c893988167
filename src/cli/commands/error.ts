import { errorCode, errorMessage, InputError, isExpected } from '../../core/shared/errors.ts';
import { plain } from '../../core/shared/text.ts';
import { isDiskFull } from '../../store/db/errors.ts';
import { printJson } from '../output.ts';

/** An error as `--json` prints it. */
export function faultOf(error: unknown, ofUsage = false): { kind: 'input' | 'failure'; message: string } {
  const full = isDiskFull(error) && errorCode(error) !== 'disk-full';
  const message = plain(`${full ? 'The disk is full. ' : ''}${errorMessage(error).replace(/^error: /, '')}`);
  return { kind: error instanceof InputError || ofUsage ? 'input' : 'failure', message };
}

/** Says why a command could not do its job, and sets the exit code. Only a bug of pawl's gets a stack trace. */
export function reportFailure(error: unknown, ofUsage: boolean, json: boolean): void {
  const { kind, message } = faultOf(error, ofUsage);
  const expected = kind === 'input' || isExpected(error);
  process.exitCode = kind === 'input' ? 2 : 1;
  if (json) printJson({ error: { kind, message } });
  // Commander has printed what was wrong with the usage.
  if (ofUsage) return;
  const trace = error instanceof Error ? plain(error.stack ?? message) : message;
  process.stderr.write(
    expected ? `pawl: ${message}\n` : `pawl: this is a bug in pawl. Please report it, with this:\n${trace}\n`,
  );
}
