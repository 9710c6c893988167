// Whether a check failed less once it had what the worktree lacks.

import type { Finding } from '../checks/findings.ts';
import { normalizeMessage } from '../checks/normalize.ts';
import { type CheckResult, checkFindings, findingKey, passes } from '../checks/result.ts';
import { passedIn } from '../proof/reruns/results.ts';
import { isNamedIn, readsLikeAbsence, type Suspect, textOf } from './suspects.ts';

/**
 * Those of the baseline's `failures` that `trial` no longer has. The goal's own failure may be behind one that is gone,
 * so the check need not pass. But a trial that only crashes sooner has removed nothing.
 */
export function removedFailures(
  failures: readonly Finding[],
  trial: CheckResult | undefined,
  suspects: readonly Suspect[],
): Finding[] {
  if (!trial || trial.exit === null) return [];
  if (passes(trial)) return [...failures];
  const now = checkFindings(trial);
  const passed = passedIn(trial);
  const outsideTests = (findings: readonly Finding[]): Finding[] => findings.filter(({ kind }) => kind !== 'test');
  const isSame = (a: Finding, b: Finding): boolean => normalizeMessage(textOf(a)) === normalizeMessage(textOf(b));
  const named = (finding: Finding): Suspect[] => suspects.filter((suspect) => isNamedIn(suspect, textOf(finding)));

  return failures.filter((failure) => {
    if (failure.kind === 'test') {
      if (passed({ name: failure.test ?? '', group: failure.group, status: 'failed' })) return true;
      const again = now.find((each) => each.kind === 'test' && findingKey(each) === findingKey(failure));
      const wasAboutAbsence = readsLikeAbsence(failure) || named(failure).length > 0;
      return again !== undefined && wasAboutAbsence && !isSame(again, failure);
    }
    if (now.some((each) => isSame(each, failure))) return false;
    const stillNamed = now.flatMap(named);
    if (named(failure).some((suspect) => !stillNamed.includes(suspect))) return true;
    const hasFewer = outsideTests(now).length < outsideTests(failures).length;
    return hasFewer && outsideTests(now).every(({ kind }) => kind === failure.kind);
  });
}
