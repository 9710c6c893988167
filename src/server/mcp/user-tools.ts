// The tools of a person's own coding agent. No tool approves or applies, because only the person may accept work that has
// not passed the proof.

import path from 'node:path';
import * as z from 'zod/mini';
import { truncateMiddle } from '../../core/loops/item.ts';
import { awaitedQuestion } from '../../core/run/command-conditions.ts';
import { InputError } from '../../core/shared/errors.ts';
import { buildRunDetail } from '../../core/views/detail.ts';
import type { RunResult } from '../../core/views/result.ts';
import type { Env } from '../../process/which.ts';
import { type Host, withHost } from '../../runs/host.ts';
import { startDetached } from '../../runs/lifecycle/detach.ts';
import { checkedNote, noteRun, requirePerson } from '../../runs/lifecycle/steer.ts';
import { stopRun } from '../../runs/lifecycle/stop.ts';
import { diffRun } from '../../runs/queries/diff.ts';
import { readTail } from '../../runs/queries/logs.ts';
import { findRun, listRuns, readRun, readRunToShow } from '../../runs/queries/runs.ts';
import { waitForRuns } from '../../runs/queries/wait.ts';
import { GOAL_FIELDS, toGoalInput } from './goal-input.ts';
import type { McpTool } from './tool.ts';

/** Clients give up on a tool after a minute. */
const MOST_WAIT_SECONDS = 50;
const MAX_DIFF_CHARACTERS = 60_000;

const text = (about: string): z.ZodMiniString<string> => z.string().check(z.describe(about));
const id = text('The id of a run');
const ids = z.array(id).check(z.minLength(1));
const waitSeconds = z.optional(z.number().check(z.maximum(MOST_WAIT_SECONDS)));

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
    readOnly: /^(list|get|read|wait)_/.test(name),
    call: (given): Promise<unknown> =>
      withHost(env, async (host) => {
        await requirePerson(host, 'use these tools');
        return call(host, given);
      }),
  });
  return [
    tool(
      'start_goal',
      'Start a run in its own worktree, which goes on until checks that pawl runs itself pass, or its budget ends. Returns at once, and the run outlasts this conversation. The checkout is not changed. It needs a goal. Without checks, the project’s own test command is the check.',
      GOAL_FIELDS,
      async (host, { cwd: folder = '.', from, ...fields }) => {
        const run = await startDetached(env, {
          kind: 'goal',
          cwd: path.resolve(cwd, folder),
          from,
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
      { id, waitSeconds },
      async (host, { id: run, waitSeconds: seconds = 0 }) => {
        await waitAtMost(host, [run], seconds);
        const { state, result } = await readRunToShow(host, run);
        return { ...result, ...buildRunDetail(state), contract: undefined, checkpoints: undefined, agenda: undefined };
      },
    ),
    tool(
      'wait_for_runs',
      `Wait for runs to end, for at most ${MOST_WAIT_SECONDS} seconds. A run whose outcome is null is still going on.`,
      { ids, waitSeconds },
      async (host, given) => (await waitAtMost(host, given.ids, given.waitSeconds)).map(summarize),
    ),
    tool(
      'revise_run',
      'Ask for more work on a run that has ended. It keeps its work, and all of it is proven again. Returns at once.',
      { id, text: text('What more is to be done') },
      async (host, given) => summarize(await findRun(host, await startDetached(env, { kind: 'revise', ...given }))),
    ),
    tool(
      'answer_run',
      'Pass on the user’s answer to a run whose agent has asked a question. Ask the user first, and give their words. The run goes on with the same goal and budget. Returns at once.',
      { id, text: text('The user’s answer') },
      async (host, given) => {
        const { state, result } = await readRun(host, given.id);
        if (!awaitedQuestion(state))
          throw new InputError(`Run ${given.id} has asked no question. Only the user can decide on it.`);
        if (!checkedNote(given.text)) throw new InputError('The answer is empty.');
        const task = { kind: 'resume', id: given.id, note: given.text, seen: result.updatedAt } as const;
        return summarize(await findRun(host, await startDetached(env, task)));
      },
    ),
    tool(
      'land_runs',
      'Commit met runs to the user’s branch, which only moves if all their checks pass together. Use it only if the user asked for that. Returns the landing’s own run: while its outcome is null, wait for it.',
      {
        ids,
        onto: z.optional(text('The branch. Default: the one that is checked out')),
        push: z.optional(z.boolean()),
        waitSeconds,
      },
      async (host, { waitSeconds: seconds, ...given }) => {
        const landing = await startDetached(env, { kind: 'land', cwd, ...given });
        return (await waitAtMost(host, [landing], seconds)).map(summarize)[0];
      },
    ),
    tool(
      'open_pull_request',
      'Push a met run’s work to a branch of its own, and open a pull request. Use it only if the user asked for that.',
      {
        id,
        onto: z.optional(text('The pull request’s base')),
        upstream: z.optional(z.boolean().check(z.describe('Open it in the repository that origin is a fork of'))),
      },
      async (host, given) =>
        (await waitAtMost(host, [await startDetached(env, { kind: 'open-pr', ...given })])).map(summarize)[0],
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
      if ((await findRun(host, given.id)).conversation)
        throw new InputError(`Run ${given.id} is the goal of a conversation, which only the user can drop.`);
      await stopRun(host, given.id, 'It was stopped through MCP.');
      return summarize(await findRun(host, given.id));
    }),
  ];
}

function waitAtMost(host: Host, runs: readonly string[], seconds = MOST_WAIT_SECONDS): Promise<RunResult[]> {
  return waitForRuns(host, runs, AbortSignal.timeout(Math.max(0, Math.ceil(seconds * 1000))));
}

function summarize(run: RunResult): object {
  const { id, outcome, state, reason, goal, repository, turns, usage, startedAt } = run;
  const { landed, notLanded, landing, pullRequest } = run;
  return {
    id,
    outcome,
    state,
    reason,
    goal,
    repository,
    turns,
    usage,
    startedAt,
    landed,
    notLanded,
    landing,
    pullRequest,
  };
}
