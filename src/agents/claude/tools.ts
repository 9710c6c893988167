import path from 'node:path';
import { oneLine } from '../../core/shared/text.ts';
import type { AgentEvent } from '../adapter.ts';
import type { ClaudeToolResult, ClaudeToolUse } from './protocol.ts';

const EDITING = new Set(['Edit', 'Write', 'NotebookEdit']);

export interface ToolCalls {
  began(call: ClaudeToolUse): AgentEvent;
  ended(result: ClaudeToolResult): AgentEvent[];
}

/** Pairs each tool call with its result. A result refers to its call only by id. */
export function toolCalls(cwd: string): ToolCalls {
  const open = new Map<string, ClaudeToolUse>();
  return {
    began(call: ClaudeToolUse): AgentEvent {
      open.set(call.id, call);
      return { type: 'doing', text: oneLine(describe(call, cwd), 200) };
    },
    ended({ tool_use_id, is_error, content }: ClaudeToolResult): AgentEvent[] {
      const call = open.get(tool_use_id);
      open.delete(tool_use_id);
      if (call?.name === 'Bash') return [{ type: 'ran', command: String(call.input.command), output: content }];
      return call && EDITING.has(call.name) && !is_error ? [{ type: 'edited' }] : [];
    },
  };
}

function describe({ name, input }: ClaudeToolUse, cwd: string): string {
  if (name === 'Bash') return `$ ${input.command}`;
  const file = input.file_path ?? input.notebook_path;
  if (typeof file === 'string') return `${name} ${path.relative(cwd, path.resolve(cwd, file))}`;
  return `${name} ${input.pattern ?? input.skill ?? input.description ?? ''}`;
}
