import fs from 'node:fs';
import { Readable } from 'node:stream';
import { type Context, Hono } from 'hono';
import { table } from '../../config/parse/table.ts';
import { locateByKey, validateAs } from '../../config/parse/validate.ts';
import { amount, text, yesOrNo } from '../../config/parse/values.ts';
import { EVIDENCE_LABELS, type Evidence } from '../../core/proof/evidence.ts';
import { type AllowedCommands, allowedCommands } from '../../core/views/allowed-commands.ts';
import type { Card, Lane } from '../../core/views/card.ts';
import { buildCard, chooseLane } from '../../core/views/card.ts';
import { buildRunDetail, type RunDetail } from '../../core/views/detail.ts';
import { prepareForReview } from '../../core/views/diff-order.ts';
import type { RunResult } from '../../core/views/result.ts';
import { readLiveCard } from '../../loops/board.ts';
import { onFleet } from '../../loops/project.ts';
import { noSuchRun } from '../../runs/journal.ts';
import { startDetached } from '../../runs/lifecycle/detach.ts';
import { diffRun } from '../../runs/queries/diff.ts';
import { filesOf, pathOf, type RunFile, readChunk } from '../../runs/queries/log-files.ts';
import { readReview } from '../../runs/queries/review.ts';
import { chooseCheckpoint, findRun, listRuns, RUNS_IN_JSON, readRun } from '../../runs/queries/runs.ts';
import { pullFiles } from '../../runs/queries/shared-files.ts';
import { refuse } from '../reply.ts';
import { decisionRoutes } from './decisions.ts';
import { parseQuery, readJsonObject, wholeNumber } from './input.ts';
import type { Api, Services } from './services.ts';
import { folderOf } from './services.ts';

/** What `pawl show --json` prints, and what else the board needs. */
export interface RunView extends RunResult, RunDetail {
  card: Card;
  lane: Lane;
  /** The commit that the run's diff shows. */
  shownCommit: string;
  offers: AllowedCommands;
  /** The label of each gate of the proof. */
  proofLabels: Record<Evidence['part'], string>;
  logs: RunFile[];
  /** Whether this server has a terminal open in the run's worktree. */
  terminal: boolean;
}

const INPUTS = {
  list: table({ limit: wholeNumber(1000), repository: text('a path'), loop: text('a name'), children: yesOrNo() }),
  start: table({
    repository: text('a path'),
    from: text('a run or a ref'),
    issue: amount('12'),
    openPr: yesOrNo(),
    queue: yesOrNo(),
  }),
  diff: table({ turn: wholeNumber(), checkpoint: wholeNumber(), only: yesOrNo() }),
  piece: table({ from: wholeNumber(), to: wholeNumber(), whole: yesOrNo() }),
};

export function runRoutes(services: Services): Hono<Api> {
  const { projects, terminals } = services;
  const [project] = projects;
  const { store, env } = project;
  const runId = (http: Context): string => http.req.param('id') ?? '';
  return new Hono<Api>()
    .get('/', async (http) =>
      http.json(await listRuns(project, { limit: RUNS_IN_JSON, ...parseQuery(http, INPUTS.list) })),
    )
    .post('/', async (http) => {
      const { repository, from, issue, openPr, queue, ...given } = await readJsonObject(http);
      const { repository: folder, ...more } = validateAs(
        INPUTS.start,
        { repository, from, issue, openPr, queue },
        locateByKey,
      );
      const cwd = folderOf(services, folder);
      const fleet = onFleet(projects.find(({ place }) => place.checkout === cwd) ?? project) ? 'commits' : undefined;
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
        shownCommit: chooseCheckpoint(state, undefined, true).commit,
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
    .get('/:id/review', async (http) => http.json(await readReview(project, runId(http))))
    .get('/:id/files/:name', async (http) => {
      await pullFiles(store, runId(http));
      const file = pathOf(store.home, runId(http), http.req.param('name'));
      const { whole, ...at } = parseQuery(http, INPUTS.piece);
      const picture = file.endsWith('.png');
      if (!whole && !picture) return http.json(readChunk(file, at));
      const stream = Readable.toWeb(fs.createReadStream(file)) as ReadableStream;
      return http.body(stream, 200, { 'content-type': picture ? 'image/png' : 'text/plain; charset=utf-8' });
    })
    .route('/', decisionRoutes(services));
}
