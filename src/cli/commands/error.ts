import { errorCode, errorMessage, InputError, isExpected } from '../../core/shared/errors.ts';
import { stripControlCharacters } from '../../core/shared/text.ts';
import { isDiskFull } from '../../store/db/errors.ts';
import { printJson } from '../output.ts';

/** An error as `--json` prints it. */
export function toErrorJson(error: unknown, isUsageError = false): { kind: 'input' | 'failure'; message: string } {
  const needsDiskFullHint = isDiskFull(error) && errorCode(error) !== 'disk-full';
  const message = stripControlCharacters(
    `${needsDiskFullHint ? 'The disk is full. ' : ''}${errorMessage(error).replace(/^error: /, '')}`,
  );
  return { kind: error instanceof InputError || isUsageError ? 'input' : 'failure', message };
}

/** Prints why a command failed, and sets the exit code. Only a bug in pawl gets a stack trace. */
export function reportFailure(error: unknown, isUsageError: boolean, json: boolean): void {
  const { kind, message } = toErrorJson(error, isUsageError);
  const expected = kind === 'input' || isExpected(error);
  process.exitCode = kind === 'input' ? 2 : 1;
  if (json) printJson({ error: { kind, message } });
  // Commander has already printed the usage error.
  if (isUsageError) return;
  const trace = error instanceof Error ? stripControlCharacters(error.stack ?? message) : message;
  process.stderr.write(
    expected ? `pawl: ${message}\n` : `pawl: this is a bug in pawl. Please report it, with this:\n${trace}\n`,
  );
}
