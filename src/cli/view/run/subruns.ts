// How the terminal shows plans, candidates, child runs, steering, and the spend of each agent.

import type { Child, ChildResult } from '../../../core/journal/child.ts';
import type { JournalEntry } from '../../../core/journal/events.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { describeChoice } from '../../../core/run/subruns/pick-winner.ts';
import { featuresOf } from '../../../core/run/subruns/plan.ts';
import { spendByAgent } from '../../../core/run/subruns/spend.ts';
import { oneLine, stripControlCharacters } from '../../../core/shared/text.ts';
import { count } from '../../../core/shared/units.ts';
import type { Style } from '../../output.ts';
import { row, table } from '../layout.ts';
import { spendText } from '../phrases.ts';

const FEATURE_LABEL_WIDTH = 7;
const SUBRUN_LABEL_WIDTH = 13;
const GREEN_BEFORE_NOTE = 'its check passed before the work, and shows nothing';

export function planLines(state: RunState, style: Style): string[] {
  const { plan } = state.subruns;
  if (!plan) return ['The plan is not written yet.'];
  const signs = { passed: style.green('✓'), 'set-aside': style.red('✗'), open: style.dim('·') };
  const lines = plan.setup ? [row(style.dim('setup'), stripControlCharacters(plan.setup))] : [];
  const addDetail = (text: string): void => {
    lines.push(row('', text, FEATURE_LABEL_WIDTH));
  };
  for (const { number, status, title, description, check, child } of featuresOf(state)) {
    const run = child ? style.dim(`  run ${child.id}`) : '';
    lines.push(row(`${signs[status]} ${number}`, `${title}${run}`, FEATURE_LABEL_WIDTH));
    if (description) addDetail(stripControlCharacters(description));
    addDetail(style.dim(`$ ${stripControlCharacters(check)}`));
    if (status === 'passed' && child?.result?.greenBefore) addDetail(style.yellow(GREEN_BEFORE_NOTE));
    if (status === 'set-aside') addDetail(style.red(`set aside: ${oneLine(child?.result?.reason ?? '', 300)}`));
  }
  return lines;
}

function subrunName({ kind, number }: Pick<Child, 'kind' | 'number'>): string {
  return `${kind === 'helper' ? 'child' : kind} ${number}`;
}

function subrunEndText(child: Child, result: ChildResult, style: Style): string {
  const text = result.passed ? style.green(passedText(result)) : style.yellow(notPassedText(child, result));
  return child.kind === 'feature' ? text : `${subrunName(child)} ${text}`;
}

function passedText({ turns, files, greenBefore }: ChildResult): string {
  const text = `passed: ${count(turns, 'turn')}, ${count(files, 'file')}`;
  return greenBefore ? `${text}; ${GREEN_BEFORE_NOTE}` : text;
}

function notPassedText({ kind }: Child, result: ChildResult): string {
  const reason = oneLine(result.reason, 200);
  if (result.unfinished) return `was broken off: ${reason}`;
  return kind === 'feature' ? `is set aside: ${reason}` : `did not pass: ${reason}`;
}

function subrunTitle({ kind, title, agent }: Pick<Child, 'kind' | 'title' | 'agent'>): string {
  if (kind !== 'candidate') return title;
  // The default title, "Candidate N", would only repeat the row's label.
  return title.startsWith('Candidate ') ? oneLine(agent, 60) : `${oneLine(agent, 60)}: ${title}`;
}

export function subrunAndSteeringLines(entry: JournalEntry, state: RunState, style: Style): string[] {
  switch (entry.type) {
    case 'planned':
      return [
        row(
          style.bold('plan'),
          `${count(entry.plan.features.length, 'feature')}${entry.edited ? ', as a person edited it' : ''}`,
        ),
      ];
    case 'plan-refused':
      return [row('', style.yellow(`no usable plan: ${stripControlCharacters(entry.fault)}`))];
    case 'child-started': {
      const text = `${oneLine(subrunTitle(entry.child), 120)} ${style.dim(`(run ${entry.child.id})`)}`;
      return [row(style.bold(subrunName(entry.child)), text, SUBRUN_LABEL_WIDTH)];
    }
    case 'child-ended': {
      const child = state.subruns.children.find(({ id }) => id === entry.child) as Child;
      return [row('', subrunEndText(child, entry.result, style), SUBRUN_LABEL_WIDTH)];
    }
    case 'children-wait': {
      if (!entry.wait) return [];
      const { until, message } = entry.wait;
      const text = `waiting for a rate limit until ${new Date(until).toLocaleString()}: ${oneLine(message, 200)}`;
      return [row(style.yellow('limit'), text, SUBRUN_LABEL_WIDTH)];
    }
    case 'chosen':
      return [row(style.bold('chosen'), stripControlCharacters(describeChoice(state) ?? ''))];
    case 'climbed':
      return [row(style.yellow('ladder'), `the last agent ${entry.why}, so ${oneLine(entry.agent, 60)} takes over`)];
    case 'noted':
      return [row(style.dim('note'), `"${oneLine(entry.text, 200)}"`)];
    case 'summarized':
      return [row('', style.dim(`it says: ${oneLine(entry.text, 300)}`))];
    case 'handed-over':
      return [row(style.dim('takeover'), 'a person has the worktree')];
    default:
      return [];
  }
}

/** A table of the spend by role and agent. Empty if the table would have only one row. */
export function spendLines(state: RunState, style: Style): string[] {
  const shares = spendByAgent(state);
  if (shares.length < 2) return [];
  const rows = shares.map(({ role, agent, calls, usage }) => [
    role,
    oneLine(agent, 50),
    String(calls),
    spendText(usage),
  ]);
  return ['', ...table([['ROLE', 'AGENT', 'TIMES', 'SPEND'].map(style.dim), ...rows])];
}
