import fs from 'node:fs';
import { errorMessage } from '../../core/shared/errors.ts';
import { formatBytes } from '../../core/shared/units.ts';
import type { Site } from '../parse/log-reader.ts';
import type { Places } from '../parse/source-paths.ts';
import { filesAt, filesMatching, formatOf, REPORT_BYTES, type ReportFormat } from './files.ts';

/** Each reader throws on an incomplete file. A parser is loaded only when a report needs it. */
const READERS: Record<ReportFormat, () => Promise<(file: string, site: Site) => Promise<void>>> = {
  junit: async () => (await import('./junit.ts')).readJunit,
  tap: async () => (await import('./tap.ts')).readTapReport,
  sarif: async () => (await import('./sarif.ts')).readSarif,
};

export interface ReportPlaces {
  /** What `$PAWL_REPORT` names: a file, or a folder if the check makes it one. */
  offered: string;
  /** The check's own `report`, and the folder that it is relative to. */
  glob?: string;
  cwd: string;
  worktree: Places;
}

function configured({ glob, cwd, worktree }: ReportPlaces): string[] {
  return glob === undefined ? [] : filesMatching(glob, cwd, worktree).filter(formatOf);
}

/**
 * A report that exists before the check may have been written by the agent. It would also make Gradle skip the tests.
 */
export function removeOldReports(places: ReportPlaces): void {
  for (const file of configured(places)) fs.rmSync(file, { force: true });
}

export async function readReports(places: ReportPlaces, failed: boolean, site: Site): Promise<void> {
  const complain = (message: string): void => site.open().note('unread', { message });
  const own = configured(places);
  if (places.glob !== undefined && own.length === 0 && !failed) {
    complain(`The check exited 0, but it wrote no report to ${places.glob}.`);
  }
  for (const file of [...filesAt(places.offered), ...own]) {
    const name = file.replace(places.offered, '$PAWL_REPORT');
    const { size } = fs.statSync(file);
    const format = formatOf(file);
    try {
      if (size > REPORT_BYTES) throw new Error(`it is larger than ${formatBytes(REPORT_BYTES)}`);
      if (format) {
        const read = await READERS[format]();
        await read(file, site);
      } else if (file === places.offered && !failed) throw new Error('it is not JUnit XML, TAP or SARIF');
    } catch (error) {
      complain(`The report ${name} could not be read: ${errorMessage(error)}`);
    }
  }
}
