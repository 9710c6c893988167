// Hands a run's worktree to a person. Their edits get a checkpoint when the run is resumed.

import { loadAgent } from '../../agents/load-agent.ts';
import { endingOf } from '../../core/journal/selectors.ts';
import { agentFor } from '../../core/limits/roles.ts';
import { takeoverObstacle } from '../../core/run/command-conditions.ts';
import { signature } from '../../core/run/commands.ts';
import { InputError, OutsideError } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import { openWorktree } from '../../workspace/worktrees/worktree.ts';
import { closeContext, openContext, type PreparedWorktree, type RunContext } from '../context.ts';
import { driveToEnd } from '../driver/drive-to-end.ts';
import { withOwnership } from '../driver/ownership.ts';
import { withOwnBuilds } from '../exec/builds/index.ts';
import { asPrepared } from '../exec/worktrees.ts';
import type { Host } from '../host.ts';
import { readRun } from '../queries/runs.ts';
import { recoverServices } from '../services/recover.ts';
import { startForTakeover, type TakeoverServices } from '../services/takeover.ts';
import { prepare } from '../steps/prepare.ts';
import { followMove } from './moved-repository.ts';
import { requirePerson } from './steer.ts';
import { stopRun } from './stop.ts';

export interface Takeover {
  id: string;
  worktree: string;
  /** The builder's spec. */
  agent: string;
  /** An environment in which commands use the worktree's code. */
  env: Env;
  /** Set if the goal has services. They stay up until the run is handed back. */
  services?: TakeoverServices;
}

/**
 * The command that starts the run's agent. It is a shell if the person asks for one, or the agent has no terminal UI.
 */
export async function commandFor(
  { agent, env }: Takeover,
  shell: boolean,
): Promise<[program: string, ...args: string[]]> {
  const { adapter, argument } = await loadAgent(agent);
  if (shell || !adapter.program) return [env.SHELL || '/bin/sh'];
  return [adapter.program.name, ...(argument ? ['--model', argument] : [])];
}

export async function startTakeover(host: Host, id: string): Promise<Takeover> {
  await requirePerson(host, 'take a run over');
  const { state: before } = await readRun(host, id);
  const obstacle = takeoverObstacle(before);
  if (obstacle) throw new InputError(`Run ${id} cannot be taken over. ${obstacle}`);
  if (!endingOf(before)) await stopRun({ ...host, actor: undefined }, id, 'A person is taking it over.');

  return withOwnership(host, id, async (journal, driver) => {
    await followMove(journal, host.env);
    const context = await openContext(host, journal, driver, {}, driveToEnd);
    const { worktree, env } = await handOver(context).finally(() => closeContext(context));
    const services = context.services && (await startForTakeover(host.env, id));
    return {
      id,
      worktree: worktree.root,
      agent: agentFor(journal.state, 'build'),
      env: { ...env, ...services?.variables, PAWL_MARKS: host.env.PAWL_MARKS, PAWL_TAKEOVER: id },
      services,
    };
  });
}

async function handOver(context: RunContext): Promise<PreparedWorktree> {
  const { journal } = context;
  await recoverServices(context);
  const held = journal.state.work.lease && openWorktree(context.repository, journal.state.work.lease.slot);
  if (held) context.agentWorktree = asPrepared(context, held);
  else await prepare({ context, signal: new AbortController().signal });
  if (!context.agentWorktree) throw new OutsideError(journal.state.work.setupFailure);
  await journal.append([
    ...signature(context.host.actor, 'takeover'),
    { type: 'handed-over', worktree: context.agentWorktree.worktree.root },
  ]);
  const { worktree, env } = context.agentWorktree;
  return { worktree, env: withOwnBuilds(env, context, { worktree, isAgent: true }) };
}
