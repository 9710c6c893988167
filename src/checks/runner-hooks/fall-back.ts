import fs from 'node:fs';
import path from 'node:path';
import type { CheckResult } from '../../core/checks/result.ts';
import type { CheckContext } from '../read-check.ts';

type Result = Omit<CheckResult, 'check'>;

/**
 * Runs a check again as the user would, because pawl's hooks may be why it failed. The second run counts only if it gets
 * further. Otherwise the failure is the project's own, and the hooks may have said more about it.
 */
export async function retryWithoutHooks<Call extends CheckContext & { log: { line(text: Buffer): void } }>(
  call: Call,
  first: Result,
  run: (call: Call) => Promise<Result>,
): Promise<Result> {
  call.log.line(Buffer.from('[no test ran, so pawl tries again without its hooks in the test runner]'));
  const scratch = fs.mkdtempSync(path.join(call.scratch, 'again-'));
  const second = await run({ ...call, scratch, withoutHooks: true });
  return second.exit === 0 || second.tests.length > 0 || second.unnamed ? second : first;
}
