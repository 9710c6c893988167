// The facts that an audit gathers before it rates the repository.
import type { Loop } from '../../loops/loop.ts';
import type { Audit } from './report.ts';

/** The results of running the checks. */
export interface CheckFacts extends Pick<Audit, 'checks' | 'faults' | 'warnings'> {
  /** Why no check could be run, and what to do about it. */
  obstacle?: { why: string; do: string };
}

/** The settings of a valid loop file, with the defaults from .pawl/config.yaml applied. */
export interface LoopFileSettings {
  loop: Loop;
  /** The commands of the loop's checks. */
  checks: string[];
  verifier: boolean;
  ownDaily: boolean;
  sandbox: boolean;
  scoped: boolean;
}

export interface LoopHistory {
  /** `somehow`: the loop has fired, but perhaps only by hand. */
  fired: 'never' | 'somehow' | 'by-trigger';
  /** Why the loop cannot start a run now. */
  halt?: string;
}

export type LoopFacts = { name: string; file: string } & ({ error: string } | (LoopFileSettings & LoopHistory));

export interface RunHistory {
  /** An agent that a run would find here. */
  agent?: string;
  runs: number;
  met: number;
  /** Whether a verifier is installed for goals or for a loop, or has given a verdict in this repository. */
  verifier: boolean;
}

export interface AuditFacts extends CheckFacts, RunHistory, Pick<Audit, 'repository' | 'checksFrom'> {
  loops: LoopFacts[];
  /** The project's usual checks that the audit did not use. */
  unused: { run: string; stage: string }[];
  /** The number of accepted lessons. `cases` is the number of saved cases. */
  lessons: number;
  cases: number;
}

export function validLoops(loops: readonly LoopFacts[]): Extract<LoopFacts, LoopFileSettings>[] {
  return loops.filter((facts) => 'loop' in facts);
}

export function hasTrigger({ on }: Loop): boolean {
  return Boolean(on.schedule || on.files?.length || on.webhook || on.github || on.handOff);
}
