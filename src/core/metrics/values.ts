// A metric's value in one run of the checks.

import type { CheckResult } from '../checks/result.ts';
import type { Goal, Metric } from '../goal/goal.ts';
import { formatList } from '../shared/text.ts';
import { count } from '../shared/units.ts';
import { parseBuiltIn } from './built-in.ts';
import { convert, dimensionOf } from './units.ts';

/** The goal and its baseline, which together decide the unit of each metric. */
export interface MetricSetting {
  goal: Pick<Goal, 'checks' | 'metrics' | 'unprotect'>;
  start: readonly CheckResult[];
}

/** A value, or the words that follow the metric's name to say why it has none. */
export interface Measured {
  value?: number;
  problem?: string;
  /** The checks gave something, and it does not fit the rule. Only the user can change that. */
  misfit?: 'conflict' | 'unit';
}

interface Printed {
  value: number;
  unit?: string;
  /** How many lines of a benchmark tool the value is the median of. */
  lines?: number;
}

export function measure(setting: MetricSetting, metric: Metric, results: readonly CheckResult[]): Measured {
  const printed = printedValues(setting, metric, results);
  const conflicts = results.flatMap(({ metricConflicts }) => own(metricConflicts, metric.name) ?? []);
  const different = new Set([...conflicts, ...printed.map(({ value }) => String(value))]);
  if (different.size > 1) {
    return {
      misfit: 'conflict',
      problem: `was printed with different values (${formatList([...different])}), so it has none`,
    };
  }
  const [first] = printed;
  if (!first) return { problem: parseBuiltIn(metric.name) ? 'could not be measured' : 'was in no check’s output' };
  if (metric.unit === '%' && first.unit !== '%' && !/(pct|percent\w*)$/i.test(metric.name))
    return { misfit: 'unit', problem: `is ${first.value}, which is not printed as a percentage` };
  const [atStart] = printedValues(setting, metric, setting.start);
  const unlike = atStart && whyUnlikeStart(first, atStart);
  if (unlike) return unlike;
  const unit = unitOf(setting, metric, results);
  const value = convert(first.value, first.unit, unit);
  return value === undefined
    ? { misfit: 'unit', problem: `is printed in ${first.unit}, and not in ${unit}` }
    : { value };
}

/** The code under test can print lines like the benchmark's. A number that has lost its unit has one that pawl does not know. */
function whyUnlikeStart({ value, unit, lines }: Printed, atStart: Printed): Measured | undefined {
  if (lines !== undefined && atStart.lines !== undefined && lines > atStart.lines) {
    const problem = `was printed ${lines} times, and only ${count(atStart.lines, 'time')} at the start, so it has no value`;
    return { misfit: 'conflict', problem };
  }
  const needsUnit = ['time', 'size'].includes(dimensionOf(atStart.unit) ?? '');
  return needsUnit && unit === undefined && value !== 0
    ? { misfit: 'unit', problem: `is ${value} in no unit that pawl knows, and was in ${atStart.unit} at the start` }
    : undefined;
}

/** The unit that all of a metric's values are converted to: the target's, or else the first that was printed. */
export function unitOf(setting: MetricSetting, metric: Metric, results: readonly CheckResult[]): string | undefined {
  const [first] = [...printedValues(setting, metric, setting.start), ...printedValues(setting, metric, results)];
  return metric.unit ?? first?.unit;
}

/** The indexes of the checks that gave the metric's value. */
export function measuringChecks({ goal }: MetricSetting, { name }: Metric, results: readonly CheckResult[]): number[] {
  const builtIn = parseBuiltIn(name);
  if (builtIn?.kind !== 'duration')
    return results.filter(({ metrics }) => Object.hasOwn(metrics, name)).map(({ check }) => check);
  const wanted = builtIn.check;
  return goal.checks.flatMap((check, at) => (!wanted || check.name === wanted || check.run === wanted ? at : []));
}

function printedValues(setting: MetricSetting, metric: Metric, results: readonly CheckResult[]): Printed[] {
  const { name } = metric;
  const checks = measuringChecks(setting, metric, results);
  const measuring = results.filter(({ check }) => checks.includes(check));
  const kind = parseBuiltIn(name)?.kind;
  if (kind === 'duration') {
    const allEnded = checks.length > 0 && measuring.filter(({ exit }) => exit !== null).length === checks.length;
    return allEnded ? [{ value: measuring.reduce((sum, { ms }) => sum + ms, 0), unit: 'ms' }] : [];
  }
  const printed = measuring.map(({ metrics, metricUnits, metricLines }) => ({
    value: metrics[name] as number,
    unit: own(metricUnits, name),
    lines: own(metricLines, name),
  }));
  // Files are measured after each check, and a later check may build them.
  return kind === 'size' ? printed.slice(-1) : printed;
}

/** A metric may be named like a property of every object, such as "constructor". */
export function own<Value>(byName: Record<string, Value> | undefined, name: string): Value | undefined {
  return byName && Object.hasOwn(byName, name) ? byName[name] : undefined;
}
