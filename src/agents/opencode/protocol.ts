// The lines of `opencode run --format json` that pawl reads.
import * as z from 'zod/mini';
import type { TokenUse } from '../shared/prices.ts';

const tokens = z.number().check(z.nonnegative());

/** Sent once the tool has ended. */
const tool = z.object({
  tool: z.string(),
  state: z.object({
    status: z.string(),
    input: z.catch(z.record(z.string(), z.unknown()), {}),
    output: z.optional(z.string()),
    error: z.optional(z.string()),
  }),
});

/** One request, sent once its tools have ended. No token is in two fields. */
export const step = z.object({
  reason: z.string(),
  cost: z.catch(tokens, 0),
  tokens: z.object({
    input: tokens,
    output: tokens,
    reasoning: tokens,
    cache: z.object({ read: tokens, write: tokens }),
  }),
});

const failure = z.object({
  name: z.string(),
  data: z.catch(
    z.object({
      message: z.optional(z.string()),
      statusCode: z.optional(z.number()),
      responseHeaders: z.optional(z.record(z.string(), z.string())),
      responseBody: z.optional(z.string()),
    }),
    {},
  ),
});

export const line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('step_start') }),
  z.object({ type: z.literal('text'), part: z.object({ text: z.string() }) }),
  z.object({ type: z.literal('tool_use'), part: tool }),
  z.object({ type: z.literal('step_finish'), part: step }),
  z.object({ type: z.literal('error'), error: failure }),
]);

export type OpencodeError = z.infer<typeof failure>;
export type OpencodeLine = z.infer<typeof line>;
export type OpencodeStep = z.infer<typeof step>;
export type OpencodeTool = z.infer<typeof tool>;

export function toTokenUse({ input, cache, output, reasoning }: OpencodeStep['tokens']): TokenUse {
  return { fresh: input, cacheRead: cache.read, cacheWrite: cache.write, output: output + reasoning };
}
