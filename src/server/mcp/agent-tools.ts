import net from 'node:net';
import { text } from 'node:stream/consumers';
import { RUN_TOOLS, type ToolReply } from '../../core/run/subruns/agent-tools.ts';
import type { Env } from '../../process/which.ts';
import type { McpTool } from './tool.ts';

/** The tools of an agent inside a run. Each call is sent to the run's driver, which decides whether to allow it. */
export function agentTools({ PAWL_SOCKET: socket }: Env): McpTool[] {
  return Object.entries(RUN_TOOLS).map(([name, tool]) => ({
    name,
    ...tool,
    readOnly: name === 'wait_for_child' || name === 'read_transcript',
    async call(input: unknown): Promise<unknown> {
      if (!socket) throw new Error('Only an agent that edits has these tools, and only in a goal with --children.');
      const connection = net.connect(socket);
      connection.write(`${JSON.stringify({ tool: name, input })}\n`);
      const answer = await text(connection);
      if (!answer) throw new Error('The turn has ended.');
      const reply: ToolReply = JSON.parse(answer);
      if ('error' in reply) throw new Error(reply.error);
      return reply.value;
    },
  }));
}
