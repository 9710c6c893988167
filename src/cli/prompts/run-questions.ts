import { spawnSync } from 'node:child_process';
import { createInterface, type Interface } from 'node:readline/promises';
import { oneLine } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';
import type { BaselineAnswer, BaselineQuestion } from '../../runs/host.ts';
import type { Style } from '../output.ts';
import type { Display } from '../view/live/display.ts';

/** People start a goal and walk away, so a question takes its default answer if no key is pressed for this long. */
const ANSWER_TIMEOUT_S = 15;
const TESTS_LISTED = 30;

export async function askOnTerminal(
  { warnings, failing }: BaselineQuestion,
  signal: AbortSignal,
  display: Display,
  style: Style,
): Promise<BaselineAnswer> {
  if (!isInForeground()) return { goOn: true, knownRed: [] };
  const resume = display.pause();
  const terminal = openTerminal();
  const unanswered = new AbortController();
  const timer = setTimeout(() => unanswered.abort(), ANSWER_TIMEOUT_S * 1000);
  process.stdin.once('keypress', () => clearTimeout(timer));
  terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT')).on('close', () => unanswered.abort());
  const ask = (text: string): Promise<string> =>
    terminal.question(`${style.cyan('?')} ${text} `, { signal: AbortSignal.any([signal, unanswered.signal]) });
  const hint = (text: string): string => style.dim(`(${text}; going on by itself in ${ANSWER_TIMEOUT_S}s)`);
  try {
    if (warnings.length > 0) {
      const typed = await ask(`Go on anyway? ${hint('Y/n')}`);
      if (/^n/i.test(typed.trim())) return { goOn: false, knownRed: [] };
    }
    if (failing.length === 0) return { goOn: true, knownRed: [] };
    const listed = failing.slice(0, TESTS_LISTED);
    const menu = listed.map((test, at) => `  ${String(at + 1).padStart(2)}  ${oneLine(test, 100)}\n`);
    process.stderr.write(`\n${menu.join('')}`);
    for (;;) {
      const typed = await ask(
        `${count(failing.length, 'test fails', 'tests fail')}. Which are not this goal’s job? ${hint('such as 1 3-5, or Enter for none')}`,
      );
      const picked = parseSelection(typed, listed);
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

/** This question has no timeout, because consent must be explicit. */
export async function askConsent(error: string, file: string, style: Style): Promise<boolean> {
  if (!isInForeground()) return false;
  const terminal = openTerminal();
  const closed = new AbortController();
  terminal.on('SIGINT', () => terminal.close()).on('close', () => closed.abort());
  const lines = [
    style.yellow(
      'This machine cannot confine the agent, whose shell could then harm your checkout and read your credentials.',
    ),
    error,
    style.dim(`A yes is remembered until you remove ${file}.`),
  ];
  try {
    process.stderr.write(`${lines.join('\n')}\n`);
    const question = `${style.cyan('?')} Run agents unconfined on this machine? ${style.dim('(y/N)')} `;
    const typed = await terminal.question(question, { signal: closed.signal }).catch(() => '');
    return /^y/i.test(typed.trim());
  } finally {
    terminal.close();
  }
}

/** A terminal that has closed cannot leave raw mode. That error must not end a run, which goes on without it. */
function openTerminal(): Interface {
  process.stdin.on('error', () => {});
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return terminal.on('error', () => {}).once('error', () => terminal.close());
}

/** Whether this process may read the terminal. The system suspends a background job that tries to. */
function isInForeground(): boolean {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(process.pid)], { encoding: 'utf8' });
  return !stdout || stdout.includes('+');
}

/** The items that a text such as "1 3-5" selects. Undefined if the text is not valid, or a number is out of range. */
function parseSelection(typed: string, items: string[]): string[] | undefined {
  const words = typed.split(/[\s,]+/).filter((word) => word !== '' && word !== 'none');
  const ranges = words
    .map((word) => /^(\d+)(?:-(\d+))?$/.exec(word))
    .map((match) => [Number(match?.[1]), Number(match?.[2] ?? match?.[1])] as const);
  if (!ranges.every(([from, to]) => from >= 1 && from <= to && to <= items.length)) return undefined;
  return ranges.flatMap(([from, to]) => items.slice(from - 1, to));
}
