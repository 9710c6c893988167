import type { PermissionOption, RequestPermissionResponse, ToolCallUpdate } from '@agentclientprotocol/sdk/unstable';
import { isEditingRole } from '../../core/journal/agent.ts';
import type { BridgeJob } from './job.ts';

const READ_ONLY_KINDS = ['read', 'search', 'think'];

/** A role that does not edit may only use read-only tools and the goal's MCP servers. */
export function mayCall({ role, mcp = {} }: BridgeJob, { kind, name, title }: ToolCallUpdate): boolean {
  if (isEditingRole(role) || READ_ONLY_KINDS.includes(kind ?? '')) return true;
  if (kind && kind !== 'other') return false;
  // ACP does not say which server a tool belongs to, so match the ways in which agents put the server in a tool's name.
  const label = name ?? title ?? '';
  return Object.keys(mcp).some(
    (server) =>
      [`mcp__${server}__`, `mcp_${server}_`, `${server}_`].some((prefix) => label.startsWith(prefix)) ||
      label.endsWith(`(${server} MCP Server)`),
  );
}

/** Prefers "allow once", because an agent may save an "always" in the user's own settings. */
export function choose(options: PermissionOption[], allowed: boolean): RequestPermissionResponse {
  const kinds = allowed ? ['allow_once', 'allow_always'] : ['reject_once'];
  const [option] = kinds.flatMap((kind) => options.filter((each) => each.kind === kind));
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}
