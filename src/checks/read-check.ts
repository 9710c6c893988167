import path from 'node:path';
import type { Reading } from '../core/reading.ts';
import type { Env } from '../process/which.ts';
import { Ledger } from './account.ts';
import { Excerpt } from './excerpt.ts';
import { readLanes } from './lanes.ts';
import { merge } from './merge.ts';
import { Places } from './places.ts';

export interface CheckSetting {
  /** The command as the user typed it. */
  command: string;
  /** The worktree's root. Paths in a reading are relative to it. */
  root: string;
  /** Where the command runs: the root or a folder in it. */
  cwd: string;
  env: Env;
  /** A new, empty folder outside the worktree, which the check can write. */
  scratch: string;
  /** A glob, relative to `cwd`, for report files that the check writes. */
  report?: string;
}

export interface CheckReader {
  /** What to run, and its whole environment: the setting's, with `PAWL_REPORT` and machine output switched on. */
  command: string;
  env: Env;
  /** A line of stdout or stderr, in the order written, as printed (colours included). */
  line(text: string): void;
  /** `failed` says that the process did not exit 0; the reading then has at least one finding. */
  finish(failed: boolean): Promise<Reading>;
}

/** Readers see this much of a line. */
const LINE_CHARACTERS = 8192;
// biome-ignore lint/suspicious/noControlCharactersInRegex: colours and links are made of control characters
const ESCAPES = /\x1b(?:\[[0-?]{0,40}[ -/]?[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)|\(B)/g;

export async function readCheck(setting: CheckSetting): Promise<CheckReader> {
  const { command, scratch } = setting;
  const places = new Places(setting.root);
  const home = places.inside(setting.cwd) ?? '';
  const log = new Ledger(places);
  const lanes = readLanes(log, home);
  const excerpt = new Excerpt();
  return {
    command,
    env: { ...setting.env, PAWL_REPORT: path.join(scratch, 'report') },
    line(printed: string): void {
      const text = asShown(printed);
      lanes.line(text.slice(0, LINE_CHARACTERS));
      excerpt.add(text);
    },
    async finish(failed: boolean): Promise<Reading> {
      lanes.end();
      const reading = merge({ command, failed, recorded: [], logged: log.accounts, reported: [] });
      if (failed && reading.findings.length === 0) {
        reading.findings.push({ kind: 'unread', message: places.shorten(excerpt.text()) || 'It printed nothing.' });
      }
      return reading;
    },
  };
}

/** The line as a terminal would leave it: no colours, and only what follows the last carriage return. */
function asShown(printed: string): string {
  const text = (printed.includes('\x1b') ? printed.replace(ESCAPES, '') : printed).trimEnd();
  return text.slice(text.lastIndexOf('\r') + 1);
}
