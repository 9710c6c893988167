// Showing what loops do, on stderr.

import { oneLine, plain } from '../core/shared/text.ts';
import { resultOf } from '../core/views/result.ts';
import type { Observer } from '../loops/project.ts';
import { styleFor } from './output.ts';
import { onStopSignal } from './signals.ts';
import { contractLines } from './view/goal.ts';
import { progressLines } from './view/live/progress.ts';
import { itemsText, statusOf, usedLine } from './view/phrases.ts';

/** A log that does not repeat itself: a loop on a short timer meets the same reasons again and again. */
export function logObserver(): Observer & { signal: AbortSignal } {
  const style = styleFor(process.stderr);
  const said = new Map<string, string>();
  const log = (loop: string, text: string): void => {
    const time = new Date().toLocaleString('sv-SE');
    process.stderr.write(`${style.dim(time)} ${style.bold(oneLine(loop, 64))} ${text.replaceAll('\n', '\n    ')}\n`);
  };
  return {
    signal: onStopSignal(),
    onRun(loop, state): void {
      const { assignment } = state.spec;
      said.clear();
      log(
        loop,
        `${state.id} ${state.agents.calls.length > 0 ? 'goes on' : 'started'}: ${assignment?.loop ? itemsText(assignment.items) : oneLine(state.spec.goal.text, 200)}`,
      );
    },
    onEvent(loop, entry, state): void {
      if (entry.type === 'limited')
        log(loop, `${state.id} waits for a rate limit until ${new Date(entry.until).toLocaleString()}`);
      if (entry.type === 'halted') log(loop, style.yellow(`${state.id} is halted, since ${entry.reason}`));
      if (entry.type !== 'ended') return;
      const next = style.dim(`(${usedLine(state)}) pawl show ${state.id}`);
      log(loop, `${state.id} ${statusOf(resultOf(state), style)}: ${oneLine(entry.ending.reason, 300)} ${next}`);
    },
    onNote(loop, { kind, item, text }): void {
      const topic = `${loop} ${kind} ${kind === 'skipped' ? text : ''}`;
      if (said.get(topic) === text) return;
      said.set(topic, text);
      const paint = kind === 'skipped' ? style.dim : kind === 'failed' ? style.red : style.yellow;
      log(
        loop,
        paint(
          `${kind === 'skipped' ? `skipped${item === '*' ? '' : ` ${oneLine(item ?? '', 60)}`}: ` : ''}${plain(text)}`,
        ),
      );
    },
    onReload(loop, what): void {
      said.delete(`${loop} failed `);
      log(loop, style.dim(what));
    },
  };
}

/** For one fire that somebody is watching: each run's whole story. Skips and faults are in the answer. */
export function storyObserver(): Observer {
  const style = styleFor(process.stderr);
  let latest: string | undefined;
  const print = (id: string, lines: string[]): void => {
    if (lines.length === 0) return;
    process.stderr.write(`${[...(id === latest ? [] : [style.dim(`run ${id}`)]), ...lines].join('\n')}\n`);
    latest = id;
  };
  return {
    signal: onStopSignal(),
    onRun(_, state): void {
      const gap = latest ? [''] : [];
      latest = state.id;
      print(state.id, [...gap, ...contractLines(state, style)]);
    },
    onEvent: (_, entry, state) => print(state.id, progressLines(entry, state, style)),
    onNote: noteOnStderr,
  };
}

export const noteOnStderr: Observer['onNote'] = (loop, { kind, text }) => {
  if (kind === 'trust' || kind === 'notice')
    process.stderr.write(`${styleFor(process.stderr).yellow(plain(`${loop}: ${text}`))}\n`);
};
