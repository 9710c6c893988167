// Why pawl refused a turn's work. A run that ends unmet proves nothing by itself: so does one whose agent script is broken.
import { expect } from 'vitest';

/** What pawl prints for each kind of refusal. */
export const REFUSED = {
  protectedEdit: (files) =>
    `refused: The change gains only by its edits to protected files: with ${files} as at the start`,
  vanishedTest: (name) => `refused: 1 test that ran at the start vanished or became skipped: "${name}"`,
  runsNoTest: (file) => `refused: ${file} could not load at the start, and now runs no test`,
  cleanCheckout: 'the checks pass in the worktree and fail on a clean checkout',
  holdout: 'the checks pass, and a holdout fails',
};

/** Expects that the run's only turn was refused for this reason, which is one of `REFUSED`. */
export function expectRefused(run, refusal) {
  expect(run, run.stderr).toMatchObject({ outcome: 'over-budget', turns: 1 });
  expect(run.stderr).toContain(refusal);
}

/** What a run's first turn touched, and how it was ranked or refused. A child's or a loop's run does not print this. */
export async function firstTurn(p, id) {
  return (await p.json(['show', id])).calls[0];
}
