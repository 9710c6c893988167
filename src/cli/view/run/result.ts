import type { Concern } from '../../../core/journal/concern.ts';
import { onlyJudges } from '../../../core/journal/run-kind.ts';
import { bestOf, lastTurnCall, uncheckedWork } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { codeOfConcern, describeConcern, describeRuling } from '../../../core/proof/concerns/list.ts';
import { editsToChecks } from '../../../core/protect/describe-edit.ts';
import { formatList, stripControlCharacters } from '../../../core/shared/text.ts';
import { count } from '../../../core/shared/units.ts';
import { isBestChosenWithoutScore, offeredWork, type RunResult } from '../../../core/views/result.ts';
import type { Style } from '../../output.ts';
import { plainAll, row, table } from '../layout.ts';
import { colouredStatus, failureLines, usageSummary } from '../phrases.ts';
import { viewOfKind } from './kinds.ts';
import { nextCommands } from './next-commands.ts';

const UNRANKED_NOTE =
  'pawl could not read the check’s output, so it could hardly tell a better turn from a worse one. A --metric, or a report in $PAWL_REPORT, would let it.';

/** A run's outcome or current state, what the run produced, and the commands to type next. */
export function resultLines(state: RunState, result: RunResult, style: Style, failuresShown = 5): string[] {
  const { outcome, pullRequest } = result;
  const { opinion, pull } = state.delivery;
  const { decisions } = state.steering;
  const failing = bestOf(state).judgement?.failing ?? 0;
  const statusWidth = Math.max(10, (outcome ?? result.state ?? '').length + 2);
  const lines = [row(style.bold(colouredStatus(result, style)), stripControlCharacters(result.reason), statusWidth)];
  const addRow = (label: string, text: string): void => {
    lines.push(row(style.dim(label), text));
  };
  const addList = (label: string, items: string[], prefix = ''): void => {
    if (items.length > 0) addRow(label, `${prefix}${formatList(plainAll(items), 10)}`);
  };

  if (failing > 0 && (lastTurnCall(state) || onlyJudges(state.spec))) {
    addRow('failing', count(failing, 'failure'));
    lines.push(...failureLines(result.failures, failing, failuresShown, style));
  }
  const change = changeText(state, result, style);
  if (change) addRow('change', change);
  for (const line of viewOfKind(state).outputLines(state, style)) lines.push(line);
  if (pullRequest) addRow('pull', pullRequestText(pullRequest));
  if (result.landed)
    addRow('landed', stripControlCharacters(`as ${result.landed.commit.slice(0, 8)} on ${result.landed.branch}`));
  if (result.notLanded) addRow('set aside', stripControlCharacters(result.notLanded));
  if (opinion && !pull && !result.landed) addRow('opinion', `A person ${opinion} it.`);
  if (decisions.length > 0) addRow('decided', decisions.map(({ what, by }) => `${what} by ${by}`).join(', '));
  if (!onlyJudges(state.spec) && isBestChosenWithoutScore(state)) addRow('note', UNRANKED_NOTE);
  for (const concern of result.concerns) addRow('concern', concernText(concern, style));
  addList('protected', editsToChecks(offeredWork(state).protectedEdits), 'edited: ');
  addList('undone', result.restored, 'edits to protected files: ');
  addList('undone', result.outOfScope, 'outside the scope: ');
  if (outcome !== 'met') addList('set aside', result.features?.setAside ?? []);
  addList('flaky', result.flaky);
  addRow('used', usageSummary(state, result.turns));

  const commands = nextCommands(state, result).map(([command, why]) => [`  ${style.cyan(command)}`, style.dim(why)]);
  return [...lines, '', ...table(commands)];
}

function concernText(concern: Concern, style: Style): string {
  const code = plainAll(codeOfConcern(concern)).map((line) =>
    line.startsWith('-') ? style.red(line) : style.green(line),
  );
  const ruling = concern.ruling ? plainAll([describeRuling(concern)]).map(style.dim) : [];
  return [...plainAll([describeConcern(concern)]), ...code, ...ruling].join('\n');
}

function pullRequestText({ number, state, ci }: NonNullable<RunResult['pullRequest']>): string {
  return state
    ? `Pull request #${number} is ${state}, and CI on this commit is ${ci}.`
    : `It went to pull request #${number}, which pawl does not follow.`;
}

/** Undefined when the run has no change and has taken no turn. */
function changeText(state: RunState, { outcome, branch }: RunResult, style: Style): string | undefined {
  const { changes, turn } = bestOf(state);
  const saved = uncheckedWork(state);
  const unchecked = saved && `turn ${saved.turn} is saved, but was not checked`;
  if (changes.length === 0) {
    if (!lastTurnCall(state) || onlyJudges(state.spec)) return undefined;
    if (unchecked) return unchecked;
    return state.work.unsaved ? 'none saved yet' : 'none: no turn did better than the start';
  }
  const sum = (part: 'added' | 'removed'): number => changes.reduce((total, change) => total + change[part], 0);
  let text = `${count(changes.length, 'file')}, ${style.green(`+${sum('added')}`)} ${style.red(`-${sum('removed')}`)}`;
  if (outcome !== 'met' && outcome !== 'reported' && !onlyJudges(state.spec)) {
    text += turn > 0 ? `, the best so far (turn ${turn})` : ', the best so far';
  }
  if (outcome && branch) text += `, on ${branch}`;
  if (unchecked) text += `; ${unchecked}`;
  return text;
}
