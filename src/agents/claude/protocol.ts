// The lines of `claude --output-format stream-json` that pawl reads.
import * as z from 'zod';

const tokens = z.number().nonnegative().nullish();
const usage = z.object({
  input_tokens: tokens,
  cache_read_input_tokens: tokens,
  cache_creation_input_tokens: tokens,
  output_tokens: tokens,
});
const apiMessage = z.object({ id: z.string(), model: z.string(), usage });
const text = z.object({ type: z.literal('text'), text: z.string() });

/** An array that keeps only the items that match `item`. The others are kinds of content that pawl does not use. */
function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.array(z.unknown()).transform((items) => items.flatMap((each) => item.safeParse(each).data ?? []));
}

const toolUse = z.object({
  type: z.literal('tool_use'),
  id: z.string(),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
});
const toolResult = z.object({
  tool_use_id: z.string(),
  is_error: z.boolean().nullish(),
  content: z
    .union([z.string(), listOf(text).transform((parts) => parts.map((part) => part.text).join('\n'))])
    .catch(''),
});
/** Set on the messages of a sub-agent. */
const parent = z.string().nullish();

const assistant = z.object({
  type: z.literal('assistant'),
  message: apiMessage.extend({ content: listOf(z.union([text, toolUse])) }),
  parent_tool_use_id: parent,
  /** Set when the message is the CLI's report of a failed request, and not text from the model. Names the cause. */
  error: z.string().nullish(),
});

const retry = z.object({
  type: z.literal('system'),
  subtype: z.literal('api_retry'),
  retry_delay_ms: z.number(),
  error_status: z.number().nullish(),
  error: z.string(),
});

const result = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().nullish(),
  errors: z.array(z.string()).catch([]),
  api_error_status: z.number().nullish(),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().nullish(),
  modelUsage: z
    .record(
      z.string(),
      z.object({
        inputTokens: z.number(),
        outputTokens: z.number(),
        cacheCreationInputTokens: z.number(),
        cacheReadInputTokens: tokens,
        costUSD: z.number().nullish(),
        costBasis: z.string().nullish(),
      }),
    )
    .catch({}),
});

export const line = z.discriminatedUnion('type', [
  assistant,
  retry,
  result,
  z.object({ type: z.literal('user'), message: z.object({ content: listOf(toolResult) }) }),
  z.object({
    type: z.literal('stream_event'),
    parent_tool_use_id: parent,
    event: z.discriminatedUnion('type', [
      z.object({ type: z.literal('message_start'), message: apiMessage }),
      z.object({ type: z.literal('message_delta'), usage }),
    ]),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().nullish() }),
  }),
]);

export type ClaudeLine = z.infer<typeof line>;
export type ApiMessage = z.infer<typeof apiMessage>;
export type Assistant = z.infer<typeof assistant>;
export type ClaudeResult = z.infer<typeof result>;
export type ClaudeRetry = z.infer<typeof retry>;
export type ClaudeToolResult = z.infer<typeof toolResult>;
export type ClaudeToolUse = z.infer<typeof toolUse>;
