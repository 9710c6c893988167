import { firstAgentOnPath } from '../../agents/load-agent.ts';
import { listAgentSpecs, resolveRoles } from '../../config/goal/roles.ts';
import { startsModel } from '../../core/security/confinement-options.ts';
import { type AskConsent, chooseConfiner } from '../../runs/exec/confinement/machine.ts';
import { onFleet, type Project } from '../project.ts';

/**
 * Decides before any loop fires whether its agents may run on this machine, so that a refusal uses up no trigger.
 * Without `name`, all loops are checked. A loop that asks for the sandbox is checked separately, when it fires.
 */
export async function requireConfinement(project: Project, ask?: AskConsent, name?: string): Promise<void> {
  const specs = project.catalog.definitions
    .filter(({ loop, keys }) => (name ?? loop.name) === loop.name && !keys.sandbox && !keys.unconfined)
    .flatMap(({ keys }) => listAgentSpecs(resolveRoles(keys, () => firstAgentOnPath(project.env) ?? 'a CLI')));
  if (startsModel(specs) && !onFleet(project)) await chooseConfiner({}, specs, project.env, ask);
}
