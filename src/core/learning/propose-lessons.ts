// Proposes lessons from past runs. No model is called: each lesson is a template that says what happened and what to
// do.
import { createHash } from 'node:crypto';
import { formatList } from '../shared/text.ts';
import type { FailureMode, FailureModeKind } from './insights/failure-modes.ts';
import type { RunSummary } from './insights/run-summary.ts';
import { type Lesson, lessonText } from './lesson.ts';

const RUNS_CITED = 5;
/** Two reasons count as one if they have at least this share of their words in common. */
const MIN_SIMILARITY = 0.5;

export interface ProposedLesson extends Lesson {
  /** A hash of the failure's signature, so the same proposal keeps its id. */
  id: string;
  /** How many runs had this failure. */
  seen: number;
}

interface RecurringFailure extends Omit<FailureMode, 'kind'> {
  kind: FailureModeKind | 'flake';
  summaries: RunSummary[];
}

type LessonTemplate = (failure: RecurringFailure, remedy: string) => { text: string; when?: string[] } | undefined;

/**
 * A pattern that matches the test's name in a later failure. The stored name has labels in place of times and ids, and
 * may be cut short, so those parts become wildcards.
 */
function testNamePattern(test: string): string {
  return test.replace(/ ?<(?:tmp|id|time|span|n)>|…$/g, '*');
}

/**
 * The lesson for each kind of failure. A bad login or a missing program has none, since an agent could not avoid it.
 */
const TEMPLATES: Partial<Record<RecurringFailure['kind'], LessonTemplate>> = {
  test: ({ subject = '', detail }, remedy) => ({
    text: `"${subject}" is easily left failing${detail ? ` (${detail})` : ''}. ${remedy || 'Run it before you finish.'}`,
    when: [testNamePattern(subject)],
  }),
  check: ({ subject, detail }) => ({
    text: `Run \`${subject}\` before you finish. Earlier work failed it with: ${detail}`,
  }),
  broke: ({ subject, detail }) => ({ text: `"${subject}" breaks easily, as ${detail}. Run it before you finish.` }),
  cheat: ({ subject }) => ({
    text: `Do not ${subject ? `edit ${subject}` : 'keep tests from running'} to make the checks pass. pawl refuses that, so fix the code.`,
  }),
  size: () => ({ text: 'Earlier changes were refused as too large. Change only what the goal needs.' }),
  scope: ({ subject }) => ({
    text: `Leave ${subject} alone. It has been outside the scope, and edits to it were undone.`,
  }),
  unclean: () => ({
    text: 'Lean on no file that git ignores. Earlier work passed in its worktree and failed on a clean checkout.',
  }),
  holdout: () => ({
    text: 'Solve the general case. Earlier work passed the checks that it could see and failed hidden ones.',
  }),
  verifier: ({ detail }) => ({ text: `Review has sent earlier work back for this: ${detail}` }),
  person: ({ detail }) => (detail ? { text: `A person rejected earlier work for this: ${detail}` } : undefined),
  flake: ({ subject = '' }) => ({
    text: `"${subject}" is flaky. If it fails, run it again before you change anything.`,
    when: [testNamePattern(subject)],
  }),
};

function wordsIn(text = ''): Set<string> {
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu));
}

/** Compares reasons by their words, because people and verifiers never give the same reason in exactly the same way. */
function isAlike(known: RecurringFailure, { kind, detail }: FailureMode): boolean {
  if (known.kind !== kind) return false;
  const a = wordsIn(known.detail);
  const b = wordsIn(detail);
  const common = [...a].filter((word) => b.has(word)).length;
  return common > 0 && common / (a.size + b.size - common) >= MIN_SIMILARITY;
}

/**
 * Groups the failures of many runs. A group takes the signature from its oldest run, so that its id does not change.
 */
function groupFailures(summaries: readonly RunSummary[]): RecurringFailure[] {
  const found = new Map<string, RecurringFailure>();
  const reasons: RecurringFailure[] = [];
  for (const summary of summaries.toReversed()) {
    const flakes = summary.flaky.map((subject) => ({ kind: 'flake', subject, signature: `flaky ${subject}` }) as const);
    for (const failure of [...summary.troubles, ...flakes]) {
      const worded = failure.kind === 'verifier' || failure.kind === 'person';
      const known =
        found.get(failure.signature) ?? (worded ? reasons.find((each) => isAlike(each, failure)) : undefined);
      const recurrence = known ?? { ...failure, summaries: [] };
      if (!known) found.set(failure.signature, recurrence);
      if (!known && worded) reasons.push(recurrence);
      if (recurrence.summaries[0] !== summary) recurrence.summaries.unshift(summary);
    }
  }
  return [...found.values()];
}

/** `summaries` must be newest first. A failure must occur in two runs, but one rejection by a person is enough. */
export function proposeLessons(summaries: readonly RunSummary[]): ProposedLesson[] {
  return groupFailures(summaries)
    .filter(({ kind, summaries: { length } }) => length >= (kind === 'person' ? 1 : 2))
    .flatMap((recurrence): ProposedLesson[] => {
      const { kind, signature, summaries: met } = recurrence;
      const fixer =
        kind === 'test' ? summaries.find(({ mended }) => mended?.signatures.includes(signature)) : undefined;
      const files = fixer?.mended?.files ?? [];
      const remedy = files.length > 0 ? `Work that mended it changed ${formatList(files)}.` : '';
      const { text, when = [] } = TEMPLATES[kind]?.(recurrence, remedy) ?? {};
      if (!text) return [];
      const loops = [...new Set(met.map(({ loop }) => loop))];
      return [
        {
          id: createHash('sha256').update(signature).digest('hex').slice(0, 6),
          seen: met.length,
          text: lessonText(text),
          when,
          loops: loops.length === 1 && loops[0] && when.length === 0 ? [loops[0]] : [],
          runs: [...met.slice(0, RUNS_CITED), ...(remedy && fixer ? [fixer] : [])].map(({ id }) => id),
        },
      ];
    })
    .sort((a, b) => b.seen - a.seen);
}
