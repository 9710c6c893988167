// The board: every run in the store, and the items that the served repositories' loops have found but not started.

import { repositoryListName } from '../core/git/repository-id.ts';
import type { LoopState } from '../core/loops/loop.ts';
import { oneLine } from '../core/shared/text.ts';
import {
  buildCard,
  buildCardSource,
  type Card,
  chooseLane,
  type Lane,
  READY_MS,
  UNMET_NEEDS_PERSON_MS,
  type WaitingItem,
  withLatestOutput,
} from '../core/views/card.ts';
import type { Host } from '../runs/host.ts';
import { lastOutput } from '../runs/queries/log-files.ts';
import { readRun, withLiveState } from '../runs/queries/runs.ts';
import { pullFiles } from '../runs/queries/shared-files.ts';
import type { Db } from '../store/schema.ts';
import {
  type CardFilter,
  endedCards,
  latestLandings,
  listLoopNames,
  listRepositories,
  openCards,
  readyCards,
  type StoredCard,
} from '../store/tables/cards.ts';
import { readAttempts } from '../store/tables/loop-runs.ts';
import { readLoopNotes, readLoopStates, readPauseSwitch } from '../store/tables/loops.ts';
import { pendingTriggers, triggeredLoops } from '../store/tables/triggers.ts';
import type { ServedProjects } from './project.ts';
import { type Project, toLoopKey } from './project.ts';

const MAX_OPEN = 500;
/** As many as one landing takes. */
const MAX_READY = 200;
const MAX_LANDINGS = 10;
const MAX_WAITING = 50;
const MAX_REPOSITORIES = 200;

export interface Board {
  /** The lanes `needs-you` and `ready` are oldest first, and the other lanes are newest first. */
  lanes: Record<Lane, Card[]>;
  waiting: WaitingItem[];
  /** Whether more runs have ended than were asked for. */
  more: boolean;
  paused: boolean;
  /** What is wrong with the repositories' settings files. Their last good versions are in force. */
  configErrors: { repository: string; error: string }[];
  /** The values that the filters offer. */
  repositories: string[];
  loops: string[];
}

export async function readLiveCard(host: Host, { id, card, driver }: StoredCard): Promise<Card> {
  const isCurrent = card && (card.version || (card.outcome !== 'met' && card.outcome !== 'needs-human'));
  const current = withLiveState({ result: isCurrent ? card : buildCard((await readRun(host, id)).state), driver });
  if (current.state !== 'running' && current.state !== 'waiting') return current;
  const grandchildren = await Promise.all(current.working.map((child) => host.store.list({ parent: child })));
  const ids = [id, ...current.working, ...grandchildren.flat().map(({ result }) => result.id)];
  for (const run of ids) await pullFiles(host.store, run);
  return withLatestOutput(current, lastOutput(host.store.home, ids), Date.now());
}

export function readBoard(projects: ServedProjects, filter: CardFilter, done: number): Promise<Board> {
  const [project] = projects;
  return project.store.withRetry(async (db) => {
    const now = Date.now();
    const open = await openCards(db, filter, now - UNMET_NEEDS_PERSON_MS, MAX_OPEN);
    open.push(...(await readyCards(db, filter, now - READY_MS, MAX_READY)));
    open.push(...(await latestLandings(db, filter, MAX_LANDINGS)));
    // Some of the latest runs that have ended are in other lanes.
    const ended = await endedCards(db, filter, done + 1 + open.length);
    const lanes: Board['lanes'] = { todo: [], running: [], 'needs-you': [], ready: [], done: [] };
    for (const stored of new Map([...open, ...ended].map((each) => [each.id, each])).values()) {
      const card = await readLiveCard(project, stored);
      lanes[chooseLane(card, now)].push(card);
    }
    lanes.running.sort((a, b) => Number(b.silent ?? false) - Number(a.silent ?? false) || b.startedAt - a.startedAt);
    lanes['needs-you'].sort((a, b) => a.updatedAt - b.updatedAt);
    lanes.ready = lanes.ready.slice(0, MAX_READY).sort((a, b) => a.startedAt - b.startedAt);
    const more = lanes.done.length > done;
    const waiting: WaitingItem[] = [];
    for (const each of projects) waiting.push(...(await listWaiting(db, each, filter)));
    lanes.done = lanes.done.sort((a, b) => b.updatedAt - a.updatedAt).slice(0, done);
    return {
      lanes,
      more,
      configErrors: projects.flatMap(({ catalog: { configError: error }, place }) =>
        error ? { repository: repositoryListName(place), error } : [],
      ),
      paused: (await readPauseSwitch(db)).paused,
      waiting: waiting.slice(0, MAX_WAITING),
      repositories: await knownRepositories(db, projects),
      loops: [
        ...new Set([
          ...projects.flatMap(({ catalog }) => catalog.all.map(({ name }) => name)),
          ...(await listLoopNames(db)),
        ]),
      ],
    };
  });
}

/** Those that are served, and then those that have runs. */
export async function knownRepositories(db: Db, projects: ServedProjects): Promise<string[]> {
  const served = projects.map(({ place }) => repositoryListName(place));
  return [...new Set([...served, ...(await listRepositories(db, MAX_REPOSITORIES))])];
}

async function listWaiting(
  db: Db,
  project: Project,
  { outcome, search = '', ...filter }: CardFilter,
): Promise<WaitingItem[]> {
  const repository = repositoryListName(project.place);
  if (outcome || (filter.repository ?? repository) !== repository) return [];
  const states = await readLoopStates(db, project.id);
  const triggered = await triggeredLoops(db, project.id, Number.MAX_SAFE_INTEGER);
  const waiting: WaitingItem[] = [];
  for (const { loop } of project.catalog.definitions) {
    const state = states.get(loop.name);
    // In a loop with a source, a trigger is not an item. It only causes the source to be read.
    const delivered = !loop.source && triggered.includes(loop.name);
    const wanted = (filter.loop ?? loop.name) === loop.name && waiting.length < MAX_WAITING;
    if (wanted && (state?.backlog || delivered))
      waiting.push(...(await listWaitingInLoop(db, project, loop.name, state, delivered)));
  }
  const words = search.toLowerCase().split(/\s+/);
  return waiting
    .filter(({ title, source }) => words.every((word) => `${source.loop} ${title}`.toLowerCase().includes(word)))
    .slice(0, MAX_WAITING);
}

async function listWaitingInLoop(
  db: Db,
  project: Project,
  loop: string,
  state: LoopState | undefined,
  delivered: boolean,
): Promise<WaitingItem[]> {
  const key = toLoopKey(project, loop);
  const { backlog, paused } = state ?? {};
  const triggers = delivered ? await pendingTriggers(db, key, MAX_WAITING) : [];
  const items = new Map(
    [...triggers.map(({ item }) => item), ...(backlog?.items ?? [])].map((item) => [item.id, item]),
  );
  const attempts = await readAttempts(db, key, [...items.keys()]);
  const notes = await readLoopNotes(db, key);
  return [...items.values()]
    .filter(({ id }) => !attempts.get(id)?.some(({ status, at }) => status === 'open' || at > (backlog?.at ?? 0)))
    .map((item) => ({
      title: oneLine(item.title, 200),
      source: buildCardSource(loop, [item]),
      repository: repositoryListName(project.place),
      reason: paused ?? notes.find((note) => note.kind === 'skipped' && note.item === item.id)?.text,
    }));
}
