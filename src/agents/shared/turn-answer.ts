import type { AgentEvent } from '../adapter.ts';

/** This text does not start with the marker, so an agent that repeats it does not seem to be blocked. */
export const HOW_TO_BLOCK =
  'If you cannot go on without a person, make the last line of your final message `BLOCKED: <what you need>`. ' +
  'Otherwise write no such line.';

const MARKED = /^[*`]*BLOCKED\**:\**\s*(.+?)\**$/;
const NO_REASON = /^(<.*>|no|none|nothing|n\/a|false|\W*)\.?$/i;

export const HOW_TO_GIVE_MESSAGE =
  'Put it in your final message, between a line `<commit-message>` and a line `</commit-message>`.';

const MESSAGE = /^[ \t`]*<commit-message>[ \t`]*\n?([\s\S]*?)[ \t`]*<\/commit-message>[ \t`]*$/gm;

/** The answer in a builder's final message, as `HOW_TO_BLOCK` and `HOW_TO_GIVE_MESSAGE` ask for it. */
export function turnAnswer(finalMessage: string): AgentEvent[] {
  const message = [...finalMessage.matchAll(MESSAGE)].at(-1)?.[1];
  const blocked = blockedQuestion(finalMessage);
  return blocked || message ? [{ type: 'answer', value: { blocked, message } }] : [];
}

/** What the agent needs from a person, if it says that it is blocked. */
export function blockedQuestion(finalMessage: string): string | undefined {
  const text = withoutMessage(finalMessage);
  const lastLine = text.slice(text.lastIndexOf('\n') + 1).replace(/^`(.*)`$/, '$1');
  const question = MARKED.exec(lastLine)?.[1];
  return question && !NO_REASON.test(question) ? question : undefined;
}

export function withoutMessage(finalMessage: string): string {
  return finalMessage.replace(MESSAGE, '').trim();
}
