// The tools with which an editing agent starts and manages child runs. They last for one turn.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Child } from '../../core/journal/child.ts';
import type { InputOf, RunTool } from '../../core/run/subruns/agent-tools.ts';
import { helperSpec } from '../../core/run/subruns/goals.ts';
import { InputError } from '../../core/shared/errors.ts';
import { formatList, oneLine } from '../../core/shared/text.ts';
import { applyChange } from '../../workspace/apply/apply.ts';
import { isHeld } from '../../workspace/git/held-commits.ts';
import { commitTree } from '../../workspace/git/objects.ts';
import { currentTree } from '../../workspace/worktrees/contents.ts';
import type { PreparedWorktree, StepContext } from '../context.ts';
import { startChild } from '../driver/children.ts';
import { noteRun } from '../lifecycle/steer.ts';
import { readTail } from '../queries/logs.ts';
import { findRun } from '../queries/runs.ts';
import { saveCommit } from './commits.ts';

const WAIT_MS = 45_000;

export type AgentTools = { [Tool in RunTool]: (input: InputOf<Tool>) => Promise<unknown> };

/** `close` stops the children that are still running, and waits for them. */
export function openTools(
  { context, signal }: StepContext,
  prepared: PreparedWorktree,
): { tools: AgentTools; close(): Promise<void> } {
  const { journal, repository, host, mask } = context;
  const turn = new AbortController();
  const step = { context, signal: AbortSignal.any([signal, turn.signal]) };
  const running = new Map<string, Promise<unknown>>();
  let starting: Promise<unknown> = Promise.resolve();
  const requireChild = (id: string): Child => {
    const child = journal.state.subruns.children.find((each) => each.id === id && each.kind === 'helper');
    if (!child) throw new InputError(`"${oneLine(id, 40)}" is no child of this run.`);
    return child;
  };
  const start = async (request: InputOf<'start_child'>): Promise<{ id: string }> => {
    step.signal.throwIfAborted();
    const tree = await currentTree(prepared.worktree);
    const commit = await commitTree(repository, tree, journal.state.spec.origin.base, 'Where a child began');
    const spec = helperSpec(journal.state, { ...request, goal: mask(request.goal) }, { commit, tree });
    await saveCommit(context, { commit, tree });
    if (isHeld(repository, commit)) await context.backend.shareCheckpoint(context, [commit]);
    return new Promise((started, failed) => {
      const run = startChild(step, spec, {
        prepare({ state: { id } }): void {
          running.set(id, run);
          started({ id });
        },
      }).catch(failed);
    });
  };
  const tools: AgentTools = {
    // Children start one at a time, so that simultaneous calls cannot exceed the limit on children.
    start_child(request): Promise<unknown> {
      starting = starting.catch(() => {}).then(() => start(request));
      return starting;
    },
    async wait_for_child({ id }): Promise<unknown> {
      requireChild(id);
      await Promise.race([running.get(id), sleep(WAIT_MS, undefined, { ref: false })]);
      const { outcome, reason, turns, files, failures, summary } = await findRun(host, id);
      return { id, outcome, reason, turns, files, summary, failures: failures.slice(0, 10) };
    },
    async apply_child({ id }): Promise<unknown> {
      if (!requireChild(id).result) throw new InputError('It has not ended. Wait for it first.');
      const { base, commit } = await findRun(host, id);
      const { files, conflicts } = await applyChange(
        { ...repository, checkout: prepared.worktree.root },
        base,
        commit,
        prepared.worktree.git,
      );
      if (conflicts.length > 0)
        throw new InputError(
          `It conflicts with your edits to ${formatList(conflicts)}. Read it with: git diff ${base} ${commit}`,
        );
      return { files };
    },
    send_note: async ({ id, text }) => ({
      sent: await noteRun(host, requireChild(id).id, mask(text), { byAgent: true }),
    }),
    read_transcript: ({ id }) => readTail(host, requireChild(id).id),
    async update_summary({ text }): Promise<unknown> {
      journal.emit({ type: 'summarized', text: oneLine(mask(text), 1000) });
      return { saved: true };
    },
  };
  return {
    tools,
    async close(): Promise<void> {
      turn.abort();
      await starting.catch(() => {});
      await Promise.all(running.values());
    },
  };
}
