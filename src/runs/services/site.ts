// What services need from the run, or the audit, that starts them.
import fs from 'node:fs';
import path from 'node:path';
import type { BrowserCheck } from '../../core/goal/browser.ts';
import { commandsOf, type Service, withOwnPort } from '../../core/goal/services.ts';
import type { Mask } from '../../core/security/redact.ts';
import type { ProcessScope } from '../../process/scope.ts';
import { inNetwork } from '../../process/shared-network.ts';
import { markFile } from '../../store/home.ts';
import { type ExecContext, nextFile, type PreparedWorktree, type RunContext, warn } from '../context.ts';
import { type Confined, confineCommand } from '../exec/confinement/command.ts';
import type { Host } from '../host.ts';
import type { ServicePlan } from './plan.ts';
import type { ServiceLaunch } from './service.ts';

export interface ServiceSite {
  exec: ExecContext;
  plan: ServicePlan;
  host: Host;
  scope: ProcessScope;
  mask: Mask;
  setupMs: number;
  /** A file that the goal names is work, whoever else writes it. */
  goalText?: string;
  /** The path of a new log. */
  logFile(name: string): string;
  warn(text: string): void;
  onActivity?(text: string): void;
  /** Makes the processes with this mark count as the run's. Call the result once they have ended. */
  adopt?(mark: string): () => void;
}

/** `log` begins the names of the services' logs. */
export function siteOf(context: RunContext, plan: ServicePlan, log: string): ServiceSite {
  const { host, scope, mask, journal, watcher } = context;
  return {
    exec: context,
    plan,
    host,
    scope,
    mask,
    setupMs: journal.state.spec.goal.checkTimeoutMs,
    goalText: journal.state.spec.goal.text,
    logFile: (name): string => nextFile(context, `${log}-${name}.log`),
    warn: (text): void => warn(context, text),
    onActivity: (text): void => watcher.onActivity?.(text),
    adopt(mark: string): () => void {
      // A service runs the agent's code, which must not be able to decide in a person's place.
      const sign = markFile(host.store.home, mark);
      fs.writeFileSync(sign, journal.state.id);
      const dismissGuard = host.guard?.(mark);
      return (): void => {
        dismissGuard?.();
        fs.rmSync(sign, { force: true });
      };
    },
  };
}

/** Gives an agent or a check the services' variables, and their network. */
export function withAccessToServices(
  { env, confine }: Confined,
  { services, runningServices }: Pick<RunContext, 'services' | 'runningServices'>,
  browser?: BrowserCheck,
): Confined {
  const network = runningServices?.network;
  return {
    env: { ...env, ...services?.variables, ...(services && browser && portOfPage(services, browser)) },
    confine: network ? inNetwork(confine, network) : confine,
  };
}

/** An app that a browser check starts gets a port of its own. Without one, the page is that of a lone service. */
function portOfPage({ list, variables, ownPort }: ServicePlan, { start }: BrowserCheck): { PORT?: string } {
  if (start) return { PORT: ownPort };
  const [lone, ...others] = list;
  return lone && others.length === 0 ? { PORT: withOwnPort(variables, lone).PORT } : {};
}

export function logNameOf({ name }: Service): string {
  return /^service\d*$/.test(name) ? name : `${name}-service`;
}

/** A service runs the change's code, so it is confined like a check. It does not carry the mark of the run's scope. */
export async function launchOf(
  { exec, host }: ServiceSite,
  prepared: PreparedWorktree,
  service: Service,
  variables: Record<string, string>,
  scratch: string,
): Promise<ServiceLaunch & { confine?: string[] }> {
  const cwd = path.join(prepared.worktree.root, exec.journal.state.spec.origin.folder);
  for (const folder of [cwd, scratch]) fs.mkdirSync(folder, { recursive: true });
  const command = commandsOf(service).join('\n');
  const { env, confine } = await confineCommand(exec, prepared, { kind: 'check', command, scratch });
  return { cwd, confine, env: { ...env, ...withOwnPort(variables, service), PAWL_MARKS: host.env.PAWL_MARKS } };
}
