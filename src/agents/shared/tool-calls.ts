// Turns tool calls into events, for CLIs that report a call's start and end apart, and whose shell is named `bash`.
import path from 'node:path';
import { oneLine } from '../../core/shared/text.ts';
import type { AgentEvent } from '../adapter.ts';

export interface ToolCall {
  id: string;
  name: string;
  input: Record<string, unknown>;
}

export interface ToolCalls {
  began(call: ToolCall): AgentEvent[];
  ended(id: string, succeeded: boolean, output: string): AgentEvent[];
}

export function toolCalls(cwd: string, editingTools: readonly string[]): ToolCalls {
  const running = new Map<string, ToolCall>();
  return {
    began(call: ToolCall): AgentEvent[] {
      running.set(call.id, call);
      return [{ type: 'doing', text: oneLine(describe(call, cwd), 200) }];
    },
    ended(id: string, succeeded: boolean, output: string): AgentEvent[] {
      const call = running.get(id);
      running.delete(id);
      if (call?.name === 'bash') return [{ type: 'ran', command: String(call.input.command), output }];
      return call && succeeded && editingTools.includes(call.name) ? [{ type: 'edited' }] : [];
    },
  };
}

function describe({ name, input }: ToolCall, cwd: string): string {
  if (name === 'bash') return `$ ${input.command}`;
  if (input.pattern !== undefined || typeof input.path !== 'string') return `${name} ${input.pattern ?? ''}`;
  const capitalized = name.replace(/^./, (first) => first.toUpperCase());
  return `${capitalized} ${path.relative(cwd, path.resolve(cwd, input.path)) || '.'}`;
}
