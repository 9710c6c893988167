// The message of a run's commit.

import { sanitizeCommitMessage } from '../forge/sanitize.ts';
import { isHeldByPerson, parentCommitOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { clip, stripControlCharacters } from '../shared/text.ts';

const SUBJECT_CHARACTERS = 72;
const BODY_COLUMNS = 72;
export const MESSAGE_CHARACTERS = 4000;
/** It has two words or more. The dot of "e.g." or "etc." ends no sentence. */
const FIRST_SENTENCE = /^\S+ .+?(?<!\b(?:\w\.\w|etc|vs))\.(?=\s|$)/;

/** The builder's latest message, or else one made from the goal. */
export function commitMessageOf(state: RunState): string {
  const { assignment, goal } = state.spec;
  const { revision, notes } = state.steering;
  // Once work is on a branch, a revision becomes a commit of its own.
  const followUp = revision?.isFollowUp ? revision : undefined;
  const ofWinner = followUp
    ? undefined
    : state.subruns.children.find(({ kind, number }) => kind === 'candidate' && number === state.subruns.choice?.winner)
        ?.result?.message;
  const written = state.agents.calls.slice(followUp?.call ?? 0).findLast(({ message }) => message)?.message ?? ofWinner;
  // A loop's goal goes on with instructions and an item's text, which do not belong in the history.
  const isPadded = (assignment && !state.delivery.pullRequestedFor) || state.spec.origin.fixes;
  const wish = isPadded ? firstLine(goal.text) : goal.text;
  const message = written ?? messageFromText(revision && addsCommit(state) ? (notes[revision.note] ?? wish) : wish);
  if (!assignment) return message;
  // A child does not know whose text its parent works on.
  const outside = state.spec.parent !== undefined || assignment.items.some((item) => item.outside);
  return sanitizeCommitMessage(message, outside);
}

/** Whether the builder's work comes on top of commits that stay: a plan's features, or work that is on a branch. */
export function addsCommit(state: RunState): boolean {
  return Boolean(state.steering.revision?.isFollowUp) || state.work.checkpoints.some(({ by }) => by === 'features');
}

export function firstLine(text: string): string {
  return text.trim().split('\n')[0] ?? '';
}

/** The subject is the first line or sentence if that fits, and otherwise its first words. Nothing of the text is lost. */
export function messageFromText(text: string): string {
  const whole = clip(
    stripControlCharacters(text)
      .trim()
      .replace(/^#+\s*/, ''),
    MESSAGE_CHARACTERS,
  );
  const line = firstLine(whole);
  const sentence = FIRST_SENTENCE.exec(line)?.[0];
  const fitting = [line, sentence].find((start) => start && start.length <= SUBJECT_CHARACTERS);
  const subject = fitting ?? clip(wrap(line, SUBJECT_CHARACTERS)[0] ?? '', SUBJECT_CHARACTERS);
  const body = whole.slice(fitting?.length ?? 0).trim();
  const lines = body.split('\n').flatMap((each) => wrap(each, BODY_COLUMNS));
  return [subject.replace(/[.:;,]$/, ''), lines.join('\n')].filter(Boolean).join('\n\n');
}

/** An agent's message as git would store it, with an empty line after the subject. Undefined if it has no text. */
export function tidyMessage(written: string): string | undefined {
  const text = clip(stripControlCharacters(written).trim(), MESSAGE_CHARACTERS).replace(/[ \t]+$/gm, '');
  const subject = firstLine(text);
  return [subject, text.slice(subject.length).replace(/^\n+/, '')].filter(Boolean).join('\n\n') || undefined;
}

function wrap(line: string, columns: number): string[] {
  const lines: string[] = [];
  for (const word of line.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < columns) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** An earlier commit of this tree, unless the turn has just given the change another message. */
export function reusableCommit(state: RunState, tree: string): string | undefined {
  const earlier = state.work.checkpoints.findLast((checkpoint) => checkpoint.tree === tree);
  if (isHeldByPerson(state)) return earlier?.commit;
  // A new message for no change would make an empty commit.
  if (tree === state.spec.origin.tree || earlier?.commit === parentCommitOf(state)) return earlier?.commit;
  const withoutTurn = { ...state, agents: { ...state.agents, calls: state.agents.calls.slice(0, -1) } };
  return commitMessageOf(withoutTurn) === commitMessageOf(state) ? earlier?.commit : undefined;
}
