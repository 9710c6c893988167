// Observers that show on stderr what loops do.

import { isTellingId } from '../core/loops/item.ts';
import { oneLine, stripControlCharacters } from '../core/shared/text.ts';
import { buildRunResult } from '../core/views/result.ts';
import type { Observer } from '../loops/project.ts';
import type { Style } from './output.ts';
import { styleFor } from './output.ts';
import { listenForStop } from './signals.ts';
import { progressLines } from './view/live/progress.ts';
import { colouredStatus, itemsText, usageSummary } from './view/phrases.ts';
import { headerLines } from './view/run/goal.ts';
import { signalsForRun } from './watch.ts';

/**
 * A timestamped log. A repeated note is left out, because a loop on a short timer gives the same notes again and again.
 */
export function logObserver(): Observer & { signal: AbortSignal } {
  const style = styleFor(process.stderr);
  const lastNotes = new Map<string, string>();
  const log = (loop: string, text: string): void => {
    const time = new Date().toLocaleString('sv-SE');
    process.stderr.write(`${style.dim(time)} ${style.bold(oneLine(loop, 64))} ${text.replaceAll('\n', '\n    ')}\n`);
  };
  return {
    signal: listenForStop().signal,
    onRun(loop, state): void {
      const { assignment } = state.spec;
      lastNotes.clear();
      const verb = state.agents.calls.length > 0 ? 'goes on' : 'started';
      const subject = assignment?.loop ? itemsText(assignment.items) : oneLine(state.spec.goal.text, 200);
      log(loop, `${state.id} ${verb}: ${subject}`);
    },
    onEvent(loop, entry, state): void {
      if (entry.type === 'limited') {
        const what = entry.isOutage ? 'the forge' : 'a rate limit';
        log(loop, `${state.id} waits for ${what} until ${new Date(entry.until).toLocaleString()}`);
      }
      if (entry.type === 'halted') log(loop, style.yellow(`${state.id} is halted, since ${entry.reason}`));
      if (entry.type !== 'ended') return;
      const next = style.dim(`(${usageSummary(state)}) pawl show ${state.id}`);
      log(
        loop,
        `${state.id} ${colouredStatus(buildRunResult(state), style)}: ${oneLine(entry.ending.reason, 300)} ${next}`,
      );
    },
    onNote(loop, { kind, item, text }): void {
      const topic = `${loop} ${kind} ${kind === 'skipped' ? text : ''}`;
      if (lastNotes.get(topic) === text) return;
      lastNotes.set(topic, text);
      if (kind === 'skipped') {
        const subject = item && isTellingId(item) ? ` ${oneLine(item, 60)}` : '';
        log(loop, style.dim(`skipped${subject}: ${stripControlCharacters(text)}`));
      } else {
        const paint = kind === 'failed' ? style.red : style.yellow;
        log(loop, paint(stripControlCharacters(text)));
      }
    },
    onReload(loop, what): void {
      lastNotes.delete(`${loop} failed `);
      log(loop, style.dim(what));
    },
  };
}

/**
 * For a single fire that a person is watching: prints each run's full progress. Skips and errors are left to the
 * command's result.
 */
export function progressObserver(): Observer {
  const style = styleFor(process.stderr);
  const print = printerByRun(style);
  return {
    signal: signalsForRun().signal,
    onRun(_, state): void {
      print(state.id, headerLines(state, style), true);
    },
    onEvent: (_, entry, state) => print(state.id, progressLines(entry, state, style)),
    onNote: noteOnStderr,
  };
}

/** Prints the lines of several runs on stderr, and names the run whenever that changes. A header names it by itself. */
export function printerByRun(style: Style): (id: string, lines: string[], isHeader?: boolean) => void {
  let lastRunId: string | undefined;
  return (id, lines, isHeader = false): void => {
    if (lines.length === 0) return;
    const gap = isHeader && lastRunId ? [''] : [];
    const heading = isHeader || id === lastRunId ? [] : [style.dim(`run ${id}`)];
    process.stderr.write(`${[...gap, ...heading, ...lines].join('\n')}\n`);
    lastRunId = id;
  };
}

export const noteOnStderr: Observer['onNote'] = (loop, { kind, text }) => {
  if (kind === 'trust' || kind === 'notice')
    process.stderr.write(`${styleFor(process.stderr).yellow(stripControlCharacters(`${loop}: ${text}`))}\n`);
};
