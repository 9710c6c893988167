import path from 'node:path';
import { oneLine } from '../../core/shared/text.ts';
import type { AgentEvent, Conversation, ReadContext } from '../adapter.ts';
import { finalAnswer } from '../shared/answer.ts';
import { ownPriceReporter, type PriceLookup } from '../shared/prices.ts';
import { toAgentError } from './errors.ts';
import { logReader } from './log.ts';
import { line, type OpencodeLine, type OpencodeStep, type OpencodeTool, toTokenUse } from './protocol.ts';

const EDITING = new Set(['write', 'edit', 'apply_patch']);

type Reader = Required<Pick<Conversation, 'read' | 'readError' | 'poll' | 'exited'>>;

/** Reads one call of opencode: its stdout, its log and its exit. */
export function streamReader(request: ReadContext, priceOf: PriceLookup): Reader {
  const log = logReader();
  const report = ownPriceReporter(priceOf);
  /** The text of the latest step, and the reason why the step ended. */
  let last: { words: string; reason?: string } = { words: '' };

  const spendEvents = ({ tokens, cost }: OpencodeStep): AgentEvent[] =>
    report(log.model() ?? request.argument, toTokenUse(tokens), cost);

  const toEvents = (known: OpencodeLine): AgentEvent[] => {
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
        return spendEvents(known.part);
      case 'error':
        return [{ type: 'error', error: toAgentError(known.error) }];
    }
  };

  return {
    read(message: Record<string, unknown>): AgentEvent[] | undefined {
      const known = line.safeParse(message).data;
      return known && toEvents(known);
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
      return [{ type: 'error', error: { kind: 'other', message: 'opencode ended before the model had finished' } }];
    },
  };
}

function toolEvents({ tool, state }: OpencodeTool, cwd: string): AgentEvent[] {
  const { status, input, output, error } = state;
  const doing = (text: string): AgentEvent => ({ type: 'doing', text: oneLine(text, 200) });
  if (tool === 'bash') {
    const command = String(input.command);
    return [doing(`$ ${command}`), { type: 'ran', command, output: output ?? error ?? '' }];
  }
  const file = typeof input.filePath === 'string' ? path.relative(cwd, path.resolve(cwd, input.filePath)) : undefined;
  const capitalized = tool.replace(/^./, (first) => first.toUpperCase());
  const began = doing(file ? `${capitalized} ${file}` : `${tool} ${input.pattern ?? input.name ?? ''}`);
  return EDITING.has(tool) && status === 'completed' ? [began, { type: 'edited' }] : [began];
}
