import fs from 'node:fs';
import path from 'node:path';
import type { ActionResult } from '../../core/journal/action.ts';
import { pushedAction } from '../../core/journal/selectors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { formatDuration } from '../../core/shared/units.ts';
import { type CapturedOutput, captureOutput } from '../../process/capture.ts';
import { withoutGitLocation } from '../../workspace/git/git.ts';
import type { ActionContext, Performer } from './performer.ts';

/** Runs the user's own program in their checkout. Text from an agent reaches the program only as JSON on stdin. */
export const command: Performer<'command'> = {
  async perform(context: ActionContext<'command'>): Promise<ActionResult> {
    const { code, stdout, stderr } = await runCommand(context, context.permission.run);
    if (code === 0) return { status: 'done', note: oneLine(stdout, 300) || undefined };
    if (code === null)
      return {
        status: 'unknown',
        note: `It was killed, or did not finish in ${formatDuration(context.permission.timeoutMs)}.`,
      };
    return { status: 'failed', note: `It exited with ${code}: ${oneLine(stderr || stdout || 'no message', 300)}` };
  },

  async happened(context: ActionContext<'command'>): Promise<boolean | undefined> {
    const { lookup } = context.permission;
    if (!lookup) return undefined;
    const { code } = await runCommand(context, lookup);
    if (code === 0) return true;
    return code === 1 ? false : undefined;
  },
};

async function runCommand(context: ActionContext<'command'>, line: string): Promise<CapturedOutput> {
  const { action, assignment, state, repository, log } = context;
  const { key, kind, target, title, body, values } = action;
  const inputFile = path.join(context.scratch, 'action.json');
  const pushed = pushedAction(state);
  const input = {
    key,
    kind,
    title,
    body,
    values,
    loop: assignment.loop?.name,
    run: state.id,
    item: assignment.items.find(({ id }) => id === target),
    ...(assignment.job === 'edit' && { base: state.spec.origin.base, commit: state.delivery.actionPlan?.commit }),
    ...(pushed && { branch: pushed.newBranch ?? pushed.branch, commit: pushed.commit }),
  };
  fs.writeFileSync(inputFile, `${JSON.stringify(input)}\n`);
  const env = { ...withoutGitLocation(repository.env), PAWL_ACTION_KEY: key };
  const launch = { command: line, cwd: repository.checkout, env, inputFile };
  const captured = await captureOutput(context.scope, launch, {
    timeoutMs: context.permission.timeoutMs,
    bytes: 100_000,
  });
  for (const text of [`$ ${line}`, captured.stdout, captured.stderr]) if (text) log.line(text.trimEnd());
  return captured;
}
