// What a check has found, as one list of notes on places in the code. Each report is made from it.

import { testId } from '../../checks/findings.ts';
import type { Failure } from '../../checks/result.ts';
import type { Checkpoint } from '../../journal/checkpoint.ts';
import type { Concern } from '../../journal/concern.ts';
import type { PlantedFault, SecretFinding } from '../../journal/facts.ts';
import { endingOf, factsOf, headOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { codeOfConcern, describeRuling, isOpen } from '../../proof/concerns/list.ts';

export interface CheckNote {
  /** Tells kinds of notes apart, as in `failure/test` or `concern/suppression`. */
  rule: string;
  /** An `error` fails the change, a `warning` needs a person, and a `note` is for information. */
  level: 'error' | 'warning' | 'note';
  title: string;
  text: string;
  file?: string;
  line?: number;
}

export function listCheckNotes(state: RunState): CheckNote[] {
  const head = headOf(state);
  const { failures = [], concerns = [] } = head.judgement ?? {};
  const notes = [
    ...refusalNotes(head),
    ...failures.map(failureNote),
    ...concerns.map(concernNote),
    ...(factsOf(state, head).secrets ?? []).map(secretNote),
    ...(factsOf(state, head).faults?.planted ?? []).filter(({ noticed }) => !noticed).map(faultNote),
  ];
  const ending = endingOf(state);
  if (!ending || ending.outcome === 'met') return notes;
  // An ending that no place explains must still show, or the report would look clean.
  const level = ending.outcome === 'needs-human' ? 'warning' : 'error';
  const isExplained = level === 'error' && notes.some((note) => note.level === level);
  return isExplained ? notes : [{ rule: ending.outcome, level, title: ending.outcome, text: ending.reason }, ...notes];
}

function refusalNotes({ judgement }: Checkpoint): CheckNote[] {
  if (!judgement?.refusal) return [];
  const { kind, reason, paths = [] } = judgement.refusal;
  const note: CheckNote = { rule: `refused/${kind}`, level: 'error', title: 'Refused', text: reason };
  return paths.length > 0 ? paths.map((file) => ({ ...note, file })) : [note];
}

function failureNote({ check, kind, test, group, file, line, expected, actual, message }: Failure): CheckNote {
  const compared = kind !== 'metric' && expected !== undefined && actual !== undefined;
  return {
    rule: `failure/${kind}`,
    level: 'error',
    title: test ? testId({ name: test, group: group === file ? undefined : group }) : check,
    text: compared ? `Expected ${expected}, got ${actual}.` : message,
    file,
    line,
  };
}

function concernNote(concern: Concern): CheckNote {
  const { kind, file, line, detail } = concern;
  return {
    rule: `concern/${kind}`,
    level: isOpen(concern) ? 'warning' : 'note',
    title: `Concern: ${kind.replaceAll('-', ' ')}`,
    text: [detail, describeRuling(concern), ...codeOfConcern(concern)].join('\n'),
    file,
    line,
  };
}

function secretNote({ path, line }: SecretFinding): CheckNote {
  return { rule: 'secret', level: 'warning', title: 'Secret', text: 'This may be a secret.', file: path, line };
}

function faultNote({ file, line, before, after }: PlantedFault): CheckNote {
  const text = `No test failed with this edit:\n- ${before}\n+ ${after}`;
  return { rule: 'unnoticed-fault', level: 'note', title: 'No test notices a fault here', text, file, line };
}
