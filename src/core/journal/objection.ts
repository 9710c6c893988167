import type { Failure } from '../checks/result.ts';

/** Why work that merges cleanly cannot go on a branch: checks fail there, or the `commit-msg` hook refuses it. */
export type Objection = { kind: 'failures'; failures: Failure[] } | { kind: 'message'; output: string };
