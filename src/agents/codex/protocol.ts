// The lines of `codex exec --json`, and of its rollout files, that pawl reads.
import * as z from 'zod';
import type { TokenUse } from '../shared/prices.ts';

const tokens = z.number().nonnegative();

/** Codex's input includes what was read from and written to the cache, and its output includes reasoning. */
const usage = z
  .object({
    input_tokens: tokens,
    cached_input_tokens: tokens.default(0),
    cache_write_input_tokens: tokens.default(0),
    output_tokens: tokens,
  })
  .transform(
    (said): TokenUse => ({
      fresh: Math.max(0, said.input_tokens - said.cached_input_tokens - said.cache_write_input_tokens),
      cacheRead: said.cached_input_tokens,
      cacheWrite: said.cache_write_input_tokens,
      output: said.output_tokens,
    }),
  );

const item = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({ type: z.literal('command_execution'), command: z.string(), aggregated_output: z.string().catch('') }),
  z.object({ type: z.literal('file_change'), changes: z.array(z.object({ path: z.string() })), status: z.string() }),
  z.object({ type: z.literal(['mcp_tool_call', 'collab_tool_call']), tool: z.string() }),
  z.object({ type: z.literal('web_search'), query: z.string().catch('') }),
]);

export const line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.literal('turn.started') }),
  z.object({ type: z.literal(['item.started', 'item.completed']), item }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('turn.completed'), usage: usage.optional().catch(undefined) }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

/** Written after each response, before its tools run. */
export const usageRecord = z.object({
  type: z.literal('token_usage_record'),
  payload: z.object({ thread_id: z.string(), model: z.string().optional(), usage }),
});

export type CodexItem = z.infer<typeof item>;
export type CodexLine = z.infer<typeof line>;
export type UsageRecord = z.infer<typeof usageRecord>['payload'];
