import { rolesOf, specsOf } from '../../config/goal/roles.ts';
import { startsModel } from '../../core/security/confinement-options.ts';
import { type AskConsent, chooseConfiner } from '../../runs/exec/confinement/machine.ts';
import { onFleet, type Project } from '../project.ts';

/**
 * Settles before any loop fires whether its agents may run here, so that no trigger is used up by a refusal. Without
 * `name` it does so for every loop. One that asks for the sandbox is refused by itself, when it fires.
 */
export async function requireConfinement(project: Project, ask?: AskConsent, name?: string): Promise<void> {
  const specs = project.catalog.definitions
    .filter(({ loop, keys }) => (name ?? loop.name) === loop.name && !keys.sandbox && !keys.unconfined)
    .flatMap(({ keys }) => specsOf(rolesOf(keys, () => 'a CLI')));
  if (startsModel(specs) && !onFleet(project)) await chooseConfiner({}, specs, project.env, ask);
}
