// The services of an audit. Each run of a check gets them fresh, as in a run.
import { type CheckResult, unrunnable } from '../../core/checks/result.ts';
import type { PreparedWorktree } from '../../runs/context.ts';
import type { ServiceSite } from '../../runs/services/site.ts';
import { RunningServices } from '../../runs/services/start.ts';

export async function checkWithAuditServices(
  site: ServiceSite,
  prepared: PreparedWorktree,
  signal: AbortSignal,
  runCheck: (services: RunningServices) => Promise<CheckResult>,
): Promise<CheckResult> {
  const services = new RunningServices(site, prepared, { by: 'checks' });
  try {
    await services.start(signal);
    // An audit reads a missing exit code as a check that hangs.
    return services.failure ? { ...unrunnable(services.failure), exit: 1 } : await runCheck(services);
  } finally {
    await services.stop();
    if (services.leftover) site.warn(services.leftover);
  }
}
