// Runs a browser check in a worktree, and keeps its screenshots with the run's logs.
import fs from 'node:fs';
import { prepareBrowserCommand } from '../../checks/browser/launcher.ts';
import { withVisit } from '../../checks/browser/read-visit.ts';
import type { CheckResult } from '../../core/checks/result.ts';
import type { BrowserCheck } from '../../core/goal/browser.ts';
import { nextFile, type RunContext } from '../context.ts';

type Result = Omit<CheckResult, 'check'>;

export interface BrowserCall {
  root: string;
  cwd: string;
  scratch: string;
  /** The name of the check's log. */
  name: string;
  /** Runs a command as the check. The command may read the paths in `reads` even in a sandbox. */
  run(command: string, reads: string[]): Promise<Result>;
}

export async function runBrowserCheck(context: RunContext, check: BrowserCheck, call: BrowserCall): Promise<Result> {
  const launcher = prepareBrowserCommand(check, call.cwd, call.scratch, context.host.env);
  if ('error' in launcher) {
    const nothing = { exit: 1, ms: 0, runs: 0, metrics: {}, runners: [], tests: [], flaky: [] };
    return { ...nothing, broken: launcher.error, findings: [{ kind: 'unread', message: launcher.error }] };
  }
  const result = withVisit(await call.run(launcher.command, launcher.reads), check, call);
  const screenshots = result.screenshots?.map((shot) => {
    const name = context.mask(shot.name).slice(0, 60);
    const file = nextFile(context, `${call.name}-${name.replace(/[^\w-]+/g, '-')}.png`);
    fs.writeFileSync(file, fs.readFileSync(shot.file), { mode: 0o600 });
    return { name, file };
  });
  return { ...result, screenshots, broken: result.broken && context.mask(result.broken) };
}
