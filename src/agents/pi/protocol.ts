// The lines of `pi --mode json` that pawl reads.
import * as z from 'zod/mini';

const amount = z.number().check(z.nonnegative());

/** No token is in two fields. */
const usage = z.object({
  input: amount,
  output: amount,
  cacheRead: amount,
  cacheWrite: amount,
  cost: z.catch(z.object({ total: amount }), { total: 0 }),
});

/** Only a block of the type `text` has this field. */
const blocks = z.catch(z.array(z.object({ text: z.optional(z.string()) })), []);

const reply = z.object({
  role: z.literal('assistant'),
  content: blocks,
  model: z.string(),
  usage,
  stopReason: z.string(),
  errorMessage: z.optional(z.string()),
});

export const line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message_end'), message: reply }),
  z.object({
    type: z.literal('tool_execution_start'),
    toolCallId: z.string(),
    toolName: z.string(),
    args: z.catch(z.record(z.string(), z.unknown()), {}),
  }),
  z.object({
    type: z.literal('tool_execution_end'),
    toolCallId: z.string(),
    isError: z.boolean(),
    result: z.object({ content: blocks }),
  }),
  // The request that shortens the context.
  z.object({ type: z.literal('compaction_end'), result: z.object({ usage }) }),
  // A request that keeps the provider's cache warm while a long command runs.
  z.object({
    type: z.literal('entry_appended'),
    entry: z.object({ type: z.literal('usage'), model: z.string(), usage }),
  }),
  z.object({ type: z.literal('auto_retry_start'), delayMs: amount, errorMessage: z.string() }),
  z.object({ type: z.literal('agent_settled') }),
]);

export type PiLine = z.infer<typeof line>;
export type PiReply = z.infer<typeof reply>;
export type PiUsage = z.infer<typeof usage>;

export function textOf(content: PiReply['content']): string {
  return content.flatMap(({ text }) => text ?? []).join('\n');
}
