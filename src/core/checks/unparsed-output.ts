// What pawl can still learn from a failed check whose output no reader understood.
import type { Finding } from './findings.ts';

/** The weight of a check that cannot run. It is larger than any count of problems. */
const CANNOT_RUN = 1e6;

const SYNTAX_ERROR = /^(?:Syntax|Indentation)Error\b|syntax error near unexpected token/m;
const CRASH = /^(?:Type|Reference|Name|Attribute|Import|ModuleNotFound)Error\b|Cannot find module/m;
const COUNT =
  /\b(\d{1,6}) (?:problem|error|failure|issue|violation|offense)s?\b|\b(\d{1,6}) (?:tests? )?fail(?:ed|ing)\b|\b(?:failures|errors)=(\d{1,6})/gi;

/**
 * The number of problems that the last lines of a log report. For a command such as `! grep …`, each line is one
 * problem.
 */
export function countProblems(command: string, excerpt: string, lines: number): number | undefined {
  if (/^!\s+(?:git )?(?:e?grep|rg)\s[^|;&]*$/.test(command.replace(/'[^']*'|"[^"]*"/g, ''))) return lines || undefined;
  const totals = excerpt
    .split('\n')
    .slice(-3)
    .map((line) => [...line.matchAll(COUNT)].reduce((sum, [, a, b, c]) => sum + Number(a ?? b ?? c), 0));
  return totals.findLast((total) => total > 0);
}

/**
 * A finding's weight in the score. If a check counted its problems in the baseline and does not now, it has crashed.
 */
export function findingWeight({ kind, message, problems }: Finding, countedAtStart: boolean): number {
  if (kind !== 'unread') return 1;
  const cannotRun = countedAtStart || SYNTAX_ERROR.test(message);
  return problems ?? (cannotRun ? CANNOT_RUN : 1);
}

export function looksLikeCrash({ message }: Pick<Finding, 'message'>): boolean {
  return CRASH.test(message);
}
