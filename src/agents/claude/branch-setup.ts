// In headless mode, Claude Code applies a branch's settings without asking: it runs their `apiKeyHelper`, and their
// `env` can send the API key to another server. The only flag that prevents this also drops the project's instructions
// and skills. So pawl uses that flag only for unsafe settings, and passes the instructions and skills by other flags.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Env } from '../../process/which.ts';
import type { CallRequest } from '../adapter.ts';
import { foldersFromRoot, includesAgentsFile, joinInstructions, readWithin } from '../shared/branch-files.ts';

export interface BranchSetup {
  flags: string[];
  env: Env;
  /** The project's own `permissions.deny`. These rules only restrict the agent, so they are always kept. */
  denied: string[];
}

const SETTINGS_FILES = ['settings.json', 'settings.local.json'];
/** Claude Code reads AGENTS.md only in a folder that has none of these files. */
const OWN_INSTRUCTIONS = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];

const denials = z.object({ permissions: z.object({ deny: z.array(z.string()) }) });
const ignored = z.unknown().optional();
/** Settings that give the agent no extra rights, because pawl turns hooks and the branch's MCP servers off. */
const harmless = z.strictObject({
  $schema: ignored,
  hooks: ignored,
  enableAllProjectMcpServers: ignored,
  enabledMcpjsonServers: ignored,
  disabledMcpjsonServers: ignored,
  permissions: z.strictObject({ deny: ignored }).optional(),
});

export function branchSetup({ cwd, scratch }: CallRequest): BranchSetup {
  const folders = foldersFromRoot(cwd);
  const [root] = folders;
  const settings = folders
    .flatMap((folder) => SETTINGS_FILES.map((name) => path.join(folder, '.claude', name)))
    .filter((file) => fs.existsSync(file))
    .map((file) => parseJson(readWithin(root, file)));
  if (settings.every((each) => harmless.safeParse(each).success)) return { flags: [], env: {}, denied: [] };
  return {
    flags: [
      '--setting-sources=user',
      ...folders.map((folder) => `--add-dir=${folder}`),
      ...agentsMdFlags(root, folders, scratch),
      ...skillFlags(folders, scratch),
    ],
    env: { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1' },
    denied: settings.flatMap((each) => denials.safeParse(each).data?.permissions.deny ?? []),
  };
}

export function readsAgentsFile(cwd: string): boolean {
  return !hasOwnInstructions(foldersFromRoot(cwd)[0]) || OWN_INSTRUCTIONS.some((name) => includesAgentsFile(cwd, name));
}

function hasOwnInstructions(folder: string): boolean {
  return OWN_INSTRUCTIONS.some((name) => fs.existsSync(path.join(folder, name)));
}

function parseJson(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? '');
  } catch {
    return undefined;
  }
}

/**
 * `--add-dir` loads a folder's CLAUDE.md, but does not fall back to its AGENTS.md. So AGENTS.md is passed by a flag.
 */
function agentsMdFlags(root: string, folders: string[], scratch: string): string[] {
  const bare = folders.filter((folder) => !hasOwnInstructions(folder));
  const text = joinInstructions(root, bare, ['AGENTS.md']);
  if (!text) return [];
  const file = path.join(scratch, 'instructions.md');
  fs.writeFileSync(file, text);
  return [`--append-system-prompt-file=${file}`];
}

/** Each folder of skills becomes a plugin that holds nothing else. */
function skillFlags(folders: string[], scratch: string): string[] {
  return folders
    .map((folder) => path.join(folder, '.claude', 'skills'))
    .filter((skills) => fs.existsSync(skills))
    .map((skills, index) => {
      const plugin = path.join(scratch, index === 0 ? 'project' : `project-${index + 1}`);
      fs.mkdirSync(plugin);
      fs.symlinkSync(skills, path.join(plugin, 'skills'));
      return `--plugin-dir=${plugin}`;
    });
}
