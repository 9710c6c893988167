// The routes through which a person decides about a run.

import { type Context, Hono } from 'hono';
import * as z from 'zod/mini';
import type { BudgetInput } from '../../config/goal/input.ts';
import { table } from '../../config/parse/table.ts';
import { text, yesOrNo } from '../../config/parse/values.ts';
import type { RunState } from '../../core/journal/state.ts';
import { decideCommand, requireSeen } from '../../core/run/commands.ts';
import { whyResumeIsFutile } from '../../core/run/futile-resume.ts';
import { InputError } from '../../core/shared/errors.ts';
import { reviewText } from '../../core/views/review.ts';
import { recordResultOfRun } from '../../loops/follow-up/result-of-run.ts';
import { checkResumeOptions, rejectRun } from '../../runs/lifecycle/control.ts';
import type { DetachedTask } from '../../runs/lifecycle/detach.ts';
import { startDetached } from '../../runs/lifecycle/detach.ts';
import { noteRun, requirePerson } from '../../runs/lifecycle/steer.ts';
import { stopRun } from '../../runs/lifecycle/stop.ts';
import { findRun, readRun } from '../../runs/queries/runs.ts';
import { parseBody } from './input.ts';
import type { Api, Services } from './services.ts';
import { hostFor } from './services.ts';

const anyText = z.string({ error: 'expected text' });
const seen = text('the run’s updatedAt');
const force = yesOrNo();
const lineNumber = z.int({ error: 'expected a line number' }).check(z.positive({ error: 'expected a line number' }));
const comment = z.strictObject({
  commit: anyText,
  path: anyText,
  side: z._default(z.enum(['new', 'old'], { error: 'expected new or old' }), 'new'),
  from: lineNumber,
  to: lineNumber,
  code: z._default(anyText, ''),
  text: anyText,
});
const comments = z.array(comment.check(z.refine(({ from, to }) => from <= to, { error: '"from" is after "to"' })), {
  error: 'expected a list of comments',
});
const FURTHER_WORK = { budget: z.custom<BudgetInput>(), unprotect: z.custom<string[]>(), comments, seen };

const INPUTS = {
  approve: table({ seen }),
  reject: table({ reason: anyText, seen }),
  resume: table({ note: anyText, force, ...FURTHER_WORK }),
  revise: table({ text: anyText, ...FURTHER_WORK }),
  pr: table({ onto: text('a branch'), upstream: yesOrNo(), seen }),
  stop: table({ force }),
  note: table({ text: anyText, comments }),
  takeover: table({ shell: yesOrNo() }),
};

export function decisionRoutes(services: Services): Hono<Api> {
  const { projects, terminals } = services;
  const [project] = projects;
  const runId = (http: Context): string => http.req.param('id') ?? '';
  const start = async (http: Context<Api>, task: DetachedTask): Promise<Response> => {
    await startDetached(project.env, task, http.get('holder').name);
    return http.json(await findRun(project, runId(http)), 202);
  };
  const settle = async (http: Context, state: RunState): Promise<Response> => {
    const { observer } = projects.find(({ id }) => id === state.spec.assignment?.loop?.project) ?? project;
    await recordResultOfRun(project, state, observer);
    return http.json(await findRun(project, state.id));
  };
  const closeTerminal = async (id: string, isForced = false): Promise<void> => {
    if (!isForced) await terminals.requireIdle(id);
    await terminals.close(id);
  };
  return new Hono<Api>()
    .post('/:id/approve', async (http) => {
      const given = await parseBody(http, INPUTS.approve);
      if (!given.seen)
        throw new InputError('seen: give the updatedAt of the run as you saw it, so that only that is approved.');
      return start(http, { kind: 'approve', id: runId(http), ...given });
    })
    .post('/:id/reject', async (http) => {
      const given = await parseBody(http, INPUTS.reject);
      return settle(http, await rejectRun(hostFor(services, http), runId(http), given.reason, given.seen));
    })
    .post('/:id/resume', async (http) => {
      const id = runId(http);
      const { force: isForced, ...written } = await parseBody(http, INPUTS.resume);
      const given = { ...written, note: reviewText(written.note, written.comments) };
      // All this comes first, so that a request which is refused does not close the person's terminal.
      const options = checkResumeOptions(given);
      const { state, result } = await readRun(project, id);
      decideCommand(state, { kind: 'resume', ...options }, given);
      const futile = result.outcome && whyResumeIsFutile(state, options);
      if (futile) throw new InputError(futile);
      await closeTerminal(id, isForced);
      return start(http, { kind: 'resume', id, ...given });
    })
    .post('/:id/revise', async (http) => {
      const given = await parseBody(http, INPUTS.revise);
      return start(http, {
        kind: 'revise',
        id: runId(http),
        ...given,
        text: reviewText(given.text, given.comments) ?? '',
      });
    })
    .post('/:id/pr', async (http) => {
      const given = await parseBody(http, INPUTS.pr);
      requireSeen((await readRun(project, runId(http))).state, given.seen);
      return start(http, { kind: 'open-pr', id: runId(http), onto: given.onto, upstream: given.upstream });
    })
    .post('/:id/stop', async (http) => {
      await closeTerminal(runId(http), (await parseBody(http, INPUTS.stop)).force);
      return settle(http, await stopRun(hostFor(services, http), runId(http), 'It was stopped from the board.'));
    })
    .post('/:id/note', async (http) => {
      const given = await parseBody(http, INPUTS.note);
      await requirePerson(project, 'send this note');
      const note = reviewText(given.text, given.comments) ?? '';
      return http.json({ id: runId(http), reached: await noteRun(hostFor(services, http), runId(http), note, given) });
    })
    .post('/:id/takeover', async (http) => {
      const { shell = false } = await parseBody(http, INPUTS.takeover);
      return http.json({
        id: runId(http),
        worktree: await terminals.open(runId(http), shell, http.get('holder').name),
      });
    });
}
