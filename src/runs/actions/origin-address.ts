import { chooseAddress, isFullAddress } from '../../core/forge/remote-address.ts';
import { gitInCheckout, listRemotes } from '../../workspace/git/remote.ts';
import type { Repository } from '../../workspace/git/repository.ts';

/** The address by which pawl finds the forge of `origin`. A shorthand is expanded as git expands it. */
export async function readOriginAddress(repository: Repository): Promise<string | undefined> {
  const written = (await listRemotes(repository)).get('origin');
  if (written === undefined || isFullAddress(written)) return written;
  return chooseAddress(written, await gitInCheckout(repository).text(['ls-remote', '--get-url', 'origin']));
}
