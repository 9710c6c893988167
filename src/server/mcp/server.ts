// `pawl mcp`. Outside a run it serves a person's own coding agent. Inside one it serves that run's agent, with the run's
// tools and no others.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import manifest from '../../../package.json' with { type: 'json' };
import { exactly } from '../../config/parse/table.ts';
import { errorMessage } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import type { Tool } from './tool.ts';

export async function serveMcp(cwd: string, env: Env): Promise<void> {
  const inside = env.PAWL_SOCKET !== undefined || env.PAWL_RUN !== undefined;
  const tools: Tool[] = inside
    ? (await import('./agent-tools.ts')).insideTools(env)
    : (await import('./user-tools.ts')).outsideTools(cwd, env);
  const server = new McpServer({ name: 'pawl', version: manifest.version });
  for (const { name, description, input, readOnly, call } of tools) {
    server.registerTool(
      name,
      { description, inputSchema: exactly(input), annotations: { readOnlyHint: readOnly ?? false } },
      async (given: unknown) => {
        try {
          const value = await call(given as never);
          return {
            content: [{ type: 'text' as const, text: typeof value === 'string' ? value : JSON.stringify(value) }],
          };
        } catch (error) {
          return { isError: true, content: [{ type: 'text' as const, text: errorMessage(error) }] };
        }
      },
    );
  }
  await server.connect(new StdioServerTransport());
}
