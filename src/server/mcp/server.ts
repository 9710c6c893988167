// `pawl mcp`. Outside a run, the server gives tools to a person's own coding agent. Inside a run, it gives only that
// run's tools to the run's agent.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import manifest from '../../../package.json' with { type: 'json' };
import { strictTable } from '../../config/parse/table.ts';
import { errorMessage } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import type { McpTool } from './tool.ts';

export async function serveMcp(cwd: string, env: Env): Promise<void> {
  const isInsideRun = env.PAWL_SOCKET !== undefined || env.PAWL_RUN !== undefined;
  const tools: McpTool[] = isInsideRun
    ? (await import('./agent-tools.ts')).agentTools(env)
    : (await import('./user-tools.ts')).userTools(cwd, env);
  const server = new McpServer({ name: 'pawl', version: manifest.version });
  for (const { name, description, input, readOnly, call } of tools) {
    server.registerTool(
      name,
      { description, inputSchema: strictTable(input), annotations: { readOnlyHint: readOnly ?? false } },
      async (given: unknown) => {
        try {
          const value = await call(given as never);
          const text = typeof value === 'string' ? value : JSON.stringify(value);
          return { content: [{ type: 'text' as const, text }] };
        } catch (error) {
          return { isError: true, content: [{ type: 'text' as const, text: errorMessage(error) }] };
        }
      },
    );
  }
  await server.connect(new StdioServerTransport());
}
