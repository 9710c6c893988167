// From the agents that were named to one for every role.

import type { Goal } from '../../core/goal/goal.ts';
import type { Role } from '../../core/journal/agent.ts';
import { InputError } from '../../core/shared/errors.ts';
import type { Layer } from './schema.ts';

export type Roles = Pick<
  Goal,
  | 'agent'
  | 'repair'
  | 'verifier'
  | 'reporter'
  | 'planner'
  | 'judge'
  | 'ladders'
  | 'candidates'
  | 'approaches'
  | 'fanout'
  | 'plan'
>;

const isNone = ([first = '']: readonly string[] = []): boolean => /^(none|false|no|off)$/i.test(first);

/** Where the builder is a ladder, its top rung verifies, plans and judges. A `cmd:` is not assumed to know how. */
function laddersOf(keys: Layer, build: string[], fanout: number): Partial<Record<Role, string[]>> {
  const top = build.at(-1) as string;
  const reviewer = [top.startsWith('cmd:') ? 'none' : top];
  const verify = keys.verifier ?? reviewer;
  const judge = keys.judge ?? (isNone(reviewer) || isNone(verify) ? reviewer : verify);
  return {
    build,
    repair: keys.repair,
    report: keys.reporter,
    verify: isNone(verify) ? undefined : verify,
    plan: keys.plan ? (keys.planner ?? [top]) : undefined,
    judge: fanout > 1 && !isNone(judge) ? judge : undefined,
  };
}

/** `usual` is the builder where none is named. */
export function rolesOf(keys: Layer, usual: () => string): Roles {
  const { candidates, approaches, plan } = keys;
  const fanout = keys.fanout ?? Math.max(candidates?.length ?? 1, approaches?.length ?? 1);
  if (fanout > 16) throw new InputError(`A fan-out has at most 16 candidates, and ${fanout} are named.`);
  const build = keys.agent ?? [candidates?.[0] ?? usual()];
  const all = laddersOf(keys, build, fanout);
  const ladders = Object.entries(all).filter(([, specs = []]) => specs.length > 1);
  return {
    agent: build[0] as string,
    repair: (all.repair ?? build)[0] as string,
    verifier: all.verify?.[0] ?? null,
    reporter: all.report?.[0],
    planner: all.plan?.[0],
    judge: all.judge?.[0],
    plan: plan || undefined,
    ...(fanout > 1 && { fanout, candidates, approaches }),
    ...(ladders.length > 0 && { ladders: Object.fromEntries(ladders) }),
  };
}

/** Every agent that a run may call. */
export function specsOf({
  agent,
  repair,
  verifier,
  reporter,
  planner,
  judge,
  ladders = {},
  candidates = [],
}: Roles): string[] {
  const specs = [agent, repair, verifier, reporter, planner, judge, ...Object.values(ladders).flat(), ...candidates];
  return [...new Set(specs.filter((spec) => typeof spec === 'string'))];
}
