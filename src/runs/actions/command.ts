import fs from 'node:fs';
import path from 'node:path';
import type { Effect } from '../../core/journal/action.ts';
import { oneLine } from '../../core/shared/text.ts';
import { formatDuration } from '../../core/shared/units.ts';
import { type Captured, capture } from '../../process/capture.ts';
import { withoutGitLocation } from '../../workspace/git/git.ts';
import type { ActionContext, Performer } from './performer.ts';

/** The user's own program, in their checkout. What an agent wrote reaches it only as JSON on stdin. */
export const command: Performer<'command'> = {
  async perform(actionContext: ActionContext<'command'>): Promise<Effect> {
    const { code, stdout, stderr } = await run(actionContext, actionContext.permit.run);
    if (code === 0) return { status: 'done', note: oneLine(stdout, 300) || undefined };
    if (code === null)
      return {
        status: 'unknown',
        note: `It was killed, or did not finish in ${formatDuration(actionContext.permit.timeoutMs)}.`,
      };
    return { status: 'failed', note: `It exited with ${code}: ${oneLine(stderr || stdout || 'no message', 300)}` };
  },

  async happened(actionContext: ActionContext<'command'>): Promise<boolean | undefined> {
    const code = actionContext.permit.lookup ? (await run(actionContext, actionContext.permit.lookup)).code : undefined;
    return code === 0 || code === 1 ? code === 0 : undefined;
  },
};

async function run(actionContext: ActionContext<'command'>, line: string): Promise<Captured> {
  const { action, order, state, repository, log } = actionContext;
  const { key, kind, target, title, body, values } = action;
  const inputFile = path.join(actionContext.scratch, 'action.json');
  const input = {
    key,
    kind,
    title,
    body,
    values,
    loop: order.loop?.name,
    run: state.id,
    item: order.items.find(({ id }) => id === target),
    ...(order.job === 'edit' && { base: state.spec.origin.base, commit: state.delivery.actionPlan?.commit }),
  };
  fs.writeFileSync(inputFile, `${JSON.stringify(input)}\n`);
  const env = { ...withoutGitLocation(repository.env), PAWL_ACTION_KEY: key };
  const launch = { command: line, cwd: repository.checkout, env, inputFile };
  const captured = await capture(actionContext.scope, launch, {
    timeoutMs: actionContext.permit.timeoutMs,
    bytes: 100_000,
  });
  for (const text of [`$ ${line}`, captured.stdout, captured.stderr]) if (text) log.line(text.trimEnd());
  return captured;
}
