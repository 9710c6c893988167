import { errorMessage, InputError, OutsideError } from '../../core/errors.ts';
import { plain } from '../../core/text.ts';
import { isDiskFull } from '../../store/faults.ts';
import { printJson } from '../output.ts';

/** Says why a command could not do its job, and sets the exit code. Only a bug of pawl's gets a stack trace. */
export function reportFailure(error: unknown, ofUsage: boolean, json: boolean): void {
  const badInput = error instanceof InputError || ofUsage;
  const expected = badInput || error instanceof OutsideError || (error instanceof Error && 'syscall' in error);
  const full = isDiskFull(error) && !/disk is full/.test(errorMessage(error));
  const message = plain(`${full ? 'The disk is full. ' : ''}${errorMessage(error).replace(/^error: /, '')}`);
  process.exitCode = badInput ? 2 : 1;
  if (json) printJson({ error: { kind: badInput ? 'input' : 'failure', message } });
  // Commander has printed what was wrong with the usage.
  if (ofUsage) return;
  const trace = error instanceof Error ? plain(error.stack ?? message) : message;
  process.stderr.write(
    expected ? `pawl: ${message}\n` : `pawl: this is a bug in pawl. Please report it, with this:\n${trace}\n`,
  );
}
