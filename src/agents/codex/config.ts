import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import type { Env } from '../../process/which.ts';
import { userHome } from '../shared/login-status.ts';

const provider = z.object({
  base_url: z.string().optional(),
  env_key: z.string().optional(),
  requires_openai_auth: z.boolean().optional(),
});

const config = z.object({
  model: z.string().optional(),
  model_provider: z.string().optional(),
  model_providers: z.record(z.string(), provider).optional(),
  developer_instructions: z.string().optional(),
  sandbox_workspace_write: z.object({ network_access: z.boolean().optional() }).optional(),
});

/** The part of the user's config.toml that pawl reads. */
export type CodexConfig = z.infer<typeof config>;

export function codexHome(env: Env): string {
  return env.CODEX_HOME || path.join(userHome(env), '.codex');
}

/** Returns `{}` for a file that is missing or invalid. Codex itself reports an invalid file. */
export function readConfig(env: Env): CodexConfig {
  try {
    return config.parse(parse(fs.readFileSync(path.join(codexHome(env), 'config.toml'), 'utf8')));
  } catch {
    return {};
  }
}

export function allowsNetwork({ sandbox_workspace_write }: CodexConfig): boolean {
  return sandbox_workspace_write?.network_access === true;
}

export function tomlString(text: string): string {
  return JSON.stringify(text).replaceAll('\x7f', '\\u007f');
}
