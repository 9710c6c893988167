import { Hono } from 'hono';
import { locateByKey } from '../../config/parse/validate.ts';
import { parseInsightsQuery, readInsights } from '../../learning/insights.ts';
import { queryParameters } from './input.ts';
import type { Api, Services } from './services.ts';

export function insightRoutes({ projects: [{ store }] }: Services): Hono<Api> {
  return new Hono<Api>().get('/', async (http) =>
    http.json(await readInsights(store, parseInsightsQuery(queryParameters(http), locateByKey))),
  );
}
