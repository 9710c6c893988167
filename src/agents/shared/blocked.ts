import type { AgentEvent } from '../adapter.ts';

/** This text does not start with the marker, so an agent that repeats it does not seem to be blocked. */
export const HOW_TO_BLOCK =
  'If you cannot go on without a person, make the last line of your final message `BLOCKED: <what you need>`. ' +
  'Otherwise write no such line.';

const MARKED = /^[*`]*BLOCKED\**:\**\s*(.+?)\**$/;
const NO_REASON = /^(<.*>|no|none|nothing|n\/a|false|\W*)\.?$/i;

/** The answer of an agent whose final message ends as `HOW_TO_BLOCK` asks. */
export function blockedAnswer(finalMessage: string): AgentEvent[] {
  const text = finalMessage.trimEnd();
  const lastLine = text.slice(text.lastIndexOf('\n') + 1).replace(/^`(.*)`$/, '$1');
  const blocked = MARKED.exec(lastLine)?.[1];
  return blocked && !NO_REASON.test(blocked) ? [{ type: 'answer', value: { blocked } }] : [];
}
