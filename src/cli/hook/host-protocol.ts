// What Claude Code and Codex give a hook, and what both accept from it. Codex refuses any key that it does not know.

import * as z from 'zod/mini';
import { InputError } from '../../core/shared/errors.ts';
import { stripControlCharacters } from '../../core/shared/text.ts';
import type { Host } from '../../runs/host.ts';

const INPUT = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  cwd: z.string(),
  /** Only Codex has this. */
  turn_id: z.nullish(z.string()),
  permission_mode: z.nullish(z.string()),
  prompt: z.nullish(z.string()),
  last_assistant_message: z.nullish(z.string()),
  background_tasks: z.nullish(z.array(z.object({ type: z.optional(z.string()) }))),
});

export type HookInput = z.output<typeof INPUT>;

export interface HookReply {
  /** For the person. */
  systemMessage?: string;
  /** At a stop, this sends the agent back with `reason`. At a prompt, it keeps the prompt from the agent, and shows `reason`. */
  decision?: 'block';
  reason?: string;
  hookSpecificOutput?: { hookEventName: 'UserPromptSubmit'; additionalContext: string };
}

/** One call of the hook. `deadline` fires shortly before the host would end it. */
export interface HookCall {
  host: Host;
  input: HookInput;
  deadline: AbortSignal;
}

export function readHookInput(value: unknown): HookInput {
  const { data, error } = INPUT.safeParse(value);
  if (data) return data;
  throw new InputError(`The hook’s input has no usable ${error.issues[0]?.path.join('.') || 'object'}.`);
}

export function agentOf({ turn_id }: HookInput): 'claude' | 'codex' {
  return turn_id ? 'codex' : 'claude';
}

export function forPerson(...sentences: (string | false | undefined)[]): string {
  return stripControlCharacters(`pawl: ${sentences.filter(Boolean).join(' ')}`);
}
