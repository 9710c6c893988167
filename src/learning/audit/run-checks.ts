// Runs an audit's checks: twice on the unchanged code, then with planted faults, and once in the sandbox.

import type { CheckResult } from '../../core/checks/result.ts';
import type { Check, Goal } from '../../core/goal/goal.ts';
import {
  assessHealth,
  canShowFaults,
  countReactions,
  describeProblem,
  isBroken,
  newFindings,
} from '../../core/learning/audit/check-results.ts';
import { inferStage, whyNotRun } from '../../core/learning/audit/commands.ts';
import type { CheckFacts } from '../../core/learning/audit/facts.ts';
import type { CheckReport, FaultReport } from '../../core/learning/audit/report.ts';
import { sampleMutations, syntaxTargets } from '../../core/learning/audit/sample.ts';
import { errorMessage } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { formatDuration } from '../../core/shared/units.ts';
import { requireSandbox } from '../../process/sandbox/sandbox.ts';
import type { Host } from '../../runs/host.ts';
import { type AuditedCheck, type PlantOptions, plantLogic, plantSyntax } from './mutate.ts';
import { readSources } from './sources.ts';
import { type AuditWorktree, type AuditWorktreeOptions, withAuditWorktree } from './worktree.ts';

export interface TryChecksOptions extends AuditWorktreeOptions, PlantOptions {
  checks: Check[];
  live: boolean;
  /** The sandbox in which the tests are tried once. In contrast, `sandbox` applies to every command. */
  trialSandbox: Goal['sandbox'];
}

const SYNTAX_TRIES = 3;
/** How many faults are sampled for each one that is wanted, since some will not compile. */
const OVERSAMPLING = 2;

export async function tryChecks(host: Host, options: TryChecksOptions): Promise<CheckFacts> {
  const subjects = options.checks.map(
    (check): AuditedCheck => ({ check, baseline: [], report: notRunReport(check, options.live) }),
  );
  const wanted = subjects.filter(({ report }) => report.note === undefined);
  const nothing: CheckFacts = { checks: subjects.map(({ report }) => report), faults: [], warnings: [] };
  if (wanted.length === 0) return nothing;
  const noSandbox = await requireSandbox(host.env).then(() => undefined, errorMessage);
  if (noSandbox && options.sandbox)
    return {
      ...nothing,
      obstacle: {
        why: `Nothing was run, since the configuration asks for the sandbox. ${noSandbox}`,
        do: 'pawl doctor',
      },
    };
  options.onProgress('Preparing a worktree');
  return withAuditWorktree(host, options, async (audit) => {
    const { failure, warnings } = audit;
    if (failure)
      return {
        ...nothing,
        warnings,
        obstacle: { why: oneLine(failure, 400), do: 'Give a set-up that works: pawl audit --setup COMMAND' },
      };
    for (const subject of wanted) await measureBaseline(audit, subject, options);
    const planted = await plant(audit, wanted, options);
    // This comes last, because a run in the sandbox may leave build caches that contain the sandbox's paths.
    for (const subject of testSuites(wanted))
      subject.report.sandbox = await tryInSandbox(audit, subject, options, noSandbox);
    return { ...nothing, faults: planted.faults, warnings: [...warnings, ...planted.warnings] };
  });
}

function notRunReport(check: Check, live: boolean): CheckReport {
  return {
    name: check.name,
    command: check.run,
    stage: inferStage(check),
    ...assessHealth([]),
    health: 'not-run',
    note: whyNotRun(check, live),
    ...countReactions([]),
  };
}

function testSuites(subjects: readonly AuditedCheck[]): AuditedCheck[] {
  return subjects.filter(({ report, baseline }) => report.stage === 'test' && canShowFaults(baseline));
}

async function measureBaseline(
  audit: AuditWorktree,
  { check, baseline, report }: AuditedCheck,
  { onProgress }: TryChecksOptions,
): Promise<void> {
  onProgress(`Running ${audit.mask(check.name)}`);
  do baseline.push(await audit.run(check));
  while (baseline.length < 2 && !baseline.some(isBroken));
  Object.assign(report, assessHealth(baseline));
  onProgress(`It is ${report.health}: ${report.ms.map(formatDuration).join(', ')}`);
}

async function plant(
  audit: AuditWorktree,
  subjects: AuditedCheck[],
  options: TryChecksOptions,
): Promise<Pick<CheckFacts, 'faults' | 'warnings'>> {
  const results: CheckResult[] = subjects.flatMap(({ baseline }) => baseline);
  const sources = await readSources(
    audit.worktree,
    options.place.folder,
    subjects.map(({ check }) => check.run),
    results,
  );
  const linters = subjects.filter(({ report }) => report.stage === 'static' && report.health !== 'broken');
  const syntax = await plantSyntax(
    audit,
    linters,
    syntaxTargets([...sources.named, ...sources.others], SYNTAX_TRIES),
    options,
  );
  const suites = testSuites(subjects);
  const sample = suites.length > 0 ? sampleMutations(sources, options.faults * OVERSAMPLING) : [];
  const { reports, warnings } = await plantLogic(audit, suites, sample, options);
  if (suites.length > 0 && sample.length === 0)
    warnings.push('No source file has a line in which pawl can plant a fault.');
  const faults: FaultReport[] = [...syntax, ...reports];
  for (const { check, report } of subjects) {
    const reactions = faults.flatMap((fault) => fault.reactions[check.run] ?? []);
    // One noticed fault is enough for a linter, which is not expected to read the files of other languages.
    Object.assign(
      report,
      countReactions(report.stage === 'static' && reactions.includes('failed') ? ['failed'] : reactions),
    );
  }
  return { faults, warnings };
}

async function tryInSandbox(
  audit: AuditWorktree,
  { check, baseline }: AuditedCheck,
  options: TryChecksOptions,
  noSandbox?: string,
): Promise<CheckReport['sandbox']> {
  if (noSandbox) return { status: 'unavailable', note: noSandbox };
  if (options.sandbox) return { status: 'works' };
  options.onProgress(`Running ${audit.mask(check.name)} in the sandbox`);
  const result = await audit.run(check, { sandbox: options.trialSandbox });
  const findings = newFindings(baseline, result);
  if (!isBroken(result) && findings.length === 0) return { status: 'works' };
  return { status: 'fails', note: describeProblem({ ...result, findings }) };
}
