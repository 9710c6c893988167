import path from 'node:path';
import { parse } from 'unbash';
import { formatList, oneLine } from '../../core/shared/text.ts';
import type { AgentEvent } from '../adapter.ts';
import type { CodexItem } from './protocol.ts';

export function itemStarted(item: CodexItem, cwd: string): AgentEvent[] {
  return item.type === 'agent_message' ? [] : [{ type: 'doing', text: oneLine(describe(item, cwd), 200) }];
}

export function itemCompleted(item: CodexItem): AgentEvent[] {
  if (item.type === 'agent_message') return [{ type: 'said', text: item.text }];
  if (item.type === 'file_change') return item.status === 'completed' ? [{ type: 'edited' }] : [];
  if (item.type !== 'command_execution') return [];
  return [{ type: 'ran', command: unwrapShell(item.command), output: item.aggregated_output }];
}

function describe(item: Exclude<CodexItem, { type: 'agent_message' }>, cwd: string): string {
  if (item.type === 'command_execution') return `$ ${unwrapShell(item.command)}`;
  if (item.type === 'web_search') return `Search ${item.query}`;
  if (item.type !== 'file_change') return item.tool;
  return `Edit ${formatList(item.changes.map((change) => path.relative(cwd, path.resolve(cwd, change.path))))}`;
}

/** Codex reports a command inside its shell call, as in `/bin/bash -c 'npm test'`. */
function unwrapShell(command: string): string {
  try {
    const { commands, errors } = parse(command);
    const call = commands.length === 1 && !errors?.length ? commands[0]?.command : undefined;
    if (call?.type !== 'Command' || call.suffix.length !== 2) return command;
    const [flag, script] = call.suffix.map((part) => (part.type === 'Word' ? part.value : undefined));
    return (flag === '-c' || flag === '-lc') && script !== undefined ? script : command;
  } catch {
    // The parser can run out of stack on a deeply nested command.
    return command;
  }
}
