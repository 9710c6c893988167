// `pawl audit`: gathers the facts, which core/learning/audit then rates.

import path from 'node:path';
import { readConfig } from '../../config/config-file.ts';
import type { GoalInput } from '../../config/goal/input.ts';
import { mergeLayers } from '../../config/goal/layers.ts';
import { resolveGoal } from '../../config/goal/resolve.ts';
import type { Layer } from '../../config/goal/schema.ts';
import { suggestCheck } from '../../config/goal/suggest-check.ts';
import { readLessons } from '../../config/lessons.ts';
import { type Locate, validateGoal } from '../../config/parse/validate.ts';
import { projectKey } from '../../core/git/repository-id.ts';
import type { Check, Goal } from '../../core/goal/goal.ts';
import type { Audit } from '../../core/learning/audit/report.ts';
import { buildAudit } from '../../core/learning/audit/verdict.ts';
import { requireSandbox } from '../../process/sandbox/sandbox.ts';
import type { Env } from '../../process/which.ts';
import { withHost } from '../../runs/host.ts';
import { findPlace, requireValidShell } from '../../runs/lifecycle/prepare-run.ts';
import { savedCases } from '../../store/tables/learning.ts';
import { realPath } from '../../workspace/files.ts';
import { discoverChecks } from './discover.ts';
import { readHistory } from './history.ts';
import { definitionsIn, readLoopFiles } from './loop-files.ts';
import { tryChecks } from './run-checks.ts';

export interface AuditRequest {
  cwd: string;
  env: Env;
  given: Pick<GoalInput, 'checks' | 'setup' | 'checkTimeout' | 'sandbox'>;
  locate?: Locate;
  faults?: number;
  /** No more faults are planted after this much time was spent on them. */
  maxTimeMs?: number;
  live?: boolean;
  /** Ends the audit, which then throws the signal's reason. */
  signal: AbortSignal;
  onProgress(text: string): void;
}

export async function auditRepository(request: AuditRequest): Promise<Audit> {
  const { env, signal, onProgress, faults = 8, maxTimeMs = 600_000, live = false } = request;
  const cwd = realPath(request.cwd);
  const given = validateGoal(request.given, request.locate);
  const place = await findPlace(cwd, env);
  const { checkout } = place;
  await requireValidShell([...(given.checks ?? []).map(({ run }) => run), ...(given.setup ? [given.setup] : [])]);
  if (given.sandbox) await requireSandbox(env);

  const config = readConfig(checkout, cwd);
  const files = await readLoopFiles(checkout, config);
  const definitions = definitionsIn(files);
  const { keys } = mergeLayers([config, { layer: given }]);
  const layers = [keys, ...definitions.map((definition) => definition.keys)];
  const named = distinct(given.checks?.length ? given.checks : layers.flatMap(({ checks = [] }) => checks));
  let checksFrom: Audit['checksFrom'] = 'discovery';
  if (given.checks?.length) checksFrom = 'flags';
  else if (named.length > 0) checksFrom = 'files';
  const staysHere = checksFrom === 'flags' || (checksFrom === 'discovery' && suggestCheck(cwd, cwd, env));
  const folder = staysHere ? place.folder : '';
  const usual = await discoverChecks(path.join(checkout, folder), checkout, env);
  const checks = checksFrom === 'discovery' ? usual.checks : named;
  const { sandbox, checkTimeoutMs } = checkDefaults(keys);

  return withHost(env, async (host) => {
    const trials = await tryChecks(host, {
      place: { ...place, folder },
      checks,
      sandbox,
      checkTimeoutMs,
      faults,
      maxTimeMs,
      live,
      signal,
      onProgress,
      env: layers.flatMap((layer) => layer.env ?? []),
      expose: layers.flatMap((layer) => layer.expose ?? []),
      unconfined: keys.unconfined,
      setup: (checksFrom === 'files' ? layers : [keys]).find(({ setup }) => setup)?.setup,
      services: (checksFrom === 'files' ? layers : [keys]).find(({ services }) => services?.length)?.services,
      trialSandbox: checkDefaults(layers.find((layer) => layer.sandbox) ?? { sandbox: true }).sandbox,
    });
    signal.throwIfAborted();
    return buildAudit({
      repository: checkout,
      checksFrom,
      ...trials,
      ...(await readHistory(host, place, keys, files)),
      warnings: [...(checksFrom === 'discovery' ? usual.warnings : []), ...trials.warnings],
      unused: usual.checks.filter(({ run }) => !checks.some((check) => check.run === run)),
      lessons: readLessons(checkout).length,
      cases: (await host.store.withRetry((db) => savedCases(db, projectKey(place)))).length,
    });
  });
}

function distinct(checks: readonly Check[]): Check[] {
  const keys = checks.map(({ run, browser }) => JSON.stringify([run, browser]));
  return checks.filter((_, at) => keys.indexOf(keys[at] ?? '') === at);
}

/** The sandbox and the check timeout, with the defaults that a run would get. */
function checkDefaults({ sandbox, checkTimeout }: Layer): Pick<Goal, 'sandbox' | 'checkTimeoutMs'> {
  return resolveGoal({ sandbox, checkTimeout }, { agent: '', repair: '', verifier: null }, false);
}
