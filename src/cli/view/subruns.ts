// Plans, candidates and children, and who spent what.

import type { Child, ChildResult } from '../../core/journal/child.ts';
import type { JournalEntry } from '../../core/journal/events.ts';
import type { RunState } from '../../core/journal/state.ts';
import { describeChoice } from '../../core/run/subruns/pick-winner.ts';
import { featuresOf } from '../../core/run/subruns/plan.ts';
import { spendByAgent } from '../../core/run/subruns/spend.ts';
import { count, oneLine, plain } from '../../core/shared/text.ts';
import type { Style } from '../output.ts';
import { row, table } from './layout.ts';
import { agentName, spendText } from './phrases.ts';

const SHOWS_NOTHING = 'its check passed before the work, and shows nothing';

export function planLines(state: RunState, style: Style): string[] {
  if (!state.subruns.plan) return ['The plan is not written yet.'];
  const signs = { passed: style.green('✓'), 'set-aside': style.red('✗'), open: style.dim('·') };
  return [
    ...(state.subruns.plan.setup ? [row(style.dim('setup'), plain(state.subruns.plan.setup))] : []),
    ...featuresOf(state).flatMap(({ number, status, title, description, check, child }) => [
      row(`${signs[status]} ${number}`, `${title}${child ? style.dim(`  run ${child.id}`) : ''}`, 7),
      ...(description ? [row('', plain(description), 7)] : []),
      row('', style.dim(`$ ${plain(check)}`), 7),
      ...(status === 'passed' && child?.result?.greenBefore ? [row('', style.yellow(SHOWS_NOTHING), 7)] : []),
      ...(status === 'set-aside'
        ? [row('', style.red(`set aside: ${oneLine(child?.result?.reason ?? '', 300)}`), 7)]
        : []),
    ]),
  ];
}

function nameOf({ kind, number }: Pick<Child, 'kind' | 'number'>): string {
  return `${kind === 'helper' ? 'child' : kind} ${number}`;
}

function endOf(
  child: Child,
  { passed, unfinished, turns, files, reason, greenBefore }: ChildResult,
  style: Style,
): string {
  const fate = unfinished ? 'was broken off' : child.kind === 'feature' ? 'is set aside' : 'did not pass';
  const text = passed
    ? style.green(`passed: ${count(turns, 'turn')}, ${count(files, 'file')}${greenBefore ? `; ${SHOWS_NOTHING}` : ''}`)
    : style.yellow(`${fate}: ${oneLine(reason, 200)}`);
  return child.kind === 'feature' ? text : `${nameOf(child)} ${text}`;
}

export function teamLines(entry: JournalEntry, state: RunState, style: Style): string[] {
  switch (entry.type) {
    case 'planned':
      return [
        row(
          style.bold('plan'),
          `${count(entry.plan.features.length, 'feature')}${entry.edited ? ', as a person edited it' : ''}`,
        ),
      ];
    case 'plan-refused':
      return [row('', style.yellow(`no usable plan: ${plain(entry.fault)}`))];
    case 'child-started': {
      const { id, kind, title, agent } = entry.child;
      const what =
        kind === 'candidate'
          ? [agentName(agent), ...(title.startsWith('Candidate ') ? [] : [title])].join(': ')
          : title;
      return [row(style.bold(nameOf(entry.child)), `${oneLine(what, 120)} ${style.dim(`(run ${id})`)}`, 13)];
    }
    case 'child-ended':
      return [
        row('', endOf(state.subruns.children.find(({ id }) => id === entry.child) as Child, entry.result, style), 13),
      ];
    case 'children-wait': {
      const { until, message } = entry.wait ?? {};
      const text = `waiting for a rate limit until ${new Date(until ?? 0).toLocaleString()}: ${oneLine(message ?? '', 200)}`;
      return entry.wait ? [row(style.yellow('limit'), text, 13)] : [];
    }
    case 'chosen':
      return [row(style.bold('chosen'), plain(describeChoice(state) ?? ''))];
    case 'climbed':
      return [row(style.yellow('ladder'), `the last agent ${entry.why}, so ${agentName(entry.agent)} takes over`)];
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

/** Nothing where one agent did it all. */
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
