// The tools of a person's own coding agent. No tool approves, resumes or applies, because only the person may do that.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { truncateMiddle } from '../../core/loops/item.ts';
import { buildRunDetail } from '../../core/views/detail.ts';
import type { RunResult } from '../../core/views/result.ts';
import type { Env } from '../../process/which.ts';
import { type Host, withHost } from '../../runs/host.ts';
import { stopRun } from '../../runs/lifecycle/control.ts';
import { startDetached } from '../../runs/lifecycle/detach.ts';
import { noteRun, requirePerson } from '../../runs/lifecycle/steer.ts';
import { diffRun } from '../../runs/queries/diff.ts';
import { readTail } from '../../runs/queries/logs.ts';
import { findRun, listRuns, readRunToShow } from '../../runs/queries/runs.ts';
import { GOAL_FIELDS, toGoalInput } from './goal-input.ts';
import type { McpTool } from './tool.ts';

const MAX_DIFF_CHARACTERS = 60_000;

const text = (about: string): z.ZodMiniString<string> => z.string().check(z.describe(about));
const id = text('The id of a run');

export function userTools(cwd: string, env: Env): McpTool[] {
  const tool = <Shape extends McpTool['input']>(
    name: string,
    description: string,
    input: Shape,
    call: (host: Host, given: z.output<z.ZodMiniObject<Shape>>) => Promise<unknown>,
  ): McpTool => ({
    name,
    description,
    input,
    readOnly: /^(list|get|read)_/.test(name),
    call: (given): Promise<unknown> =>
      withHost(env, async (host) => {
        await requirePerson(host, 'use these tools');
        return call(host, given);
      }),
  });
  return [
    tool(
      'start_goal',
      'Start a run in its own worktree, which goes on until checks that pawl runs itself pass, or its budget ends. Returns at once, and the run outlasts this conversation. The checkout is not changed. It needs a goal, and checks unless .pawl/config.yaml has some.',
      GOAL_FIELDS,
      async (host, { cwd: folder = '.', ...fields }) => {
        const run = await startDetached(env, {
          kind: 'goal',
          cwd: path.resolve(cwd, folder),
          given: toGoalInput(fields),
        });
        return findRun(host, run);
      },
    ),
    tool(
      'list_runs',
      'List runs, newest first.',
      { limit: z.optional(z.int().check(z.minimum(1), z.maximum(200))) },
      async (host, { limit = 20 }) => (await listRuns(host, { limit })).map(summarize),
    ),
    tool(
      'get_run',
      'Read a run: its outcome, failures, calls and proof. With waitSeconds, wait that long for it to end.',
      { id, waitSeconds: z.optional(z.number().check(z.maximum(50))) },
      async (host, { id: run, waitSeconds = 0 }) => {
        await waitWhileActive(host, run, waitSeconds * 1000);
        const { state, result } = await readRunToShow(host, run);
        return { ...result, ...buildRunDetail(state), contract: undefined, checkpoints: undefined, agenda: undefined };
      },
    ),
    tool('get_diff', 'Read a run’s change.', { id }, async (host, given) =>
      truncateMiddle((await diffRun(host, given.id)).patch.toString(), MAX_DIFF_CHARACTERS),
    ),
    tool('read_transcript', 'Read the end of what a run’s agents and checks have printed.', { id }, (host, given) =>
      readTail(host, given.id),
    ),
    tool(
      'send_note',
      'Send a note to the next turn of a run that is going on.',
      { id, text: text('The note') },
      async (host, given) => ({
        sent: await noteRun(host, given.id, given.text),
      }),
    ),
    tool('stop_run', 'Stop a run, and keep its work.', { id }, async (host, given) => {
      await stopRun(host, given.id);
      return summarize(await findRun(host, given.id));
    }),
  ];
}

async function waitWhileActive(host: Host, run: string, timeoutMs: number): Promise<void> {
  const deadline = Date.now() + timeoutMs;
  while (Date.now() < deadline) {
    const { state } = await findRun(host, run);
    if (state !== 'running' && state !== 'waiting') return;
    await sleep(200);
  }
}

function summarize({ id, outcome, state, reason, goal, repository, turns, usage, startedAt }: RunResult): object {
  return { id, outcome, state, reason, goal, repository, turns, usage, startedAt };
}
