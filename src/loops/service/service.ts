// Builds the file that keeps a repository's loops running unattended.

import { createHash } from 'node:crypto';
import path from 'node:path';
import { userHome } from '../../agents/shared/login-status.ts';
import { findUserFile } from '../../config/context.ts';
import { readMcpFile } from '../../config/mcp-file.ts';
import { readUserSettings } from '../../config/user-settings.ts';
import { FOLDER_VARIABLES, variablesIn } from '../../core/goal/mcp.ts';
import { channelVariables } from '../../core/journal/action.ts';
import { notifyVariables } from '../../core/security/confinement-options.ts';
import { formatList, shellQuote } from '../../core/shared/text.ts';
import type { Project } from '../project.ts';
import { buildWorkflow } from './actions/build.ts';
import type { ServiceFile } from './service-file.ts';
import { lastingNode, lastingPath, lastingSearchPath } from './stable-path.ts';
import { launchdAgent, type ServiceUnit, systemdUnit } from './units.ts';
import { sortVariables } from './variables.ts';

export const SERVICES = ['systemd', 'launchd', 'actions'] as const;

/** `node` and `script` are the paths with which pawl was started. No secret is ever written. */
export async function buildService(
  project: Project,
  kind: (typeof SERVICES)[number],
  [node = '', script = '']: readonly string[],
): Promise<ServiceFile> {
  const { env, place, store, catalog } = project;
  const loops = catalog.definitions.map(({ loop }) => loop);
  const channels = loops.flatMap(({ permits }) => channelVariables(permits));
  const { layer } = await readUserSettings(env);
  const notices = catalog.definitions.flatMap(({ keys }) => notifyVariables(keys.notify ?? layer.notify));
  const tokens = loops.flatMap(({ source = [] }) =>
    source.flatMap((each) => (each.kind === 'slack' ? each.tokenEnv : [])),
  );
  const secrets = [...new Set([...channels, ...notices, ...tokens, ...loops.flatMap((loop) => loop.env)])];
  if (kind === 'actions') return buildWorkflow(project, secrets);

  const home = userHome(env);
  const hash = createHash('sha256').update(place.checkout).digest('hex').slice(0, 6);
  const name = `pawl-${path.basename(place.checkout).replace(/[^\w.-]+/g, '-')}-${hash}`;
  const config = env.XDG_CONFIG_HOME || path.join(home, '.config');
  const { carried, named } = await sortVariables(env);
  const ofWebhooks = loops.flatMap(({ on }) => on.webhook?.secretEnv ?? []);
  const needed = new Set([...named, ...secrets, ...ofWebhooks, ...mcpVariables(project)]);
  const unit: ServiceUnit = {
    name,
    checkout: place.checkout,
    envFile: path.join(config, 'pawl', `${name}.env`),
    log: path.join(store.home, `${name}.log`),
    command: [lastingNode(node, env), lastingPath(script), 'serve'],
    variables: { PATH: lastingSearchPath(env).join(path.delimiter), PAWL_HOME: store.home, ...carried },
    missing: [...needed].filter((name) => !(name in carried)),
  };
  const keys = describeEnvFile(unit);
  if (kind === 'launchd') {
    const file = path.join(home, 'Library', 'LaunchAgents', `${name}.plist`);
    const next = [
      ...keys,
      `  launchctl bootstrap gui/$(id -u) ${shellQuote(file)}`,
      `  tail -f ${shellQuote(unit.log)}`,
    ];
    return { file, text: launchdAgent(unit), next };
  }
  return {
    file: path.join(config, 'systemd', 'user', `${name}.service`),
    text: systemdUnit(unit),
    next: [
      ...keys,
      `  systemctl --user daemon-reload && systemctl --user enable --now ${name}`,
      '  loginctl enable-linger    # to keep it going after you log out',
      `  journalctl --user -fu ${name}`,
    ],
  };
}

/** The variables that the loops' MCP servers name, and that are set here. */
function mcpVariables({ env, place, catalog }: Project): string[] {
  const serversOf = (mcp: object | string | undefined): unknown =>
    typeof mcp === 'string' ? readMcpFile(findUserFile(mcp, place.checkout, place.checkout), mcp) : mcp;
  const names = variablesIn(JSON.stringify(catalog.definitions.map(({ keys }) => serversOf(keys.mcp))));
  return names.filter((name) => env[name] && ![...FOLDER_VARIABLES, 'HOME', 'PATH', 'USER'].includes(name));
}

function describeEnvFile({ missing, envFile }: ServiceUnit): string[] {
  const file = shellQuote(envFile);
  return [
    missing.length > 0
      ? `The unit holds no secret, so the service does not get ${formatList(missing, missing.length)}.`
      : 'The unit holds no secret, such as an agent’s API key or GITHUB_TOKEN.',
    "Put those that the loops need in a file that only you can read, as NAME='value' lines. Then start the service:",
    `  mkdir -p ${shellQuote(path.dirname(envFile))} && touch ${file} && chmod 600 ${file}`,
    `  \${EDITOR:-vi} ${file}`,
  ];
}
