// Reads what a browser check left in its folder.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import type { CheckResult } from '../../core/checks/result.ts';
import type { BrowserCheck } from '../../core/goal/browser.ts';
import { stripControlCharacters } from '../../core/shared/text.ts';
import { SourcePaths } from '../parse/source-paths.ts';
import { MAX_SCREENSHOTS, screenshotFile, VISIT_FILE, VITALS, type Visit } from './job.ts';
import { parseVisit } from './parse-visit.ts';

type Result = Omit<CheckResult, 'check'>;

const MAX_BYTES = 50_000_000;
const words = z.optional(z.string());
/** The file is validated, because the app under test can write in the same folder. */
const visitSchema: z.ZodMiniType<Visit> = z.object({
  broken: words,
  unopened: words,
  appEnded: words,
  failedStep: z.optional(z.object({ message: z.string(), stack: z.string(), expected: words, actual: words })),
  errors: z.array(z.object({ message: z.string(), source: words, line: z.optional(z.number()) })),
  vitals: z.partialRecord(z.enum(VITALS), z.number()),
  screenshots: z.array(z.string()),
});

/**
 * Adds the visit to `ran`, which is the result of running the browser program as an ordinary command. The screenshots
 * in the result are still in `scratch`.
 */
export function withVisit(
  ran: Result,
  check: BrowserCheck,
  { root, cwd, scratch }: { root: string; cwd: string; scratch: string },
): Result {
  const visit = readVisitFile(path.join(scratch, VISIT_FILE));
  // Web vitals come only from the browser's measurements, never from the app's output.
  const metrics = Object.fromEntries(
    Object.entries(ran.metrics).filter(([name]) => !VITALS.some((vital) => vital === name.toLowerCase())),
  );
  if (!visit || ran.exit === null) {
    const cutShort = { kind: 'unread', message: 'The browser check ended before its steps were over.' } as const;
    return { ...ran, metrics, runners: [], tests: [], findings: [...ran.findings, cutShort] };
  }
  const paths = new SourcePaths(root);
  const vitals = Object.entries(visit.vitals).flatMap(([name, value]): [string, number][] => [
    [name, value],
    [name.toUpperCase(), value],
  ]);
  const times = vitals.filter(([name]) => name.toLowerCase() !== 'cls');
  return {
    exit: ran.exit,
    ms: ran.ms,
    runs: ran.runs,
    missingProgram: ran.missingProgram,
    ...parseVisit(visit, check, paths, cwd),
    metrics: { ...metrics, ...Object.fromEntries(vitals) },
    metricUnits: { ...ran.metricUnits, ...Object.fromEntries(times.map(([name]) => [name, 'ms'])) },
    broken: visit.broken && stripControlCharacters(paths.shorten(visit.broken)),
    screenshots: visit.screenshots
      .slice(0, MAX_SCREENSHOTS)
      .map((name, index) => ({ name: stripControlCharacters(name), file: path.join(scratch, screenshotFile(index)) }))
      .filter(({ file }) => isPlainFile(file)),
  };
}

/** Symbolic links are refused, because a link could lead to a file that the sandbox hides. */
function isPlainFile(file: string): boolean {
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  return stat?.isFile() === true && stat.size <= MAX_BYTES;
}

function readVisitFile(file: string): Visit | undefined {
  try {
    return isPlainFile(file) ? visitSchema.parse(JSON.parse(fs.readFileSync(file, 'utf8'))) : undefined;
  } catch {
    return undefined;
  }
}
