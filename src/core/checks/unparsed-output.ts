// What can still be told from a failure that no reader understood.
import type { Finding } from './findings.ts';

/** More than any count of problems. */
const CANNOT_RUN = 1e6;

const SYNTAX_ERROR = /^(?:Syntax|Indentation)Error\b|syntax error near unexpected token/m;
const CRASH = /^(?:Type|Reference|Name|Attribute|Import|ModuleNotFound)Error\b|Cannot find module/m;
const COUNT =
  /\b(\d{1,6}) (?:problem|error|failure|issue|violation|offense)s?\b|\b(\d{1,6}) (?:tests? )?fail(?:ed|ing)\b|\b(?:failures|errors)=(\d{1,6})/gi;

/** How many problems the last lines of a log own up to. Under `! grep …`, each line is one. */
export function problemsIn(command: string, excerpt: string, lines: number): number | undefined {
  if (/^!\s+(?:git )?(?:e?grep|rg)\s[^|;&]*$/.test(command.replace(/'[^']*'|"[^"]*"/g, ''))) return lines || undefined;
  const totals = excerpt
    .split('\n')
    .slice(-3)
    .map((line) => [...line.matchAll(COUNT)].reduce((sum, [, a, b, c]) => sum + Number(a ?? b ?? c), 0));
  return totals.findLast((total) => total > 0);
}

/** What a fault weighs in the score. A check that counted its problems at the start, and now does not, has crashed. */
export function weightOf({ kind, message, problems }: Finding, countedAtStart: boolean): number {
  if (kind !== 'unread') return 1;
  return problems ?? (countedAtStart || SYNTAX_ERROR.test(message) ? CANNOT_RUN : 1);
}

export function looksLikeCrash({ message }: Pick<Finding, 'message'>): boolean {
  return CRASH.test(message);
}
