// Runs an audit's checks: twice on the unchanged code, then with planted faults, and once in the sandbox.

import type { CheckResult } from '../../core/checks/result.ts';
import type { Check, Goal } from '../../core/goal/goal.ts';
import {
  canJudge,
  complaintOf,
  healthOf,
  isBroken,
  newFindings,
  tallyOf,
} from '../../core/learning/audit/check-results.ts';
import { stageOf, whyNotRun } from '../../core/learning/audit/commands.ts';
import type { Trials } from '../../core/learning/audit/facts.ts';
import type { CheckReport, FaultReport } from '../../core/learning/audit/report.ts';
import { sampleOf, syntaxTargets } from '../../core/learning/audit/sample.ts';
import { errorMessage } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { formatDuration } from '../../core/shared/units.ts';
import { requireSandbox } from '../../process/sandbox/sandbox.ts';
import type { Host } from '../../runs/host.ts';
import { type Planting, plantLogic, plantSyntax, type Subject } from './mutate.ts';
import { readSources } from './sources.ts';
import { type Bench, type BenchTerms, withBench } from './worktree.ts';

export interface TrialTerms extends BenchTerms, Planting {
  checks: Check[];
  live: boolean;
  /** The sandbox in which the tests are tried once. In contrast, `sandbox` applies to every command. */
  trialSandbox: Goal['sandbox'];
}

const SYNTAX_TRIES = 3;
/** How many faults are sampled for each one that is wanted, since some will not compile. */
const DRAWN = 2;

export async function tryChecks(host: Host, terms: TrialTerms): Promise<Trials> {
  const subjects = terms.checks.map((check): Subject => ({ check, baseline: [], report: untried(check, terms.live) }));
  const wanted = subjects.filter(({ report }) => report.note === undefined);
  const nothing: Trials = { checks: subjects.map(({ report }) => report), faults: [], warnings: [] };
  if (wanted.length === 0) return nothing;
  const noSandbox = await requireSandbox(host.env).then(() => undefined, errorMessage);
  if (noSandbox && terms.sandbox)
    return {
      ...nothing,
      obstacle: {
        why: `Nothing was run, since the configuration asks for the sandbox. ${noSandbox}`,
        do: 'pawl doctor',
      },
    };
  terms.onProgress('Preparing a worktree');
  return withBench(host, terms, async (bench) => {
    const { failure, warnings } = bench;
    if (failure)
      return {
        ...nothing,
        warnings,
        obstacle: { why: oneLine(failure, 400), do: 'Give a set-up that works: pawl audit --setup COMMAND' },
      };
    for (const subject of wanted) await measure(bench, subject, terms);
    const planted = await plant(bench, wanted, terms);
    // This comes last, because a run in the sandbox may leave build caches that contain the sandbox's paths.
    for (const subject of judges(wanted)) subject.report.sandbox = await tryConfined(bench, subject, terms, noSandbox);
    return { ...nothing, faults: planted.faults, warnings: [...warnings, ...planted.warnings] };
  });
}

function untried(check: Check, live: boolean): CheckReport {
  return {
    name: check.name,
    command: check.run,
    stage: stageOf(check),
    ...healthOf([]),
    health: 'not-run',
    note: whyNotRun(check, live),
    ...tallyOf([]),
  };
}

function judges(subjects: readonly Subject[]): Subject[] {
  return subjects.filter(({ report, baseline }) => report.stage === 'test' && canJudge(baseline));
}

async function measure(bench: Bench, { check, baseline, report }: Subject, { onProgress }: TrialTerms): Promise<void> {
  onProgress(`Running ${bench.mask(check.name)}`);
  do baseline.push(await bench.run(check));
  while (baseline.length < 2 && !baseline.some(isBroken));
  Object.assign(report, healthOf(baseline));
  onProgress(`It is ${report.health}: ${report.ms.map(formatDuration).join(', ')}`);
}

async function plant(
  bench: Bench,
  subjects: Subject[],
  terms: TrialTerms,
): Promise<Pick<Trials, 'faults' | 'warnings'>> {
  const results: CheckResult[] = subjects.flatMap(({ baseline }) => baseline);
  const sources = await readSources(
    bench.worktree,
    terms.place.folder,
    subjects.map(({ check }) => check.run),
    results,
  );
  const linters = subjects.filter(({ report }) => report.stage === 'static' && report.health !== 'broken');
  const syntax = await plantSyntax(
    bench,
    linters,
    syntaxTargets([...sources.named, ...sources.others], SYNTAX_TRIES),
    terms,
  );
  const suites = judges(subjects);
  const sample = suites.length > 0 ? sampleOf(sources, terms.faults * DRAWN) : [];
  const { reports, warnings } = await plantLogic(bench, suites, sample, terms);
  if (suites.length > 0 && sample.length === 0)
    warnings.push('No source file has a line in which pawl can plant a fault.');
  const faults: FaultReport[] = [...syntax, ...reports];
  for (const { check, report } of subjects) {
    const reactions = faults.flatMap((fault) => fault.reactions[check.run] ?? []);
    // One noticed fault is enough for a linter, which is not expected to read the files of other languages.
    Object.assign(report, tallyOf(report.stage === 'static' && reactions.includes('failed') ? ['failed'] : reactions));
  }
  return { faults, warnings };
}

async function tryConfined(
  bench: Bench,
  { check, baseline }: Subject,
  terms: TrialTerms,
  noSandbox?: string,
): Promise<CheckReport['sandbox']> {
  if (noSandbox) return { status: 'unavailable', note: noSandbox };
  if (terms.sandbox) return { status: 'works' };
  terms.onProgress(`Running ${bench.mask(check.name)} in the sandbox`);
  const result = await bench.run(check, { sandbox: terms.trialSandbox });
  const findings = newFindings(baseline, result);
  if (!isBroken(result) && findings.length === 0) return { status: 'works' };
  return { status: 'fails', note: complaintOf({ ...result, findings }) };
}
