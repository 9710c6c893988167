import { loadPrices, NO_TOKENS } from '../agents/shared/prices.ts';
import { resolveGoal } from '../config/goal/resolve.ts';
import { listAgentSpecs, resolveRoles } from '../config/goal/roles.ts';
import type { LoopDefinition } from '../config/loop/loop-file.ts';
import { repositoryListName } from '../core/git/repository-id.ts';
import { DAY_MS } from '../core/learning/insights/periods.ts';
import { dayOf } from '../core/loops/daily-budget.ts';
import {
  type DayForecast,
  type Forecast,
  type ForecastInput,
  forecastLoop,
  sumForecasts,
} from '../core/loops/history/forecast.ts';
import { slotsPerDay } from '../core/loops/schedule.ts';
import { InputError } from '../core/shared/errors.ts';
import { latestSummaries } from '../learning/summaries.ts';
import { ledgerSince } from '../store/tables/loop-runs.ts';
import { withCaps } from './dispatch/admission-facts.ts';
import type { Project } from './project.ts';

const DAYS_READ = 28;
const RUNS_READ = 20;

export interface Costs {
  loops: Forecast[];
  total: { likely: DayForecast; worst: DayForecast };
}

function recordedPrice(days: ForecastInput['days'], from: string): ForecastInput['price'] {
  const priced = days.filter(({ tokens, costUsd }) => tokens > 0 && costUsd > 0);
  const sum = (what: 'tokens' | 'costUsd'): number => priced.reduce((total, day) => total + day[what], 0);
  return priced.length > 0 ? { usd: sum('costUsd') / sum('tokens'), from } : undefined;
}

/** The price of the most expensive model, if every agent names its model. Output tokens are the most expensive kind. */
async function listPrice(specs: readonly string[]): Promise<ForecastInput['price']> {
  const models = specs.map((spec) => /^(?!cmd:|acp:)\w+:(.+)$/.exec(spec)?.[1]);
  if (models.includes(undefined)) return undefined;
  const priceOf = await loadPrices();
  const prices = models.map((model) => ({ model, ...priceOf(model, { ...NO_TOKENS, output: 1000 }) }));
  const [mostExpensive] = prices.sort((a, b) => b.costUsd - a.costUsd);
  if (!mostExpensive?.costUsd) return undefined;
  const kind = mostExpensive.estimatedUsd ? 'estimated' : 'list';
  return { usd: mostExpensive.costUsd / 1000, from: `the ${kind} price for the output of ${mostExpensive.model}` };
}

/** The ledger shows 0 both if an agent reported no usage and if a run needed no agent. Only the runs tell these apart. */
async function findUnreported(
  project: Project,
  loop: string,
  days: ForecastInput['days'],
): Promise<ForecastInput['unreported']> {
  const zero = (['tokens', 'costUsd'] as const).filter((what) => days.every((day) => day[what] === 0));
  if (days.length === 0 || zero.length === 0) return [];
  const selection = { loop, repository: repositoryListName(project.place), since: Date.now() - DAYS_READ * DAY_MS };
  const worked = await latestSummaries(project.store, selection, RUNS_READ, ({ usage, unmetered }) =>
    Boolean(unmetered || usage.costUsd !== null),
  );
  return worked.length === 0 ? [] : zero.filter((what) => worked.every(({ usage }) => usage[what] === null));
}

/** Forecasts the cost of one loop, or of all loops that can run. */
export async function forecastLoopCosts(project: Project, name?: string): Promise<Costs> {
  const { catalog, store, id } = project;
  const named = name === undefined ? undefined : catalog.named(name);
  const broken = (named ? [named] : catalog.all).find(({ definition }) => !definition);
  if (broken) throw new InputError(broken.error);
  const now = Date.now();
  const { daily: shared, timezone } = catalog.shared;
  const ledger = await store.withRetry((db) => ledgerSince(db, id, dayOf(now - (DAYS_READ - 1) * DAY_MS, timezone)));
  const forecast = async ({ loop: written, keys }: LoopDefinition): Promise<Forecast> => {
    const loop = await store.withRetry((db) => withCaps(db, project, written));
    const roles = resolveRoles(keys, () => 'any');
    const days = ledger.filter((row) => row.loop === loop.name).map(({ loop: _, ...day }) => day);
    const elapsed = 1 + (Date.parse(dayOf(now, timezone)) - Date.parse(days[0]?.day ?? '')) / DAY_MS;
    // Round up to whole intervals: one run of a weekly loop is the spend of a whole week.
    const between = loop.on.schedule ? 1 / slotsPerDay(loop.on.schedule, now).mean : 1;
    const span = Math.round(between > 1 ? Math.ceil(elapsed / between) * between : elapsed);
    const price =
      recordedPrice(days, 'its own mean price') ??
      (await listPrice(listAgentSpecs(roles))) ??
      recordedPrice(ledger, 'the mean price of the other loops');
    const unreported = await findUnreported(project, loop.name, days);
    return forecastLoop(
      loop,
      { days, span, price, shared, unreported, budget: resolveGoal(keys, roles, false).budget },
      now,
    );
  };
  const loops = await Promise.all((named?.definition ? [named.definition] : catalog.definitions).map(forecast));
  return {
    loops,
    total: { likely: sumForecasts(loops, 'likely', shared), worst: sumForecasts(loops, 'worst', shared) },
  };
}
