import path from 'node:path';
import { parse } from 'shell-quote';
import { listOf, oneLine } from '../../core/shared/text.ts';
import type { AgentEvent } from '../adapter.ts';
import type { Item } from './protocol.ts';

export function itemStarted(item: Item, cwd: string): AgentEvent[] {
  return item.type === 'agent_message' ? [] : [{ type: 'doing', text: oneLine(describe(item, cwd), 200) }];
}

export function itemCompleted(item: Item): AgentEvent[] {
  if (item.type === 'agent_message') return [{ type: 'said', text: item.text }];
  if (item.type === 'file_change') return item.status === 'completed' ? [{ type: 'edited' }] : [];
  if (item.type !== 'command_execution') return [];
  return [{ type: 'ran', command: asTyped(item.command), output: item.aggregated_output }];
}

function describe(item: Exclude<Item, { type: 'agent_message' }>, cwd: string): string {
  if (item.type === 'command_execution') return `$ ${asTyped(item.command)}`;
  if (item.type === 'web_search') return `Search ${item.query}`;
  if (item.type !== 'file_change') return item.tool;
  return `Edit ${listOf(item.changes.map((change) => path.relative(cwd, path.resolve(cwd, change.path))))}`;
}

/** Codex reports a command inside its shell call, as in `/bin/bash -c 'npm test'`. */
function asTyped(command: string): string {
  try {
    const [, flag, script, ...rest] = parse(command, (name) => `$${name}`);
    return (flag === '-c' || flag === '-lc') && typeof script === 'string' && rest.length === 0 ? script : command;
  } catch {
    return command;
  }
}
