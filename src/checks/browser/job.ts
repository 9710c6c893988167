// The input and the output of the program that drives the browser.
import type { BrowserCheck } from '../../core/goal/browser.ts';
import type { RecordedError } from '../runner-hooks/record.ts';

export interface BrowserJob extends BrowserCheck {
  /** The folder for the visit and the screenshots. */
  folder: string;
  /** Full paths, because a sandbox may hide the symbolic links that lead to these files. `steps` is a full path too. */
  chromium: string;
  playwright: string;
  inPage: string;
}

export const VITALS = ['lcp', 'cls', 'inp', 'fcp', 'ttfb'] as const;
export type Vitals = Partial<Record<(typeof VITALS)[number], number>>;

/** Something that went wrong in the page. The app's own addresses are given as paths. */
export interface PageError {
  message: string;
  /** The script that caused the error. */
  source?: string;
  line?: number;
}

export interface Visit {
  /** Why the check cannot run, whatever the app does. */
  broken?: string;
  /** Why the page did not open. */
  unopened?: string;
  failedStep?: RecordedError;
  /** Set if the app died after it had answered. */
  appEnded?: string;
  errors: PageError[];
  vitals: Vitals;
  /** The names of the screenshots, in the order they were taken. */
  screenshots: string[];
}

export const VISIT_FILE = 'visit.json';
export const MAX_SCREENSHOTS = 10;

export function screenshotFile(index: number): string {
  return `screenshot-${index}.png`;
}
