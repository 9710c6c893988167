import path from 'node:path';
import { oneLine } from '../../core/shared/text.ts';
import type { AgentEvent, Conversation, Reading } from '../adapter.ts';
import { finalAnswer } from '../shared/answer.ts';
import { type PriceOf, spendReporter, tokensSpent } from '../shared/prices.ts';
import { troubleIn } from './errors.ts';
import { logWatch } from './log.ts';
import { type Line, line, type Step, type Tool, useOf } from './protocol.ts';

const EDITING = new Set(['write', 'edit', 'apply_patch']);

type Reader = Required<Pick<Conversation, 'read' | 'readError' | 'poll' | 'exited'>>;

/** Reads one call of opencode: its stdout, its log and its exit. */
export function streamReader(request: Reading, priceOf: PriceOf): Reader {
  const log = logWatch();
  const report = spendReporter(priceOf);
  /** The text of the latest step, and the reason why the step ended. */
  let last: { words: string; reason?: string } = { words: '' };

  const spendOf = ({ tokens, cost }: Step): AgentEvent[] => {
    const use = useOf(tokens);
    const model = log.model() ?? request.argument;
    // opencode knows each provider's prices. It reports 0 for a subscription, and for a model that it does not know.
    return cost ? [{ type: 'spend', spend: { ...tokensSpent(use), costUsd: cost }, model }] : report(model, use);
  };

  const eventsOf = (known: Line): AgentEvent[] => {
    switch (known.type) {
      case 'step_start':
        last = { words: '' };
        return [];
      case 'text':
        last.words += `\n${known.part.text}`;
        return [{ type: 'said', text: known.part.text }];
      case 'tool_use':
        return toolEvents(known.part, request.cwd);
      case 'step_finish':
        last.reason = known.part.reason;
        return spendOf(known.part);
      case 'error':
        return [{ type: 'trouble', trouble: troubleIn(known.error) }];
    }
  };

  return {
    read(message: Record<string, unknown>): AgentEvent[] | undefined {
      const known = line.safeParse(message).data;
      return known && eventsOf(known);
    },
    readError: log.readError,
    poll: log.poll,
    /**
     * Only the exit shows that the call is over. A step that stops may just have summarized the context, and the work
     * then continues.
     */
    exited(code: number): AgentEvent[] {
      if (code !== 0) return [];
      if (last.reason && last.reason !== 'tool-calls')
        return [...finalAnswer(request, last.words), { type: 'finished' }];
      return [{ type: 'trouble', trouble: { kind: 'other', message: 'opencode ended before the model had finished' } }];
    },
  };
}

function toolEvents({ tool, state }: Tool, cwd: string): AgentEvent[] {
  const { status, input, output, error } = state;
  const doing = (text: string): AgentEvent => ({ type: 'doing', text: oneLine(text, 200) });
  if (tool === 'bash') {
    const command = String(input.command);
    return [doing(`$ ${command}`), { type: 'ran', command, output: output ?? error ?? '' }];
  }
  const file = typeof input.filePath === 'string' ? path.relative(cwd, path.resolve(cwd, input.filePath)) : undefined;
  const began = doing(
    file
      ? `${tool.replace(/^./, (first) => first.toUpperCase())} ${file}`
      : `${tool} ${input.pattern ?? input.name ?? ''}`,
  );
  return EDITING.has(tool) && status === 'completed' ? [began, { type: 'edited' }] : [began];
}
