import fs from 'node:fs';
import path from 'node:path';
import { runCheck } from '../../checks/run.ts';
import type { Finding } from '../../core/checks/findings.ts';
import { type CheckResult, checkFindings } from '../../core/checks/result.ts';
import { describeIgnored } from '../../core/diagnosis/causes.ts';
import type { BrowserCheck } from '../../core/goal/browser.ts';
import { parseBuiltIn } from '../../core/metrics/built-in.ts';
import type { Mask } from '../../core/security/redact.ts';
import { isInside } from '../../core/shared/paths.ts';
import { clip } from '../../core/shared/text.ts';
import { which } from '../../process/which.ts';
import { type PreparedWorktree, type RunContext, type StepContext, withLog } from '../context.ts';
import { withAccessToServices } from '../services/site.ts';
import { checkWithServices } from '../services/use.ts';
import { confineCommand } from './confinement/command.ts';

export interface UserCommand {
  kind: 'check' | 'holdout' | 'setup';
  command: string;
  /** Relative to the root. */
  folder: string;
  /** The name of the command's log. */
  log: string;
  /** Consecutive commands with this log name write to one file. */
  shared?: boolean;
  report?: string;
  /** Instead of the goal's timeout for checks. */
  timeoutMs?: number;
  /** With this, `command` starts the app for a browser. */
  browser?: BrowserCheck;
}

type CommandResult = Omit<CheckResult, 'check'>;

/**
 * Runs one of the user's commands in a worktree, and logs and parses its output. A check or a holdout gets fresh
 * services, unless the caller has them up.
 */
export async function runCommand(
  step: StepContext,
  prepared: PreparedWorktree,
  given: UserCommand,
): Promise<CommandResult> {
  if (given.kind === 'setup' || !step.context.services) return runLogged(step, prepared, given);
  const run = async (): Promise<CheckResult[]> => [{ ...(await runLogged(step, prepared, given)), check: 0 }];
  const [result] = await checkWithServices(step, prepared, given.log, run);
  return result as CheckResult;
}

function runLogged(
  { context, signal }: StepContext,
  prepared: PreparedWorktree,
  { kind, command, folder, log: name, shared, report, browser, timeoutMs }: UserCommand,
): Promise<CommandResult> {
  const { goal } = context.journal.state.spec;
  const { root } = prepared.worktree;
  const cwd = path.join(root, folder);
  // A change may have removed the folder. Create it, so that the command can start and report its own error.
  fs.mkdirSync(cwd, { recursive: true });
  const title = describeCommand(command, browser);
  context.watcher.onActivity?.(kind === 'holdout' ? 'a holdout' : context.mask(title));
  return withLog(
    context,
    name,
    async (log, scratch) => {
      log.line(title);
      const run = async (line: string, reads?: string[]): Promise<CommandResult> =>
        runCheck({
          command: line,
          root,
          cwd,
          scratch,
          report,
          log,
          signal,
          scope: context.scope,
          ...withAccessToServices(
            await confineCommand(context, prepared, {
              kind,
              command: browser ? `${line}\n${command}` : line,
              scratch,
              reads,
            }),
            context,
            browser,
          ),
          isSetup: kind === 'setup',
          timeoutMs: timeoutMs ?? goal.checkTimeoutMs,
          metrics: kind === 'check' ? goal.metrics.map(({ name }) => name).filter((name) => !parseBuiltIn(name)) : [],
        });
      const result = browser
        ? await (await import('./browser.ts')).runBrowserCheck(context, browser, { root, cwd, scratch, name, run })
        : await run(command);
      log.line(result.exit === null ? '[ended by a signal or the timeout]' : `[exit ${result.exit}]`);
      const findings = result.findings.map((finding) => masked(finding, context.mask));
      return { ...result, findings, ...whyMissing(context, result.missingProgram) };
    },
    shared,
  );
}

/** A program that the user has is missing if it lies in a folder of the checkout that git ignores. */
function whyMissing({ repository }: RunContext, program: string | undefined): Pick<CheckResult, 'broken'> {
  const found = program && which(program, repository.env);
  if (!found || !isInside(found, repository.checkout)) return {};
  return { broken: describeIgnored([path.relative(repository.checkout, found)]) };
}

function describeCommand(command: string, browser: BrowserCheck | undefined): string {
  if (!browser) return `$ ${command}`;
  return command ? `${browser.url} in a browser, after $ ${command}` : `${browser.url} in a browser`;
}

function masked({ message, expected, actual, ...rest }: Finding, mask: Mask): Finding {
  return { ...rest, message: mask(message), expected: expected && mask(expected), actual: actual && mask(actual) };
}

export function describeFailure(command: string, result: CommandResult): string {
  if (result.missingProgram)
    return `Set-up failed: \`${command}\` needs ${result.missingProgram}, which is not installed.`;
  const messages = checkFindings({ ...result, check: 0 }).map(({ message }) => message);
  const ending = result.exit === null ? 'did not finish' : `exited with ${result.exit}`;
  return `Set-up failed: \`${command}\` ${ending}.\n${clip(messages.join('\n'), 1500)}`;
}
