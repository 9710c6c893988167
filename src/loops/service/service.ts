// Builds the file that keeps a repository's loops running unattended.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { MANIFESTS } from '../../agents/manifests.ts';
import { userHome } from '../../agents/shared/login-status.ts';
import { listAgentSpecs, resolveRoles } from '../../config/goal/roles.ts';
import { formatList, shellQuote } from '../../core/shared/text.ts';
import type { Project } from '../project.ts';
import { actionsWorkflow } from './github-actions.ts';
import { launchdAgent, type ServiceUnit, systemdUnit } from './units.ts';

export const SERVICES = ['systemd', 'launchd', 'actions'] as const;

export interface ServiceFile {
  file: string;
  text: string;
  /** What the user does next. */
  next: string[];
}

/** `pawl` is the program and the arguments that start pawl. No secret is ever written. */
export function buildService(project: Project, kind: (typeof SERVICES)[number], pawl: readonly string[]): ServiceFile {
  const { env, place, store, catalog } = project;
  const loops = catalog.definitions.map(({ loop }) => loop);
  const channels = loops.flatMap(({ permits }) =>
    permits.flatMap((permit) => (permit.kind === 'notify' && permit.urlEnv) || []),
  );
  const tokens = loops.flatMap(({ source = [] }) =>
    source.flatMap((each) => (each.kind === 'slack' ? each.tokenEnv : [])),
  );
  const secrets = [...new Set([...channels, ...tokens, ...loops.flatMap((loop) => loop.env)])];
  if (kind === 'actions') return actionsService(project, secrets);

  const home = userHome(env);
  const hash = createHash('sha256').update(place.checkout).digest('hex').slice(0, 6);
  const name = `pawl-${path.basename(place.checkout).replace(/[^\w.-]+/g, '-')}-${hash}`;
  const config = env.XDG_CONFIG_HOME || path.join(home, '.config');
  const unit: ServiceUnit = {
    name,
    checkout: place.checkout,
    envFile: path.join(config, 'pawl', `${name}.env`),
    log: path.join(store.home, `${name}.log`),
    command: [...pawl.map((file) => fs.realpathSync(file)), 'serve'],
    variables: { PATH: env.PATH ?? '', PAWL_HOME: store.home },
  };
  const needed = [...secrets, ...loops.flatMap(({ on }) => on.webhook?.secretEnv ?? [])];
  const keys = `If the loops need variables (${formatList([...needed, 'an agent’s API key'], 20)}), put NAME=value lines in ${unit.envFile}. Then:`;
  if (kind === 'launchd') {
    const file = path.join(home, 'Library', 'LaunchAgents', `${name}.plist`);
    const next = [keys, `  launchctl bootstrap gui/$(id -u) ${shellQuote(file)}`, `  tail -f ${shellQuote(unit.log)}`];
    return { file, text: launchdAgent(unit), next };
  }
  return {
    file: path.join(config, 'systemd', 'user', `${name}.service`),
    text: systemdUnit(unit),
    next: [
      keys,
      `  systemctl --user daemon-reload && systemctl --user enable --now ${name}`,
      '  loginctl enable-linger    # to keep it going after you log out',
      `  journalctl --user -fu ${name}`,
    ],
  };
}

function actionsService({ place, catalog }: Project, secrets: readonly string[]): ServiceFile {
  const { definitions } = catalog;
  // The job's machine has no agent yet, so a loop that names none gets the first CLI.
  const [defaultCli] = MANIFESTS;
  const specs = definitions.flatMap(({ keys }) => listAgentSpecs(resolveRoles(keys, () => defaultCli.name)));
  const names = specs.length > 0 ? specs.map((spec) => spec.split(':')[0]) : [defaultCli.name];
  const clis = MANIFESTS.filter(({ name }) => names.includes(name));
  const all = [...new Set([...clis.map(({ apiKeyVariables }) => apiKeyVariables[0]), ...secrets])];
  const text = actionsWorkflow({
    packages: clis.map(({ npmPackage }) => npmPackage),
    secrets: all,
    sandbox: definitions.length === 0 || definitions.some(({ keys }) => keys.sandbox || !keys.unconfined),
  });
  const next = [
    'In the repository’s settings, set the variable PAWL_PACKAGE to what npm installs pawl from, such as a git URL.',
    ...(all.length > 0 ? [`Add the secrets ${formatList(all, 20)}.`] : []),
    'Then commit the workflow. To approve or reject a run, start the workflow by hand with its id.',
  ];
  return { file: path.join(place.checkout, '.github', 'workflows', 'pawl.yml'), text, next };
}
