import fs from 'node:fs';
import { errorMessage } from '../../core/shared/errors.ts';
import { formatBytes } from '../../core/shared/units.ts';
import type { ToolContext } from '../parse/log-reader.ts';
import type { SourcePaths } from '../parse/source-paths.ts';
import { detectFormat, filesMatching, listFilesAt, REPORT_BYTES, type ReportFormat } from './files.ts';

/** Each reader throws on an incomplete file. A parser is loaded only when a report needs it. */
const READERS: Record<
  ReportFormat,
  () => Promise<(file: string, tool: ToolContext, failed: boolean) => Promise<void>>
> = {
  junit: async () => (await import('./junit.ts')).readJunit,
  tap: async () => (await import('./tap.ts')).readTapReport,
  sarif: async () => (await import('./sarif.ts')).readSarif,
};

export interface ReportLocations {
  /** What `$PAWL_REPORT` names: a file, or a folder if the check makes it one. */
  defaultPath: string;
  /** The check's own `report`, and the folder that it is relative to. */
  glob?: string;
  cwd: string;
  worktree: SourcePaths;
  /** Lists the reports that the check's build tool wrote by default. They count if the check names no report. */
  findUsual?(): string[];
}

function findConfiguredReports({ glob, cwd, worktree }: ReportLocations): string[] {
  return glob === undefined ? [] : filesMatching(glob, cwd, worktree).filter(detectFormat);
}

/**
 * A report that exists before the check may have been written by the agent. It would also make Gradle skip the tests.
 */
export function removeOldReports(locations: ReportLocations): void {
  for (const file of findConfiguredReports(locations)) fs.rmSync(file, { force: true });
}

export async function readReports(locations: ReportLocations, failed: boolean, tool: ToolContext): Promise<void> {
  const reportProblem = (message: string): void => tool.open().addFinding('unread', { message });
  const own = findConfiguredReports(locations);
  if (locations.glob !== undefined && own.length === 0 && !failed) {
    reportProblem(`The check exited 0, but it wrote no report to ${locations.glob}.`);
  }
  const named = [...listFilesAt(locations.defaultPath), ...own];
  for (const file of named.length > 0 ? named : (locations.findUsual?.() ?? [])) {
    const name = file.replace(locations.defaultPath, '$PAWL_REPORT');
    const { size } = fs.statSync(file);
    const format = detectFormat(file);
    try {
      if (size > REPORT_BYTES) throw new Error(`it is larger than ${formatBytes(REPORT_BYTES)}`);
      if (format) {
        const read = await READERS[format]();
        await read(file, tool, failed);
      } else if (file === locations.defaultPath && !failed) throw new Error('it is not JUnit XML, TAP or SARIF');
    } catch (error) {
      reportProblem(`The report ${name} could not be read: ${errorMessage(error)}`);
    }
  }
}
