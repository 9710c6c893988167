import { spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline/promises';
import { count, oneLine } from '../../core/shared/text.ts';
import type { Answer, Question } from '../../runs/host.ts';
import type { Style } from '../output.ts';
import type { Display } from '../view/live/display.ts';

/** People start a goal and walk away, so a question that nobody begins to answer answers itself. */
const PATIENCE_S = 15;
const TESTS_LISTED = 30;

export async function askOnTerminal(
  { doubts, failing }: Question,
  signal: AbortSignal,
  display: Display,
  style: Style,
): Promise<Answer> {
  if (!inForeground()) return { goOn: true, knownRed: [] };
  const resume = display.pause();
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const unanswered = new AbortController();
  const timer = setTimeout(() => unanswered.abort(), PATIENCE_S * 1000);
  process.stdin.once('keypress', () => clearTimeout(timer));
  terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT')).on('close', () => unanswered.abort());
  const ask = (text: string): Promise<string> =>
    terminal.question(`${style.cyan('?')} ${text} `, { signal: AbortSignal.any([signal, unanswered.signal]) });
  const hint = (text: string): string => style.dim(`(${text}; going on by itself in ${PATIENCE_S}s)`);
  try {
    if (doubts.length > 0 && /^n/i.test((await ask(`Go on anyway? ${hint('Y/n')}`)).trim()))
      return { goOn: false, knownRed: [] };
    if (failing.length === 0) return { goOn: true, knownRed: [] };
    const listed = failing.slice(0, TESTS_LISTED);
    process.stderr.write(
      `\n${listed.map((test, at) => `  ${String(at + 1).padStart(2)}  ${oneLine(test, 100)}\n`).join('')}`,
    );
    for (;;) {
      const typed = await ask(
        `${count(failing.length, 'test fails', 'tests fail')}. Which are not this goal’s job? ${hint('such as 1 3-5, or Enter for none')}`,
      );
      const picked = pick(typed, listed);
      if (picked) return { goOn: true, knownRed: picked };
    }
  } catch (error) {
    if (!signal.aborted && !unanswered.signal.aborted) throw error;
    return { goOn: true, knownRed: [] };
  } finally {
    clearTimeout(timer);
    terminal.close();
    resume();
  }
}

/** Unlike the questions above, this one never answers itself. */
export async function askConsent(fault: string, file: string, style: Style): Promise<boolean> {
  if (!inForeground()) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new AbortController();
  terminal.on('SIGINT', () => terminal.close()).on('close', () => closed.abort());
  const lines = [
    style.yellow(
      'This machine cannot confine the agent, whose shell could then harm your checkout and read your credentials.',
    ),
    fault,
    style.dim(`A yes is remembered until you remove ${file}.`),
  ];
  try {
    process.stderr.write(`${lines.join('\n')}\n`);
    const question = `${style.cyan('?')} Run agents unconfined on this machine? ${style.dim('(y/N)')} `;
    return /^y/i.test((await terminal.question(question, { signal: closed.signal }).catch(() => '')).trim());
  } finally {
    terminal.close();
  }
}

/** A background job that reads the terminal is suspended. */
function inForeground(): boolean {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(process.pid)], { encoding: 'utf8' });
  return !stdout || stdout.includes('+');
}

/** The items that "1 3-5" names. Undefined if it names none that way. */
function pick(typed: string, items: string[]): string[] | undefined {
  const words = typed.split(/[\s,]+/).filter((word) => word !== '' && word !== 'none');
  const ranges = words
    .map((word) => /^(\d+)(?:-(\d+))?$/.exec(word))
    .map((match) => [Number(match?.[1]), Number(match?.[2] ?? match?.[1])] as const);
  if (!ranges.every(([from, to]) => from >= 1 && from <= to && to <= items.length)) return undefined;
  return ranges.flatMap(([from, to]) => items.slice(from - 1, to));
}
