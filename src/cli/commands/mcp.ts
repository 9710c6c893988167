import { serveMcp } from '../../server/mcp/server.ts';

export function mcp(): Promise<void> {
  return serveMcp(process.cwd(), process.env);
}
