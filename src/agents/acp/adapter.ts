import { createRequire } from 'node:module';
import path from 'node:path';
import type { Account } from '../../core/journal/agent.ts';
import type { Env } from '../../process/which.ts';
import type { Adapter, AgentNeeds, CallRequest, Conversation, SpendReader, SpendTrail } from '../adapter.ts';
import { HOW_TO_ANSWER, promptWithSchema } from '../shared/answer.ts';
import { accountId } from '../shared/login-status.ts';
import { scriptedServers } from '../shared/mcp-servers.ts';
import { writePrivate } from '../shared/scratch.ts';
import { HOW_TO_BLOCK, HOW_TO_GIVE_MESSAGE } from '../shared/turn-answer.ts';
import type { BridgeJob } from './job.ts';
import { buildLaunch, commandNeeds, unmeteredWarning } from './known-clis.ts';
import { acpReader } from './meter.ts';

const bridge = (): string => createRequire(import.meta.url).resolve('#dist/acp-bridge.main.js');

/**
 * Any agent that speaks the Agent Client Protocol (ACP). ACP needs requests in both directions, so a separate process,
 * the bridge, talks to the agent and prints events.
 */
export const acp: Adapter = {
  howToBlock: HOW_TO_BLOCK,
  howToGiveMessage: HOW_TO_GIVE_MESSAGE,
  howToAnswer: HOW_TO_ANSWER,

  needs(env: Env, command = ''): AgentNeeds {
    const needs = commandNeeds(command, env);
    const own = [path.dirname(bridge()), path.join(bridge(), '../../package.json')];
    return { ...needs, settings: [...needs.settings, ...own] };
  },

  account: async (command: string | undefined): Promise<Account> => ({
    id: accountId('acp', command),
    payer: 'unknown',
    paidBy: 'whatever the agent is signed in with',
    reach: 'it can do whatever you can',
    unmetered: unmeteredWarning(command ?? ''),
  }),

  async start(request: CallRequest): Promise<Conversation> {
    const { command, env, usage } = buildLaunch(request);
    const { role, cwd, scratch, answerSchema, images } = request;
    const job: BridgeJob = {
      command,
      role,
      cwd,
      scratch,
      answerSchema,
      images,
      prompt: promptWithSchema(request),
      mcp: Object.fromEntries(scriptedServers(request)),
      cancelFile: path.join(scratch, 'cancel'),
      opencode: usage === 'opencode-server',
    };
    const trail = { words: ['"totals"'], folder: usage === 'gemini-files' ? env?.GEMINI_CLI_HOME : undefined };
    return {
      command: [process.execPath, bridge()],
      env,
      inputFile: writePrivate(scratch, 'job.json', job),
      trail,
      ...(await acpReader(trail.folder)),
      cancel(): void {
        writePrivate(scratch, path.basename(job.cancelFile), '');
      },
    };
  },

  recount: ({ folder }: SpendTrail): Promise<SpendReader> => acpReader(folder),
};
