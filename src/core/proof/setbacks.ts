// The ways in which a gate can send work back, and what agents and people are told about each.

export interface SetbackTexts {
  /** A few words, for a badge on the board. */
  label: string;
  /** For the terminal's progress. */
  progress: string;
  /** A sentence about the turn, for the notes on earlier turns in a prompt. */
  history: string;
  /** Tells the next turn what to do, where the failures and the verifier's reasons do not. */
  advice?: string;
}

/** Rankings store the keys, so a key must never change. */
const TEXTS = {
  clean: {
    label: 'fails on a clean checkout',
    progress: 'the checks pass in the worktree and fail on a clean checkout',
    history: 'The checks failed on a clean checkout.',
    advice:
      'The checks pass in this worktree and fail on a clean checkout of the same commit. The change depends on something that git does not hold, such as an ignored file or an edit in node_modules.',
  },
  features: {
    label: 'breaks a feature',
    progress: 'a feature that had passed is broken',
    history: 'It broke a feature that had passed.',
    advice: 'A feature of the plan that had passed is now broken.',
  },
  holdout: {
    label: 'a holdout fails',
    progress: 'the checks pass, and a holdout fails',
    history: 'The checks passed and a hidden check failed.',
    advice:
      'The checks pass, but a hidden check (a holdout) failed. Meet the goal in general, not only for the cases that you can see.',
  },
  flaky: {
    label: 'still flaky',
    progress: 'the checks passed, and failed again on the same code',
    history: 'The checks passed once, and failed again on the same code.',
    advice: 'The checks passed by chance: what is listed below still fails now and then. Find out why, and fix that.',
  },
  'no-gain': {
    label: 'no gain',
    progress: 'no gain over the best so far',
    history: 'The checks passed, and it was no gain over the best so far.',
  },
  rejected: {
    label: 'the verifier rejects it',
    progress: 'the checks pass, and the verifier rejects the change',
    history: 'The checks passed and the reviewer rejected it.',
  },
  'no-verdict': {
    label: 'no verdict',
    progress: 'the checks pass, and the verifier gave no verdict',
    history: 'The checks passed.',
  },
} satisfies Record<string, SetbackTexts>;

export type Setback = keyof typeof TEXTS;

export const SETBACKS: Record<Setback, SetbackTexts> = TEXTS;
