import net from 'node:net';
import { text } from 'node:stream/consumers';
import { RUN_TOOLS, type ToolReply } from '../../core/run/subruns/agent-tools.ts';
import type { Env } from '../../process/which.ts';
import type { Tool } from './tool.ts';

/** Each call goes to the process that drives the run, which decides. */
export function insideTools({ PAWL_SOCKET: socket }: Env): Tool[] {
  return Object.entries(RUN_TOOLS).map(([name, tool]) => ({
    name,
    ...tool,
    readOnly: name === 'wait_for_child' || name === 'read_transcript',
    async call(input: unknown): Promise<unknown> {
      if (!socket) throw new Error('Only an agent that edits has these tools, and only in a goal with --children.');
      const connection = net.connect(socket);
      connection.write(`${JSON.stringify({ tool: name, input })}\n`);
      const reply: ToolReply = JSON.parse((await text(connection)) || '{"error":"The turn has ended."}');
      if ('error' in reply) throw new Error(reply.error);
      return reply.value;
    },
  }));
}
