// Describes an experiment's results in words and tables.

import {
  ARMS,
  type ArmDifference,
  type Estimate,
  type Evaluation,
  type ExperimentState,
} from '../../../journal/experiment.ts';
import { codeBlock, escapeMarkdown, markdownTable } from '../../../shared/markdown.ts';
import { count, dollarsOrUnknown, formatCount, formatDollars, percent } from '../../../shared/units.ts';
import { assessGain, describeChange } from './change.ts';

function estimateText(estimate: Estimate | null, format: (value: number) => string): string {
  if (!estimate) return 'unknown';
  const { value, low, high } = estimate;
  return high === null ? format(value) : `${format(value)} (${format(low)} to ${format(high)})`;
}

const tokensText = (tokens: number): string => formatCount(Math.round(tokens));

export function armRows(evaluation: Evaluation): string[][] {
  const both = (heading: string, cell: (result: Evaluation['baseline']) => string): string[] => [
    heading,
    ...ARMS.map((arm) => cell(evaluation[arm])),
  ];
  return [
    both('', ({ label }) => label),
    both('Passed', ({ passed, trials }) => `${passed} of ${trials}`),
    both('Pass rate', ({ passRate }) => estimateText(passRate, percent)),
    both('Cost a trial', ({ costUsd }) => estimateText(costUsd, formatDollars)),
    both('Tokens a trial', ({ tokens }) => estimateText(tokens, tokensText)),
    both('Cost a pass', ({ costPerPassUsd, passed }) => (passed > 0 ? dollarsOrUnknown(costPerPassUsd) : '–')),
  ];
}

export function caseRows({ cases }: Evaluation): string[][] {
  const rows = cases.map(({ run, trials, baseline, candidate, void: why }) =>
    why ? [run, 'left out', why] : [run, `${baseline} of ${trials}`, `${candidate} of ${trials}`],
  );
  return [['Case', 'Baseline', 'Candidate'], ...rows];
}

function sentence(what: string, { value, p, verdict }: ArmDifference, amount: string): string {
  const chance = p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`;
  if (value === 0) return `The ${what} is the same.`;
  if (verdict === 'noise') return `The difference in ${what}, ${amount}, is only noise (${chance}).`;
  return `The candidate’s ${what} is ${value > 0 ? 'higher' : 'lower'} by ${amount} (${chance}).`;
}

export function describeEvaluation({ passRate, cost }: Evaluation): string {
  if (!passRate) return 'No case has been replayed under both configurations.';
  const points = Math.round(Math.abs(passRate.value) * 100);
  const aboutPasses = sentence('pass rate', passRate, count(points, 'point'));
  if (!cost) return `${aboutPasses} The costs cannot be compared.`;
  const amount = Math.abs(cost.value);
  const amountText = cost.unit === 'tokens' ? `${tokensText(amount)} tokens` : formatDollars(amount);
  return `${aboutPasses} ${sentence('cost a trial', cost, amountText)}`;
}

export function isOffered({ proposed, evaluation }: ExperimentState): boolean {
  return proposed !== undefined && evaluation !== undefined && assessGain(evaluation, proposed.change.kind).real;
}

/** The experiment's result in a sentence or two. */
export function summarizeExperiment({ proposed, evaluation, declined, refusals }: ExperimentState): string {
  if (!evaluation && declined !== undefined) return `The proposer would change nothing. ${declined}`.trim();
  if (!evaluation) return `Nothing is offered, since the proposal was refused. ${refusals.at(-1)}`;
  if (!proposed) return describeEvaluation(evaluation);
  const { real, why } = assessGain(evaluation, proposed.change.kind);
  return `${real ? 'A change is offered' : 'Nothing is offered'}: with the proposed ${proposed.change.kind}, ${why}.`;
}

export function formatExperimentReport(id: string, findings: ExperimentState): string {
  const { proposed, evaluation } = findings;
  const tableOf = (rows: string[][]): string =>
    markdownTable(rows.map((cells) => cells.map((cell) => escapeMarkdown(cell))));
  return [
    `**${escapeMarkdown(summarizeExperiment(findings), 1000)}**`,
    proposed && escapeMarkdown(`Proposed: ${describeChange(proposed.change)}. ${proposed.why}`, 3000),
    ...(proposed && isOffered(findings) ? [codeBlock(proposed.patch, 'diff'), `To take it: \`pawl apply ${id}\``] : []),
    proposed && evaluation && escapeMarkdown(describeEvaluation(evaluation), 1000),
    evaluation && `${tableOf(armRows(evaluation))}\n\nThe intervals are at 95%.\n\n${tableOf(caseRows(evaluation))}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
