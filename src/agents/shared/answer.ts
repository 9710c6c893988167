// Reads an answer from an agent's final message, for CLIs that have no tool for structured output.
import { isTooDeep, TOO_DEEP } from '../../core/shared/nesting.ts';
import type { AgentEvent, CallRequest } from '../adapter.ts';
import { turnAnswer } from './turn-answer.ts';

export const HOW_TO_ANSWER = 'Your final message must be your answer as JSON, and nothing else.';
/** How many lines that start with `{` are tried as the start of the answer, from the last line backward. */
const MOST_STARTS = 200;

/** Appends the answer's schema to the prompt, for a CLI that cannot pass a schema to the model. */
export function promptWithSchema({ prompt, answerSchema }: Pick<CallRequest, 'prompt' | 'answerSchema'>): string {
  if (!answerSchema) return prompt;
  return `${prompt.trimEnd()}\n\nYour answer must fit this JSON Schema: ${JSON.stringify(answerSchema)}\n`;
}

/** The same under a heading, for a CLI that would take a prompt that starts with `/` for one of its own commands. */
export function promptAsTask(request: Pick<CallRequest, 'prompt' | 'answerSchema'>): string {
  return `Task:\n\n${promptWithSchema(request)}`;
}

/** Reads the answer in the final message: JSON for a role with a schema, and otherwise a builder's marked lines. */
export function finalAnswer({ answerSchema }: Pick<CallRequest, 'answerSchema'>, finalMessage: string): AgentEvent[] {
  return answerSchema ? jsonAnswer(finalMessage) : turnAnswer(finalMessage);
}

/**
 * Allows a code fence around the JSON, and text before it. JSON that is followed by text is a quotation, not an answer.
 */
function jsonAnswer(finalMessage: string): AgentEvent[] {
  const text = finalMessage.trim().replace(/\n```$/, '');
  const starts = [...text.matchAll(/^\{/gm)].map(({ index }) => index);
  for (const start of starts.slice(-MOST_STARTS).reverse()) {
    try {
      const value: unknown = JSON.parse(text.slice(start));
      if (isTooDeep(value)) return [{ type: 'warning', text: `An agent’s answer ${TOO_DEEP}, so it does not count.` }];
      return [...objectsIn(text.slice(0, start)), value].map((each) => ({ type: 'answer', value: each }));
    } catch {
      // The object may begin on an earlier line.
    }
  }
  return [];
}

/** The JSON objects that stand on lines of their own. A caller may need to know that an earlier answer differs. */
function objectsIn(text: string): unknown[] {
  const candidates = text.match(/^\{(?:.*\}$|\n(?:[ \t"].*\n)*\}$)/gm) ?? [];
  return candidates.slice(-MOST_STARTS).flatMap((candidate) => {
    try {
      const value: unknown = JSON.parse(candidate);
      return isTooDeep(value) ? [] : [value];
    } catch {
      return [];
    }
  });
}
