// Plants faults, and records how the checks react to them.

import type { CheckResult } from '../../core/checks/result.ts';
import type { Check } from '../../core/goal/goal.ts';
import {
  faultTimeoutMs,
  isCounted,
  isNoticed,
  mostInformative,
  reactionToLogic,
  reactionToSyntax,
} from '../../core/learning/audit/check-results.ts';
import type { CheckReport, FaultReport, Reaction } from '../../core/learning/audit/report.ts';
import { oneLine } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';
import type { Mutation, SourceText } from '../../core/source/mutations.ts';
import { syntaxFaultIn } from '../../core/source/mutations.ts';
import { awakeMs } from '../../process/clock.ts';
import { lineAt, withFault } from './sources.ts';
import type { AuditWorktree } from './worktree.ts';

/** A check, its runs on the unchanged code, and its report so far. */
export interface AuditedCheck {
  check: Check;
  baseline: CheckResult[];
  report: CheckReport;
  /** The check has failed twice on one fault, so its failures are not flakes. */
  proven?: boolean;
}

export interface PlantOptions {
  faults: number;
  maxTimeMs: number;
  checkTimeoutMs: number;
  onProgress(text: string): void;
}

const REACTION_TEXT: Record<Reaction, string> = {
  failed: 'noticed',
  crashed: 'noticed, by a crash',
  hung: 'noticed, by a hang',
  missed: 'not noticed',
  unloadable: 'does not count, since the code did not load',
  unsteady: 'does not count, since the check fails without it too',
};

/** Plants syntax faults, one file at a time, until each check has noticed one. */
export async function plantSyntax(
  audit: AuditWorktree,
  subjects: AuditedCheck[],
  targets: SourceText[],
  { onProgress }: PlantOptions,
): Promise<FaultReport[]> {
  const reports: FaultReport[] = [];
  let left = subjects;
  for (const mutation of targets.map(syntaxFaultIn)) {
    if (left.length === 0) break;
    const reactions: Record<string, Reaction> = {};
    for (const { check, baseline } of left) {
      const result = await withFault(audit.worktree, mutation, () => audit.run(check));
      reactions[check.run] = reactionToSyntax(baseline, result, mutation.file);
    }
    const report = faultReport(audit, 'syntax', mutation, reactions);
    reports.push(report);
    onProgress(`A syntax fault in ${mutation.file}: ${REACTION_TEXT[report.reaction]}`);
    left = left.filter(({ check }) => reactions[check.run] !== 'failed');
  }
  return reports;
}

/** Plants faults in the logic. A fault that does not count is replaced by the next one in `sample`. */
export async function plantLogic(
  audit: AuditWorktree,
  subjects: AuditedCheck[],
  sample: Mutation[],
  options: PlantOptions,
): Promise<{ reports: FaultReport[]; warnings: string[] }> {
  const reports: FaultReport[] = [];
  const deadline = awakeMs() + options.maxTimeMs;
  for (const mutation of sample) {
    if (reports.filter(({ reaction }) => isCounted(reaction)).length === options.faults) break;
    if (reports.length > 0 && awakeMs() > deadline)
      return {
        reports,
        warnings: [`Time ran out after ${count(reports.length, 'fault')}. For more, raise --max-time.`],
      };
    const reactions: Record<string, Reaction> = {};
    for (const subject of subjects)
      reactions[subject.check.run] = await runWithFault(audit, subject, mutation, options);
    const report = faultReport(audit, 'logic', mutation, reactions);
    reports.push(report);
    options.onProgress(
      `Fault ${reports.length}, at ${mutation.file}:${mutation.line}: ${REACTION_TEXT[report.reaction]}`,
    );
  }
  return { reports, warnings: [] };
}

/**
 * Runs a check with a fault planted. A flake could look like a failed assertion, so the check's first failure must
 * repeat, and so must every failure of a flaky check.
 */
async function runWithFault(
  audit: AuditWorktree,
  subject: AuditedCheck,
  mutation: Mutation,
  options: PlantOptions,
): Promise<Reaction> {
  const { check, baseline, report } = subject;
  const timeoutMs = faultTimeoutMs(baseline, options.checkTimeoutMs);
  const once = async (): Promise<Reaction> => {
    const result = await withFault(audit.worktree, mutation, () => audit.run(check, { timeoutMs }));
    return reactionToLogic(baseline, result, result.ms >= timeoutMs * 0.9, (finding) =>
      lineAt(audit.worktree, finding),
    );
  };
  const reaction = await once();
  if (reaction !== 'failed' || (subject.proven && report.health !== 'flaky')) return reaction;
  subject.proven = isNoticed(await once());
  if (subject.proven) return reaction;
  report.health = 'flaky';
  return 'unsteady';
}

function faultReport(
  { mask }: AuditWorktree,
  kind: FaultReport['kind'],
  mutation: Mutation,
  reactions: FaultReport['reactions'],
): FaultReport {
  const shown = (line: string): string => oneLine(mask(line), 300);
  const { file, line, before, after } = mutation;
  const reaction = mostInformative(Object.values(reactions)) ?? 'missed';
  return { kind, file, line, before: shown(before), after: shown(after), reaction, reactions };
}
