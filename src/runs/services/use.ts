// Services are up only while an agent or the checks use them. So each use gets them fresh, they run the code that is in
// the worktree at that moment, and pawl's own git never works under them.
import { setTimeout as sleep } from 'node:timers/promises';
import { type CheckResult, checkFindings, passes, unrunnable } from '../../core/checks/result.ts';
import { awakeMs } from '../../process/clock.ts';
import { type PreparedWorktree, type StepContext, warn } from '../context.ts';
import { siteOf } from './site.ts';
import { RunningServices, type ServiceUse } from './start.ts';

/** The bounds of the time for which pawl watches whether a service also dies when no check uses it. */
const LEAST_WATCH_MS = 1000;
const MOST_WATCH_MS = 30_000;
const WATCH_POLL_MS = 50;

/** Calls `work`, with the services if the goal has any. `log` begins the names of their logs. `quiet` leaves out the notes on their files. */
export async function withServices<T>(
  { context, signal }: StepContext,
  prepared: PreparedWorktree,
  { log, quiet, ...use }: ServiceUse & { log: string; quiet?: boolean },
  work: (services?: RunningServices) => Promise<T>,
): Promise<T> {
  if (!context.services) return work();
  const services = new RunningServices(siteOf(context, context.services, log), prepared, use);
  try {
    await services.start(signal);
    context.runningServices = services;
    return await work(services);
  } finally {
    context.runningServices = undefined;
    await services.stop();
    if (!quiet) for (const note of services.notes) warn(context, note);
    if (services.leftover) context.journal.emit({ type: 'setup-failed', reason: context.mask(services.leftover) });
  }
}

/**
 * Runs checks with the services up. A service that fails is a failure of the checks. In the baseline it means that the
 * checks are broken, unless it is the checks that make the service crash.
 */
export async function checkWithServices(
  step: StepContext,
  prepared: PreparedWorktree,
  log: string,
  runChecks: () => Promise<CheckResult[]>,
): Promise<CheckResult[]> {
  const { services: plan, runningServices, journal } = step.context;
  if (!plan || runningServices) return runChecks();
  const { work } = journal.state;
  const cannotRun = (why: string): CheckResult[] => [{ ...unrunnable(why), ...(!work.baseline && { broken: why }) }];
  const use = { by: 'checks', log } as const;
  const { results, death, ms } = await withServices(step, prepared, use, async (services) => {
    const from = awakeMs();
    const results = services?.failure ? cannotRun(services.failure) : await runChecks();
    const ms = awakeMs() - from;
    return { results, death: services?.failure ? undefined : await services?.death(step.signal), ms };
  });
  if (!death) return results;
  const diesAlone = !work.baseline && (await withServices(step, prepared, use, (again) => watch(step, again, ms)));
  return diesAlone ? cannotRun(death) : withDeath(results, death);
}

/** Whether a service dies with nothing using it, in a little more than the time that the checks took. */
async function watch({ signal }: StepContext, services: RunningServices | undefined, ms: number): Promise<boolean> {
  const deadline = awakeMs() + Math.min(MOST_WATCH_MS, ms + LEAST_WATCH_MS);
  while (!(services?.failure ?? (await services?.death(signal)))) {
    if (awakeMs() >= deadline) return false;
    await sleep(WATCH_POLL_MS, undefined, { signal });
  }
  return true;
}

/** The first check that fails, or else the last one, says that the service has died. */
function withDeath(results: readonly CheckResult[], message: string): CheckResult[] {
  const blamed = results.find((result) => !passes(result)) ?? results.at(-1);
  return results.map((result) =>
    result === blamed ? { ...result, findings: [{ kind: 'unread', message }, ...checkFindings(result)] } : result,
  );
}
