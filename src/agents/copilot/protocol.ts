// The lines of `copilot --output-format json`, and of a session's events.jsonl, that pawl reads.
import * as z from 'zod/mini';
import type { TokenUse } from '../shared/prices.ts';

const tokens = z.catch(z.number().check(z.nonnegative()), 0);

/** `inputTokens` includes what was read from or written to the cache. */
const usage = z.object({
  inputTokens: tokens,
  outputTokens: tokens,
  cacheReadTokens: tokens,
  cacheWriteTokens: tokens,
});

const failure = z.object({
  errorType: z.string(),
  message: z.string(),
  statusCode: z.optional(z.number()),
});

const toolStart = z.object({
  toolCallId: z.string(),
  toolName: z.string(),
  // The input of `apply_patch` is text.
  arguments: z.catch(z.record(z.string(), z.unknown()), {}),
});

const toolEnd = z.object({
  toolCallId: z.string(),
  success: z.boolean(),
  result: z.optional(z.object({ content: z.catch(z.string(), '') })),
  error: z.optional(z.object({ message: z.string() })),
});

export const line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('assistant.message'), data: z.object({ content: z.string() }) }),
  z.object({ type: z.literal('tool.execution_start'), data: toolStart }),
  z.object({ type: z.literal('tool.execution_complete'), data: toolEnd }),
  z.object({ type: z.literal('assistant.turn_retry'), data: z.object({ reason: z.optional(z.string()) }) }),
  z.object({ type: z.literal('session.error'), data: failure }),
  z.object({ type: z.literal('result'), exitCode: z.number() }),
]);

export const savedLine = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('session.usage_record'),
    data: z.object({ usage: z.extend(usage, { model: z.string() }) }),
  }),
  z.object({
    type: z.literal('session.shutdown'),
    data: z.object({ modelMetrics: z.record(z.string(), z.object({ usage })) }),
  }),
]);

export type CopilotFailure = z.infer<typeof failure>;
export type CopilotLine = z.infer<typeof line>;
export type SavedLine = z.infer<typeof savedLine>;

export function toTokenUse(counted: z.infer<typeof usage>): TokenUse {
  const { inputTokens, cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite, outputTokens: output } = counted;
  return { fresh: Math.max(0, inputTokens - cacheRead - cacheWrite), cacheRead, cacheWrite, output };
}
