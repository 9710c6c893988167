import fs from 'node:fs';
import path from 'node:path';
import type { Finding, ParsedOutput } from '../core/checks/findings.ts';
import { countProblems } from '../core/checks/unparsed-output.ts';
import type { Env } from '../process/which.ts';
import { readLogByPackage } from './parse/by-package.ts';
import { ResultCollector } from './parse/collector.ts';
import { Excerpt } from './parse/excerpt.ts';
import { watchForHiddenOutput } from './parse/hidden-output.ts';
import { createToolContext } from './parse/log-reader.ts';
import { mergeResults } from './parse/merge.ts';
import { ProjectFiles } from './parse/project-files.ts';
import { SourcePaths } from './parse/source-paths.ts';
import { readReports, removeOldReports } from './report-files/index.ts';
import { gradleStopsEarly, watchJvmReports } from './report-files/jvm-reports.ts';
import { readRecords } from './runner-hooks/read-records.ts';
import { STARTED_FILE, TURBO_FILE } from './runner-hooks/record.ts';
import { ADDED_OPTIONS, reporterEnv } from './runner-hooks/switches.ts';

export interface CheckContext {
  /** The command as the user typed it. */
  command: string;
  /** The worktree's root. Paths in the parsed output are relative to this folder. */
  root: string;
  /** Where the command runs: the root or a folder in it. */
  cwd: string;
  env: Env;
  /** A new, empty folder outside the worktree, which the check can write. */
  scratch: string;
  /** A glob, relative to `cwd`, for report files that the check writes. */
  report?: string;
  /** The check gets none of pawl's hooks, and none of the variables that switch on detailed output. */
  withoutHooks?: boolean;
  /** The check's shell scripts and Makefiles stay as they are, even if a pipe in them can hide a failure. */
  withoutRewrites?: boolean;
}

export interface CheckReader {
  /** The check's whole environment: the given variables, `PAWL_REPORT`, and those that switch on detailed output. */
  env: Env;
  /** A line of stdout or stderr, in the order written, as printed (colours included). */
  line(text: string): void;
  /** `failed` says that the process did not exit 0. The result then has at least one finding. */
  finish(failed: boolean): Promise<ParsedOutput>;
  /**
   * Whether pawl's hooks may be why the check failed, given what `finish` returned: no test ran, and either a hooked
   * runner never reached its end, or the output names something that pawl added.
   */
  suspectsHooks(parsed: ParsedOutput): boolean;
}

/** Readers see this much of a line. */
const LINE_CHARACTERS = 8192;
// biome-ignore lint/suspicious/noControlCharactersInRegex: colours and links are made of control characters
const ESCAPES = /\x1b(?:\[[0-?]{0,40}[ -/]?[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)|\(B)/g;

export function readCheck(context: CheckContext): CheckReader {
  const { command, scratch, env } = context;
  const paths = new SourcePaths(context.root);
  const home = paths.inside(context.cwd) ?? '';
  const log = new ResultCollector(paths);
  const recorded = new ResultCollector(paths);
  const reported = new ResultCollector(paths);
  const project = new ProjectFiles(paths, home, command);
  const packageReaders = readLogByPackage(log, home, project);
  const excerpt = new Excerpt();
  const hidden = watchForHiddenOutput(command, project);
  const records = path.join(scratch, 'records');
  const added = [records, ...ADDED_OPTIONS.filter((option) => !command.includes(option))];
  let namesAdded = false;
  const reports = {
    defaultPath: path.join(scratch, 'report'),
    glob: context.report,
    cwd: context.cwd,
    worktree: paths,
    findUsual: context.report === undefined ? watchJvmReports(paths.root, project) : undefined,
  };
  removeOldReports(reports);
  return {
    env: {
      ...env,
      ...(context.withoutHooks ? {} : reporterEnv(command, env, project, records)),
      PAWL_REPORT: reports.defaultPath,
    },
    line(printed: string): void {
      const text = stripTerminalCodes(printed);
      packageReaders.line(text.slice(0, LINE_CHARACTERS));
      excerpt.add(text);
      hidden.line(text);
      namesAdded ||= added.some((word) => text.includes(word));
    },
    async finish(failed: boolean): Promise<ParsedOutput> {
      packageReaders.end();
      await readRecords(records, failed, createToolContext(recorded, home));
      await readReports(reports, failed, createToolContext(reported, home));
      const parsed = mergeResults({
        command,
        failed,
        recorded: recorded.runs,
        logged: log.runs,
        reported: reported.runs,
        excerpt(): Finding {
          const message = paths.shorten(excerpt.text()) || 'It printed nothing.';
          return { kind: 'unread', message, problems: countProblems(command, message, excerpt.lines) };
        },
      });
      if (recorded.overflowed || reported.overflowed || (failed && log.overflowed)) {
        parsed.findings.push({ kind: 'unread', message: 'It gave more results than pawl can read.' });
      }
      if (hidden.wasHidden(fs.existsSync(path.join(records, TURBO_FILE)))) parsed.unnamed = 0;
      if (failed && gradleStopsEarly(command, project)) parsed.stoppedEarly = true;
      return parsed;
    },
    suspectsHooks({ tests, unnamed }: ParsedOutput): boolean {
      if (context.withoutHooks || tests.length > 0 || unnamed || recorded.runs.some(({ closed }) => closed))
        return false;
      return namesAdded || fs.existsSync(path.join(records, STARTED_FILE));
    },
  };
}

/** The line as a terminal would show it: without colours, and only the text after the last carriage return. */
function stripTerminalCodes(printed: string): string {
  const text = (printed.includes('\x1b') ? printed.replace(ESCAPES, '') : printed).trimEnd();
  return text.slice(text.lastIndexOf('\r') + 1);
}
