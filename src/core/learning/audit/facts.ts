// What an audit has gathered before it judges.
import type { Loop } from '../../loops/loop.ts';
import type { Audit } from './report.ts';

/** What came of running the checks. */
export interface Trials extends Pick<Audit, 'checks' | 'faults' | 'warnings'> {
  /** Why no check could be run, and what to do about it. */
  obstacle?: { why: string; do: string };
}

/** What a valid loop file gives its runs, with the defaults of .pawl/config.yaml. */
export interface LoopTerms {
  loop: Loop;
  /** Their commands. */
  checks: string[];
  verifier: boolean;
  ownDaily: boolean;
  sandbox: boolean;
  scoped: boolean;
}

export interface LoopHistory {
  /** `somehow` may have been by hand. */
  fired: 'never' | 'somehow' | 'by-trigger';
  /** Why it starts nothing now. */
  halt?: string;
}

export type LoopFacts = { name: string; file: string } & ({ fault: string } | (LoopTerms & LoopHistory));

export interface History {
  /** An agent that a run would find here. */
  agent?: string;
  runs: number;
  met: number;
  /** A verifier is installed for goals or a loop, or has given a verdict here. */
  verifier: boolean;
}

export interface Facts extends Trials, History, Pick<Audit, 'repository' | 'checksFrom'> {
  loops: LoopFacts[];
  /** The project's usual checks that the audit did not use. */
  unused: { run: string; stage: string }[];
  /** How many are accepted, and how many saved. */
  lessons: number;
  cases: number;
}

export function validLoops(loops: readonly LoopFacts[]): Extract<LoopFacts, LoopTerms>[] {
  return loops.filter((facts) => 'loop' in facts);
}

export function hasTrigger({ on }: Loop): boolean {
  return Boolean(on.schedule || on.files?.length || on.webhook || on.github || on.handOff);
}
