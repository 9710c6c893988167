import type * as z from 'zod/mini';

export interface McpTool {
  name: string;
  description: string;
  input: Record<string, z.ZodMiniType>;
  readOnly?: boolean;
  call(input: never): Promise<unknown>;
}
