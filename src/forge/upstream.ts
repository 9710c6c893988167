// A run in a fork uses the fork's own issues and pull requests, unless a person asks for those of its upstream.
import { InputError } from '../core/shared/errors.ts';
import type { Forge } from './forge.ts';

/** `expected` is the upstream that a run started with. */
export async function requireUpstream(origin: Forge, expected?: string): Promise<Forge> {
  if (!origin.findUpstream) throw new InputError(`--upstream does not work on ${origin.name}.`);
  const upstream = await origin.findUpstream();
  if (!upstream) throw new InputError(`--upstream needs origin to be a fork, and ${origin.repository} is not one.`);
  if (expected !== undefined && upstream.repository !== expected)
    throw new InputError(`${origin.repository} is now a fork of ${upstream.repository}, and not of ${expected}.`);
  return upstream;
}

/** A pull request must hold only the run's work. `start` is the commit that the work starts from. */
export async function requireStartInUpstream(upstream: Forge, branch: string, start: string): Promise<void> {
  if (await upstream.branchHasCommit?.(branch, start)) return;
  throw new InputError(
    `${upstream.repository} has no branch ${branch} with the commit ${start.slice(0, 8)}, so a pull request would hold other commits of your fork. Start from a branch that is in step with the upstream.`,
  );
}

/** For a run that does not use the upstream. Undefined if `origin` is not a fork. */
export async function describeFork(origin: Forge): Promise<string | undefined> {
  const upstream = await origin.findUpstream?.();
  return (
    upstream &&
    `origin is a fork, and pawl uses ${origin.repository} itself. For the issues and pull requests of ${upstream.repository}, add --upstream.`
  );
}
