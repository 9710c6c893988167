// Gives every role its agents, from the agents that the user named.

import type { Goal } from '../../core/goal/goal.ts';
import type { Role } from '../../core/journal/agent.ts';
import { NO_BUILDER } from '../../core/journal/outside-work.ts';
import { InputError } from '../../core/shared/errors.ts';
import { MAX_CANDIDATES } from './input.ts';
import type { Layer } from './schema.ts';

/** The goal keys that this file resolves. */
export type RoleKey =
  'agent' | 'repair' | 'verifier' | 'reporter' | 'planner' | 'judge' | 'candidates' | 'approaches' | 'fanout' | 'plan';

export type Roles = Pick<Goal, RoleKey | 'ladders'>;

const isNone = ([first = '']: readonly string[] = []): boolean => /^(none|false|no|off)$/i.test(first);

/**
 * By default the builder's strongest agent also verifies, plans and judges. A `cmd:` agent does not verify or judge by
 * default, because pawl cannot assume that the command knows how.
 */
function resolveLadders(keys: Layer, build: string[], fanout: number): Partial<Record<Role, string[]>> {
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

/** `defaultBuilder` is called only if the keys name no builder. */
export function resolveRoles(keys: Layer, defaultBuilder: () => string): Roles {
  const { candidates, approaches, plan } = keys;
  const fanout = keys.fanout ?? Math.max(candidates?.length ?? 1, approaches?.length ?? 1);
  if (fanout > MAX_CANDIDATES)
    throw new InputError(`A fan-out has at most ${MAX_CANDIDATES} candidates, and ${fanout} are named.`);
  const build = keys.agent ?? [candidates?.[0] ?? defaultBuilder()];
  const all = resolveLadders(keys, build, fanout);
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
export function listAgentSpecs(roles: Roles): string[] {
  const { agent, repair, verifier, reporter, planner, judge, ladders = {}, candidates = [] } = roles;
  const specs = [agent, repair, verifier, reporter, planner, judge, ...Object.values(ladders).flat(), ...candidates];
  return [...new Set(specs.filter((spec) => typeof spec === 'string'))].filter((spec) => spec !== NO_BUILDER);
}
