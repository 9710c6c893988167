// Confines an agent's call. The agent's CLI may also have a sandbox of its own.
import type { AgentNeeds } from '../../../agents/adapter.ts';
import type { LoadedAgent } from '../../../agents/load-agent.ts';
import { MANIFESTS } from '../../../agents/manifests.ts';
import { isKeyless } from '../../../core/security/confinement-options.ts';
import { captureOutput } from '../../../process/capture.ts';
import { type Env, which } from '../../../process/which.ts';
import { pythonFolder } from '../../../workspace/packages/python-record.ts';
import { type PreparedWorktree, type RunContext, warn } from '../../context.ts';
import { usersCaches } from './caches.ts';
import { type Confined, confineCommand } from './command.ts';
import { existingPaths } from './files.ts';
import { loadCliNeeds } from './paths.ts';

const PROBE_LIMITS = { timeoutMs: 20_000, bytes: 10_000 };

/** `reads` are additional files that the agent may read. */
export async function confineAgent(
  context: RunContext,
  prepared: PreparedWorktree,
  spec: string,
  { adapter, argument, name }: LoadedAgent,
  scratch: string,
  reads: string[],
): Promise<Confined> {
  const { state } = context.journal;
  const account = state.spec.accounts[spec];
  const own = adapter.needs({ ...prepared.env, ...account?.chosenBy }, argument);
  const { toolFolders, ...confined } = await confineCommand(context, prepared, {
    kind: 'agent',
    command: argument ?? '',
    scratch,
    needs: adapter.program || state.spec.goal.sandbox ? own : await withInstalledClis(own, prepared.env),
    keyless: isKeyless(state.spec, spec, account),
    reads,
  });
  const probe = adapter.ownSandboxProbe;
  if (!probe) return confined;

  // The CLI's own sandbox must not keep tools from the caches that pawl lets them write.
  const caches = state.spec.goal.sandbox ? [] : await usersCaches(context.repository);
  const writable = existingPaths([...toolFolders, pythonFolder(prepared.worktree), ...caches]);
  const call = { ...confined, env: { ...confined.env, PAWL_WRITABLE: JSON.stringify(writable) } };
  if (!call.confine || state.spec.goal.sandbox) return call;

  const works = async (confine?: string[]): Promise<boolean> => {
    const launch = { command: probe, cwd: prepared.worktree.root, env: call.env, confine };
    const { code } = await captureOutput(context.scope, launch, PROBE_LIMITS);
    return code === 0;
  };
  // The CLI's own sandbox blocks the network, and pawl's confinement cannot. So if only one of them can run, use the
  // CLI's.
  context.ownSandboxOnly[name] ??= !(await works(call.confine)) && (await works());
  if (!context.ownSandboxOnly[name]) return call;
  warn(
    context,
    `The sandbox of ${name} cannot start inside pawl’s confinement here, so ${name} runs in its own alone. It cannot write to your checkout, but it can read credentials and holdouts. With --sandbox, pawl’s sandbox is used instead.`,
  );
  return { env: call.env };
}

/**
 * A `cmd:` or `acp:` agent may start any installed CLI. So it gets the files of those CLIs, but not their variables.
 */
async function withInstalledClis(own: AgentNeeds, env: Env): Promise<AgentNeeds> {
  const installed = MANIFESTS.filter(({ name }) => which(name, env));
  const all = [own, ...(await loadCliNeeds(installed, env))];
  return {
    ...own,
    state: all.flatMap(({ state }) => state),
    settings: all.flatMap(({ settings }) => settings),
    logins: all.flatMap(({ logins }) => logins),
  };
}
