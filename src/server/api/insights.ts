import { Hono } from 'hono';
import { byKey } from '../../config/parse/validate.ts';
import { insightsOf, questionOf } from '../../learning/insights.ts';
import { queryParameters } from './input.ts';
import type { Api, Services } from './services.ts';

export function insightRoutes({ project: { store } }: Services): Hono<Api> {
  return new Hono<Api>().get('/', async (http) =>
    http.json(await insightsOf(store, questionOf(queryParameters(http), byKey))),
  );
}
