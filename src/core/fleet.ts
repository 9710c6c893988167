// Rules for runs that workers drive, none of whom shares a disk with another.
import { parentOf, type RunState } from './state.ts';

/** Where a run's commits wait on `origin`. */
export const SHARED_REFS = 'refs/pawl/';
/** A run that its workers keep dying under is given up. */
export const MOST_CRASHES = 5;

export interface FleetSettings {
  address: string;
  namespace: string;
  apiKey?: string;
  /** Paths of PEM files, and the name to expect of the server. */
  tls?: { ca?: string; cert?: string; key?: string; serverName?: string };
  /** A worker that is silent for this long loses its runs. */
  failoverMs: number;
  stepsAHistory?: number;
}

/** Every commit that a worker needs to go on with a run. An experiment has a blank repository, which each makes for itself. */
export function commitsOf(state: RunState): string[] {
  if (state.order?.experiment) return [];
  const kept = state.checkpoints.flatMap(({ commit, whole, restored, sinceFeatures }) => [
    ...[commit, whole],
    ...[restored?.commit, sinceFeatures?.restored?.commit],
  ]);
  const children = state.children.map(({ result }) => result?.commit);
  return [...new Set([parentOf(state), ...kept, ...children])].filter((commit) => commit !== undefined);
}

/** What stays on `origin` of a run that can go no further: its result, unless that is empty or on a branch there. */
export function keptAfter({ checkpoints, best, agenda }: RunState): string[] {
  const { commit = '', changes = [] } = checkpoints[best] ?? {};
  const delivered = agenda?.actions.some((action) => action.status === 'done' && action.commit === commit);
  return changes.length > 0 && !delivered ? [commit] : [];
}

/** The CLIs that a worker must have for these agents. A command is taken on trust. */
export function clisFor(specs: readonly string[]): string[] {
  return [...new Set(specs.map((spec) => spec.split(':')[0] ?? ''))].filter((name) => name !== 'cmd' && name !== 'acp');
}
