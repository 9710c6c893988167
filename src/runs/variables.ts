import type { Needs } from '../agents/adapter.ts';
import { passedOn, withGitSettings, withoutFleet } from '../core/loops/variables.ts';
import type { Env } from '../process/which.ts';
import { remotesOf } from '../workspace/remote.ts';
import type { Site, Surroundings } from './context.ts';

/**
 * The environment of an agent or a check. Under an order only pawl acts outside, so they get the few variables that
 * they need, and a git that does not push to the repository's remotes by itself.
 */
export async function variablesFor(
  context: Surroundings,
  site: Site,
  needs: Needs | undefined,
  setup: boolean,
): Promise<Env> {
  const { repository, journal } = context;
  const { order, goal } = journal.state;
  if (!order) return withoutFleet(site.env);
  const listed = order.foreign ? [] : [...(order.env ?? []), ...(goal.sandbox?.env ?? [])];
  const wanted = (name: string): boolean =>
    !order.env || listed.includes(name) || (needs?.variables.test(name) ?? false);
  context.remotes ??= await remotesOf(repository);
  // A beginning is enough for git, and an address may hold a token.
  const addresses = [...context.remotes.values()].map((address) =>
    address.replace(/^(https?:\/\/[^/@]{0,3})[^/]*@.*/, '$1'),
  );
  return withGitSettings(passedOn(site.env, repository.env, wanted), [
    ...addresses.map((address) => ['url.only-pawl-pushes://.pushInsteadOf', address] as const),
    // An install may need to sign in for a private package.
    ...(setup ? [] : [['credential.helper', ''] as const]),
  ]);
}
