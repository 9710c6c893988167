// The lines of `gemini --output-format stream-json`, and of its session files, that pawl reads.
import * as z from 'zod/mini';

const tokens = z.number().check(z.nonnegative());
const failure = z.optional(z.object({ message: z.string() }));

/** `input_tokens` includes `cached`. Thinking is output, and shows only in the total. */
const modelStats = z.object({ total_tokens: tokens, input_tokens: tokens, cached: tokens });

const toolUse = z.object({
  type: z.literal('tool_use'),
  tool_id: z.string(),
  tool_name: z.string(),
  parameters: z.catch(z.record(z.string(), z.unknown()), {}),
});

const toolResult = z.object({
  type: z.literal('tool_result'),
  tool_id: z.string(),
  status: z.string(),
  output: z.optional(z.string()),
  error: failure,
});

const result = z.object({
  type: z.literal('result'),
  status: z.string(),
  error: failure,
  stats: z.catch(z.object({ models: z.record(z.string(), modelStats) }), { models: {} }),
});

export const line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init') }),
  z.object({ type: z.literal('message'), role: z.string(), content: z.string() }),
  z.object({ type: z.literal('error'), message: z.string() }),
  toolUse,
  toolResult,
  result,
]);

/** Written after each response, before its tools run, and again whenever the status of one of those tools changes. */
export const savedReply = z.object({
  id: z.string(),
  model: z.string(),
  tokens: z.object({ total: tokens, input: tokens, cached: tokens }),
});

export type GeminiLine = z.infer<typeof line>;
export type GeminiResult = z.infer<typeof result>;
export type SavedReply = z.infer<typeof savedReply>;
export type GeminiToolResult = z.infer<typeof toolResult>;
export type GeminiToolUse = z.infer<typeof toolUse>;
