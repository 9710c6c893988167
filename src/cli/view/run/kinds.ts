// What the terminal shows differently for each kind of run.

import type { JournalEntry } from '../../../core/journal/events.ts';
import type { RunKindName } from '../../../core/journal/run-kind.ts';
import { kindOf } from '../../../core/journal/run-kind.ts';
import type { RunState } from '../../../core/journal/state.ts';
import type { RunResult } from '../../../core/views/result.ts';
import type { Style } from '../../output.ts';
import type { NextCommand } from '../phrases.ts';
import { reportAndActionLines } from './actions.ts';
import type { HeaderRow } from './agents.ts';
import { goalAgentRows, verifierRows, workingAgentRows } from './agents.ts';
import { evaluationLines, experimentCommands, experimentEventLines, experimentHeaderRows } from './experiment.ts';
import { landingEventLines, landingLines } from './landing.ts';
import { commandsAfterJudging } from './outside.ts';
import { subrunAndSteeringLines } from './subruns.ts';

export interface KindView {
  /** The rows of the header that say which agents do the work. */
  agentRows(state: RunState): HeaderRow[];
  /** Progress lines for the events that `progressLines` does not handle itself. */
  eventLines(entry: JournalEntry, state: RunState, style: Style): string[];
  /** What the run produced apart from a change, such as a report, actions or measurements. */
  outputLines(state: RunState, style: Style): string[];
  /** Commands to suggest in place of the usual ones. Undefined when the usual ones apply. */
  nextCommands?(state: RunState, result: RunResult): NextCommand[] | undefined;
}

const KIND_VIEWS: Record<RunKindName, KindView> = {
  goal: {
    agentRows: goalAgentRows,
    eventLines: subrunAndSteeringLines,
    outputLines: reportAndActionLines,
  },
  report: {
    agentRows: workingAgentRows,
    eventLines: subrunAndSteeringLines,
    outputLines: reportAndActionLines,
  },
  experiment: {
    agentRows: experimentHeaderRows,
    eventLines: experimentEventLines,
    outputLines: evaluationLines,
    nextCommands: experimentCommands,
  },
  landing: {
    agentRows: () => [],
    eventLines: landingEventLines,
    outputLines: landingLines,
    nextCommands: (_, { id, outcome }) => (outcome ? [] : [[`pawl watch ${id}`, 'follow it']]),
  },
  check: {
    agentRows: verifierRows,
    eventLines: () => [],
    outputLines: () => [],
    nextCommands: commandsAfterJudging,
  },
  conversation: {
    agentRows: verifierRows,
    eventLines: () => [],
    outputLines: () => [],
    nextCommands: commandsAfterJudging,
  },
  combination: {
    agentRows: () => [],
    eventLines: () => [],
    outputLines: () => [],
  },
};

export function viewOfKind(state: RunState): KindView {
  return KIND_VIEWS[kindOf(state.spec).name];
}
