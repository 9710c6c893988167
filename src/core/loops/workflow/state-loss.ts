// Whether the state that a job of the Actions workflow found is the latest. With an older state or none, the loops
// would have their budgets back, and would handle items again.

export interface StateEvidence {
  /** The id of the job that saved the state, if the cache had one. */
  savedBy?: string;
  /** The id of the latest job that ran pawl, as recorded on `origin`. */
  latestJob?: string;
  /** GitHub's own history shows that the workflow has run pawl. */
  ranBefore: boolean;
}

export type StateLoss = 'missing' | 'outdated';

export function findStateLoss({ savedBy, latestJob, ranBefore }: StateEvidence): StateLoss | undefined {
  if (savedBy === undefined) return latestJob !== undefined || ranBefore ? 'missing' : undefined;
  return latestJob === undefined || latestJob === savedBy ? undefined : 'outdated';
}
