import path from 'node:path';
import { oneLine } from '../../core/shared/text.ts';
import type { AgentEvent, Conversation, ReadContext } from '../adapter.ts';
import { finalAnswer } from '../shared/answer.ts';
import { errorForExit } from './errors.ts';
import type { GeminiMeter } from './meter.ts';
import { type GeminiLine, type GeminiResult, type GeminiToolResult, type GeminiToolUse, line } from './protocol.ts';

const SHELL = 'run_shell_command';
const EDITING: Record<string, string> = { write_file: 'Write', replace: 'Edit' };

/** Reads one call of Gemini CLI: its stdout, its exit code, and through `meter` its session files. */
export function streamReader(
  request: ReadContext,
  meter: GeminiMeter,
): Required<Pick<Conversation, 'read' | 'poll' | 'exited'>> {
  const open = new Map<string, GeminiToolUse>();
  /** The model's text since its last tool call. The text arrives in pieces. */
  let words = '';
  let lastError: string | undefined;
  let failure: string | undefined;
  let ended = false;

  const said = (): AgentEvent[] => {
    const text = words.trim();
    words = '';
    return text ? [{ type: 'said', text }] : [];
  };

  const onResult = ({ status, error, stats }: GeminiResult): AgentEvent[] => {
    const answer = finalAnswer(request, words);
    const events = [...meter.settle(stats), ...said()];
    ended = true;
    if (status === 'success') return [...events, ...answer, { type: 'finished' }];
    failure = error?.message ?? lastError ?? 'Gemini CLI gave no reason';
    return events;
  };

  const toEvents = (known: GeminiLine): AgentEvent[] => {
    switch (known.type) {
      case 'init':
        return [];
      case 'message':
        if (known.role === 'assistant') words += known.content;
        return [];
      case 'tool_use':
        open.set(known.tool_id, known);
        return [...said(), { type: 'doing', text: oneLine(describe(known, request.cwd), 200) }];
      case 'tool_result': {
        const call = open.get(known.tool_id);
        open.delete(known.tool_id);
        return call ? toolResultEvents(call, known) : [];
      }
      case 'error':
        lastError = known.message;
        return [{ type: 'doing', text: oneLine(known.message, 200) }];
      case 'result':
        return onResult(known);
    }
  };

  return {
    read(message: Record<string, unknown>): AgentEvent[] | undefined {
      const known = line.safeParse(message).data;
      return known && toEvents(known);
    },
    poll: meter.poll,
    exited(code: number): AgentEvent[] {
      const error = errorForExit(code, code === 0 && !ended ? 'Gemini CLI ended without a result' : failure);
      return error ? [{ type: 'error', error }] : [];
    },
  };
}

function describe({ tool_name: name, parameters: input }: GeminiToolUse, cwd: string): string {
  if (name === SHELL) return `$ ${input.command}`;
  if (typeof input.file_path !== 'string') return `${name} ${input.pattern ?? input.name ?? input.agent_name ?? ''}`;
  return `${EDITING[name] ?? 'Read'} ${path.relative(cwd, path.resolve(cwd, input.file_path))}`;
}

function toolResultEvents(
  { tool_name: name, parameters }: GeminiToolUse,
  { status, output, error }: GeminiToolResult,
): AgentEvent[] {
  if (name === SHELL)
    return [{ type: 'ran', command: String(parameters.command), output: output ?? error?.message ?? '' }];
  return name in EDITING && status === 'success' ? [{ type: 'edited' }] : [];
}
