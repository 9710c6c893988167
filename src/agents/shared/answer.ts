// Answers that an agent gives as its final message, for want of a tool that takes them.
import { isTooDeep, TOO_DEEP } from '../../core/shared/nesting.ts';
import type { AgentEvent, Request } from '../adapter.ts';
import { blockedAnswer } from './blocked.ts';

export const HOW_TO_ANSWER = 'Your final message must be your answer as JSON, and nothing else.';
/** How many lines that open an object are tried, from the last one back. */
const MOST_STARTS = 200;

/** For a CLI that has no way of its own to show the model a schema. */
export function promptWithSchema({ prompt, answerSchema }: Pick<Request, 'prompt' | 'answerSchema'>): string {
  if (!answerSchema) return prompt;
  return `${prompt.trimEnd()}\n\nYour answer must fit this JSON Schema: ${JSON.stringify(answerSchema)}\n`;
}

/** What the final message answers: JSON for a role with a schema, and otherwise that the agent is blocked. */
export function finalAnswer({ answerSchema }: Pick<Request, 'answerSchema'>, finalMessage: string): AgentEvent[] {
  return answerSchema ? jsonAnswer(finalMessage) : blockedAnswer(finalMessage);
}

/** Models put a fence around it, or a few words first. With words after it, it is a quotation and no answer. */
function jsonAnswer(finalMessage: string): AgentEvent[] {
  const text = finalMessage.trim().replace(/\n```$/, '');
  const starts = [...text.matchAll(/^\{/gm)].map(({ index }) => index);
  for (const start of starts.slice(-MOST_STARTS).reverse()) {
    try {
      const value: unknown = JSON.parse(text.slice(start));
      if (isTooDeep(value)) return [{ type: 'warning', text: `An agent’s answer ${TOO_DEEP}, so it does not count.` }];
      return [{ type: 'answer', value }];
    } catch {
      // The object may begin on an earlier line.
    }
  }
  return [];
}
