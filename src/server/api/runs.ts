import fs from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { type Context, Hono } from 'hono';
import * as z from 'zod/mini';
import type { BudgetInput } from '../../config/goal/input.ts';
import { table } from '../../config/parse/table.ts';
import { locateByKey, validateAs } from '../../config/parse/validate.ts';
import { amount, text, yesOrNo } from '../../config/parse/values.ts';
import { repositoryListName } from '../../core/git/repository-id.ts';
import { EVIDENCE_LABELS, type Evidence } from '../../core/proof/evidence.ts';
import { InputError } from '../../core/shared/errors.ts';
import { type AllowedCommands, allowedCommands } from '../../core/views/allowed-commands.ts';
import type { Card, Lane } from '../../core/views/card.ts';
import { buildCard, chooseLane } from '../../core/views/card.ts';
import { buildRunDetail, type RunDetail } from '../../core/views/detail.ts';
import { prepareForReview } from '../../core/views/diff-order.ts';
import type { RunResult } from '../../core/views/result.ts';
import { readLiveCard } from '../../loops/board.ts';
import { recordResultOfRun } from '../../loops/follow-up/record-result.ts';
import { onFleet } from '../../loops/project.ts';
import { noSuchRun } from '../../runs/journal.ts';
import { checkResumeOptions, rejectRun, stopRun } from '../../runs/lifecycle/control.ts';
import { startDetached } from '../../runs/lifecycle/detach.ts';
import { noteRun, requirePerson } from '../../runs/lifecycle/steer.ts';
import { diffRun } from '../../runs/queries/diff.ts';
import { filesOf, pathOf, type RunFile, readChunk } from '../../runs/queries/log-files.ts';
import { findRun, listRuns, RUNS_IN_JSON, readRun } from '../../runs/queries/runs.ts';
import { pullFiles } from '../../runs/queries/shared-files.ts';
import { refuse } from '../reply.ts';
import { parseBody, parseQuery, readJsonObject, requireEmptyBody, wholeNumber } from './input.ts';
import type { Api, Services } from './services.ts';

/** What `pawl show --json` prints, and what else the board needs. */
export interface RunView extends RunResult, RunDetail {
  card: Card;
  lane: Lane;
  offers: AllowedCommands;
  /** The label of each gate of the proof. */
  proofLabels: Record<Evidence['part'], string>;
  logs: RunFile[];
  /** Whether this server has a terminal open in the run's worktree. */
  terminal: boolean;
}

const anyText = z.string({ error: 'expected text' });
const INPUTS = {
  list: table({ limit: wholeNumber(1000), repository: text('a path'), loop: text('a name'), children: yesOrNo() }),
  start: table({
    repository: text('a path'),
    from: text('a run or a ref'),
    issue: amount('12'),
    openPr: yesOrNo(),
    queue: yesOrNo(),
  }),
  diff: table({ turn: wholeNumber(), only: yesOrNo() }),
  piece: table({ from: wholeNumber(), to: wholeNumber(), whole: yesOrNo() }),
  approve: table({ seen: text('the run’s updatedAt') }),
  reject: table({ reason: anyText }),
  resume: table({ note: anyText, budget: z.custom<BudgetInput>(), unprotect: z.custom<string[]>() }),
  revise: table({ text: anyText, budget: z.custom<BudgetInput>(), unprotect: z.custom<string[]>() }),
  pr: table({ onto: text('a branch') }),
  note: table({ text: anyText }),
  takeover: table({ shell: yesOrNo() }),
};

export function runRoutes({ project, terminals }: Services): Hono<Api> {
  const { store, env, observer } = project;
  const runId = (http: Context): string => http.req.param('id') ?? '';
  const replyWithRun = async (http: Context, status: 200 | 202): Promise<Response> =>
    http.json(await findRun(project, runId(http)), status);
  return new Hono<Api>()
    .get('/', async (http) =>
      http.json(await listRuns(project, { limit: RUNS_IN_JSON, ...parseQuery(http, INPUTS.list) })),
    )
    .post('/', async (http) => {
      const { repository, from, issue, openPr, queue, ...given } = await readJsonObject(http);
      const { repository: folder = '.', ...more } = validateAs(
        INPUTS.start,
        { repository, from, issue, openPr, queue },
        locateByKey,
      );
      const { place } = project;
      const cwd = folder === repositoryListName(place) ? place.checkout : path.resolve(place.checkout, folder);
      const fleet = onFleet(project) ? 'commits' : undefined;
      const id = await startDetached(env, { kind: 'goal', cwd, given, fleet, ...more });
      return http.json(await findRun(project, id), 201);
    })
    .use('/:id/*', async (http, next) =>
      (await store.find(runId(http))) ? next() : refuse(http, 404, noSuchRun(runId(http)).message),
    )
    .get('/:id', async (http) => {
      const id = runId(http);
      await pullFiles(store, id);
      const { state, result } = await readRun(project, id);
      const card = await readLiveCard(project, { id, card: buildCard(state), driver: (await store.find(id))?.driver });
      return http.json({
        ...result,
        ...buildRunDetail(state),
        card,
        lane: chooseLane(card, Date.now()),
        offers: allowedCommands(state, result),
        proofLabels: EVIDENCE_LABELS,
        logs: filesOf(store.home, id),
        terminal: terminals.has(id),
      } satisfies RunView);
    })
    .get('/:id/diff', async (http) => {
      const { patch, files, ...facts } = await diffRun(project, runId(http), parseQuery(http, INPUTS.diff));
      return http.json({ ...facts, files: prepareForReview(files, patch.toString()) });
    })
    .get('/:id/files/:name', async (http) => {
      await pullFiles(store, runId(http));
      const file = pathOf(store.home, runId(http), http.req.param('name'));
      const { whole, ...at } = parseQuery(http, INPUTS.piece);
      const picture = file.endsWith('.png');
      if (!whole && !picture) return http.json(readChunk(file, at));
      const stream = Readable.toWeb(fs.createReadStream(file)) as ReadableStream;
      return http.body(stream, 200, { 'content-type': picture ? 'image/png' : 'text/plain; charset=utf-8' });
    })
    .post('/:id/approve', async (http) => {
      const { seen } = await parseBody(http, INPUTS.approve);
      if (!seen)
        throw new InputError('seen: give the updatedAt of the run as you saw it, so that only that is approved.');
      await startDetached(env, { kind: 'approve', id: runId(http), seen });
      return replyWithRun(http, 202);
    })
    .post('/:id/reject', async (http) => {
      const { reason } = await parseBody(http, INPUTS.reject);
      await recordResultOfRun(project, await rejectRun(project, runId(http), reason), observer);
      return replyWithRun(http, 200);
    })
    .post('/:id/resume', async (http) => {
      const given = await parseBody(http, INPUTS.resume);
      // Validate first, so that an invalid request does not close the person's terminal.
      checkResumeOptions(given);
      await terminals.close(runId(http));
      await startDetached(env, { kind: 'resume', id: runId(http), ...given });
      return replyWithRun(http, 202);
    })
    .post('/:id/revise', async (http) => {
      const { text: wish = '', ...given } = await parseBody(http, INPUTS.revise);
      await startDetached(env, { kind: 'revise', id: runId(http), text: wish, ...given });
      return replyWithRun(http, 202);
    })
    .post('/:id/pr', async (http) => {
      await startDetached(env, { kind: 'open-pr', id: runId(http), ...(await parseBody(http, INPUTS.pr)) });
      return replyWithRun(http, 202);
    })
    .post('/:id/stop', async (http) => {
      await requireEmptyBody(http);
      await terminals.close(runId(http));
      await recordResultOfRun(project, await stopRun(project, runId(http), 'It was stopped from the board.'), observer);
      return replyWithRun(http, 200);
    })
    .post('/:id/note', async (http) => {
      const { text: note = '' } = await parseBody(http, INPUTS.note);
      await requirePerson(project, 'send this note');
      return http.json({ id: runId(http), reached: await noteRun(project, runId(http), note) });
    })
    .post('/:id/takeover', async (http) => {
      const { shell = false } = await parseBody(http, INPUTS.takeover);
      return http.json({ id: runId(http), worktree: await terminals.open(runId(http), shell) });
    });
}
