// The board's queries. Without a search, each reads a few rows through an index, however many runs there are.

import { type SelectQueryBuilder, sql } from 'kysely';
import { UNMET } from '../../core/journal/ending.ts';
import type { Card } from '../../core/views/card.ts';
import type { Db, Tables } from '../schema.ts';
import { LANDINGS } from '../schema.ts';
import type { Driver } from '../store.ts';
import { heldColumn, parseDriver } from './leases.ts';

const MAX_WORDS = 20;

export interface CardFilter {
  /** Words that must all be in the run's searchable text. */
  search?: string;
  repository?: string;
  loop?: string;
  outcome?: string;
}

export interface StoredCard {
  id: string;
  card?: Card;
  driver?: Driver;
}

type Row = Pick<Tables['runs'], 'id' | 'card' | 'owner'> & { held: boolean | null };

function matching(
  db: Db,
  { search = '', repository, loop, outcome }: CardFilter,
  parent: string | null = null,
): SelectQueryBuilder<Tables, 'runs', Row> {
  let query = db
    .selectFrom('runs')
    .select(['id', 'card', 'owner', heldColumn(db)])
    .where('parent', parent ? '=' : 'is', parent);
  for (const word of search.toLowerCase().split(/\s+/).filter(Boolean).slice(0, MAX_WORDS))
    query = query.where(sql<boolean>`words like ${`%${word.replace(/[!%_]/g, '!$&')}%`} escape '!'`);
  if (repository) query = query.where('repository', '=', repository);
  if (outcome) query = query.where('outcome', '=', outcome);
  if (loop) query = query.where('id', 'in', db.selectFrom('loop_runs').select('run').where('loop', '=', loop));
  return query.orderBy('changed_at', 'desc');
}

function toStoredCard({ id, card, ...row }: Row): StoredCard {
  return { id, card: card ? JSON.parse(card) : undefined, driver: parseDriver(row) };
}

/** The runs that have not ended or wait for a person, and those that ended unmet after `since`. */
export async function openCards(db: Db, filter: CardFilter, since: number, most: number): Promise<StoredCard[]> {
  const query = matching(db, filter).limit(most);
  return [
    ...(await query.where('outcome', 'is', null).execute()),
    ...(await query.where('outcome', '=', 'needs-human').execute()),
    ...(await query.where('outcome', 'in', UNMET).where('changed_at', '>', since).execute()),
  ].map(toStoredCard);
}

/** The met runs since `since` whose work has gone nowhere yet, or whose card is too old to say. */
export async function readyCards(db: Db, filter: CardFilter, since: number, most: number): Promise<StoredCard[]> {
  const met = matching(db, filter).where('outcome', '=', 'met').where('changed_at', '>', since);
  // In JSON, a quote inside a text is escaped, so only the field matches.
  const mayBeReady = sql<boolean>`(card like '%,"ready":{%' or card not like '{"version":%')`;
  return (await met.where(mayBeReady).limit(most).execute()).map(toStoredCard);
}

export async function latestLandings(db: Db, filter: CardFilter, most: number): Promise<StoredCard[]> {
  return (await matching(db, filter, LANDINGS).limit(most).execute()).map(toStoredCard);
}

/** The latest runs that have ended. */
export async function endedCards(db: Db, filter: CardFilter, most: number): Promise<StoredCard[]> {
  return (await matching(db, filter).where('outcome', '!=', 'needs-human').limit(most).execute()).map(toStoredCard);
}

/**
 * The runs and subruns that changed since `at`. Runs that have not ended are included too, since they can print or die
 * without an event.
 */
export async function cardsChangedSince(db: Db, at: number): Promise<StoredCard[]> {
  const all = db.selectFrom('runs').select(['id', 'card', 'owner', heldColumn(db)]);
  const open = all.where('outcome', 'is', null).where('changed_at', '<', at);
  return [...(await all.where('changed_at', '>=', at).execute()), ...(await open.execute())].map(toStoredCard);
}

/**
 * The repositories that have runs. Each query jumps to the next one through the index, whereas `distinct` would read
 * every run.
 */
export async function listRepositories(db: Db, most: number): Promise<string[]> {
  const found: string[] = [];
  while (found.length < most) {
    const query = db
      .selectFrom('runs')
      .select('repository')
      .where('repository', '>', found.at(-1) ?? '');
    const next = await query.orderBy('repository').limit(1).executeTakeFirst();
    if (!next) break;
    found.push(next.repository);
  }
  return found;
}

export async function listLoopNames(db: Db): Promise<string[]> {
  return (await db.selectFrom('loops').select('loop').distinct().orderBy('loop').execute()).map(({ loop }) => loop);
}

export async function readCard(db: Db, id: string): Promise<Card | undefined> {
  const row = await db.selectFrom('runs').select('card').where('id', '=', id).executeTakeFirst();
  return row?.card ? JSON.parse(row.card) : undefined;
}
