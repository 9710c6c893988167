// `pawl hook`: answers the hooks of the plugin for Claude Code and Codex.

import { json } from 'node:stream/consumers';
import { errorMessage } from '../../core/shared/errors.ts';
import { withHost } from '../../runs/host.ts';
import { requirePerson } from '../../runs/lifecycle/steer.ts';
import { parseCountFlag } from '../count-flag.ts';
import type { CommandOptions } from '../flags.ts';
import { readGoalPrompt } from '../hook/goal-prompt.ts';
import type { HookInput, HookReply } from '../hook/host-protocol.ts';
import { readHookInput } from '../hook/host-protocol.ts';
import { answerAlone, onPrompt } from '../hook/on-prompt.ts';
import { notChecked, onStop } from '../hook/on-stop.ts';
import { printJson } from '../output.ts';

export async function hook(options: CommandOptions): Promise<void> {
  const deadline = AbortSignal.timeout((parseCountFlag('--seconds', options.seconds) ?? 0) * 1000);
  const input = readHookInput(await json(process.stdin).catch(() => undefined));
  const isStop = input.hook_event_name === 'Stop';
  const reply = await answer(input, deadline).catch((error: unknown) =>
    isStop ? notChecked(errorMessage(error)) : answerAlone('Nothing was done.', errorMessage(error)),
  );
  printJson(reply);
}

async function answer(input: HookInput, deadline: AbortSignal): Promise<HookReply> {
  if (input.hook_event_name === 'Stop') return withHost(process.env, (host) => onStop({ host, input, deadline }));
  const prompt = readGoalPrompt(input.prompt ?? '');
  if (!prompt) return {};
  return withHost(process.env, async (host) => {
    await requirePerson(host, 'set a goal');
    return onPrompt({ host, input, deadline }, prompt);
  });
}
