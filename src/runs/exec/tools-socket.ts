// The socket through which a run's agent calls pawl's tools. It is in the call's scratch folder, which a sandbox shows
// only to that agent. The socket closes when the turn ends.
import { once } from 'node:events';
import { createRequire } from 'node:module';
import net from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { McpServer } from '../../core/journal/agent.ts';
import { readToolCall, type ToolReply } from '../../core/run/subruns/agent-tools.ts';
import { errorMessage } from '../../core/shared/errors.ts';
import { type PreparedWorktree, type StepContext, warn } from '../context.ts';
import { type AgentTools, openTools } from './agent-tools.ts';

/** The longest socket path on macOS, whose limit is lower than Linux's. A longer path is silently truncated. */
const PATH_BYTES = 103;
const CALL_BYTES = 200_000;

export interface ToolsSocket {
  path: string;
  /** How the agent's CLI starts `pawl mcp`. `files` are the paths which that command must read. */
  server: McpServer;
  files: string[];
  close(): Promise<void>;
}

export async function openToolsSocket(
  step: StepContext,
  prepared: PreparedWorktree,
  scratch: string,
): Promise<ToolsSocket | undefined> {
  const file = path.join(scratch, 's');
  if (Buffer.byteLength(file) > PATH_BYTES) {
    warn(step.context, 'PAWL_HOME is too long a path for a socket, so the agent can start no children.');
    return undefined;
  }
  const { tools, close } = openTools(step, prepared);
  const sockets = new Set<net.Socket>();
  const server = net.createServer((socket) => {
    sockets.add(socket);
    socket.on('error', () => {});
    socket.on('close', () => sockets.delete(socket));
    socket.on('data', () => {
      if (socket.bytesRead > CALL_BYTES) socket.destroy();
    });
    createInterface({ input: socket })
      .on('error', () => {})
      .once('line', async (line) => socket.end(`${JSON.stringify(await answer(tools, line))}\n`));
  });
  await once(server.listen(file), 'listening');
  const pawl = createRequire(import.meta.url).resolve('#dist/pawl.cjs');
  return {
    path: file,
    files: [path.dirname(pawl), path.join(pawl, '../../package.json')],
    server: { command: process.execPath, args: [pawl, 'mcp'], env: { PAWL_SOCKET: file } },
    close(): Promise<void> {
      server.close();
      for (const socket of sockets) socket.destroy();
      return close();
    },
  };
}

async function answer(tools: AgentTools, line: string): Promise<ToolReply> {
  const call = readToolCall(line);
  if ('error' in call) return call;
  try {
    return { value: await tools[call.tool](call.input as never) };
  } catch (error) {
    return { error: errorMessage(error) };
  }
}
