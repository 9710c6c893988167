// What a goal gives its agents beside the task: the project's instructions, context files, skills and MCP servers.
import fs from 'node:fs';
import path from 'node:path';
import type { Adapter } from '../../agents/adapter.ts';
import { missingProgram } from '../../agents/shared/mcp-servers.ts';
import type { Goal } from '../../core/goal/goal.ts';
import { FOLDER_VARIABLES, fillVariables } from '../../core/goal/mcp.ts';
import type { McpServer } from '../../core/journal/agent.ts';
import { listedNames } from '../../core/security/confinement-options.ts';
import { isForgeCredential } from '../../core/security/env.ts';
import { codeBlock } from '../../core/shared/markdown.ts';
import { clip } from '../../core/shared/text.ts';
import { readObjects } from '../../workspace/git/objects.ts';
import { folderAndParents } from '../../workspace/packages/projects.ts';
import { type PreparedWorktree, type RunContext, warn } from '../context.ts';
import { readStoredServer } from '../lifecycle/mcp-servers.ts';
import { section } from '../prompts/markdown.ts';

const INSTRUCTION_CHARACTERS = 32_000;

/**
 * Sections for the prompt. A skill's other files are copied to `scratch`, which the agent can read even in a sandbox.
 */
export async function inputSections(
  context: RunContext,
  adapter: Adapter,
  cwd: string,
  scratch: string,
): Promise<string[]> {
  const { goal } = context.journal.state.spec;
  context.instructions ??= await readInstructions(context);
  // A CLI starts at the root, and does not read the AGENTS.md of subfolders by itself.
  const instructions = context.instructions.filter(
    ({ file }) => file !== 'AGENTS.md' || !adapter.readsAgentsFile?.(cwd),
  );
  const skills = (goal.skills ?? []).map(({ name, text, folder }, at) => {
    const copy = path.join(scratch, 'skills', String(at + 1));
    const copied = folder !== undefined && fs.existsSync(folder);
    if (copied) fs.cpSync(folder, copy, { recursive: true, dereference: true });
    return section(
      `Skill: ${name}`,
      `Follow it where it applies.${copied ? ` The files that it names are in ${copy}.` : ''}`,
      codeBlock(text, 'markdown'),
    );
  });
  return [
    ...instructions.map(({ file, text }) => section(`The project’s ${file}`, codeBlock(text, 'markdown'))),
    ...(goal.context ?? []).map(({ name, text }) => section(`Context: ${name}`, codeBlock(text))),
    ...skills,
  ];
}

/**
 * Reads each AGENTS.md from the root down to the run's folder. Uses the versions from the run's start, so that a change
 * cannot instruct a later agent or its own verifier.
 */
async function readInstructions({ repository, journal }: RunContext): Promise<{ file: string; text: string }[]> {
  const { folder, tree, firstTree = tree } = journal.state.spec.origin;
  const files = folderAndParents(folder).map((each) => path.posix.join(each, 'AGENTS.md'));
  const texts = await readObjects(
    repository,
    files.map((file) => `${firstTree}:${file}`),
    true,
  );
  return files
    .map((file, at) => ({ file, text: clip(texts[at] ?? '', INSTRUCTION_CHARACTERS) }))
    .filter(({ text }) => text);
}

/** Returns the goal with each skill's folder pointing to the copy that `keepSkills` makes in the run's folder. */
export function withKeptSkills(goal: Goal, runFolder: string): Goal {
  const kept = (at: number): string => path.join(runFolder, 'skills', String(at + 1));
  return { ...goal, skills: goal.skills?.map((skill, at) => ({ ...skill, folder: skill.folder && kept(at) })) };
}

/** Copies each skill's files once, so that no later edit reaches the run. Broken links and sockets are left out. */
export function keepSkills(original: Goal, stored: Goal): void {
  const filter = (file: string): boolean =>
    fs.existsSync(file) && (fs.statSync(file).isFile() || fs.statSync(file).isDirectory());
  for (const [at, { folder }] of (original.skills ?? []).entries()) {
    const copy = stored.skills?.[at]?.folder;
    if (folder && copy) fs.cpSync(folder, copy, { recursive: true, dereference: true, filter });
  }
}

/** The goal's MCP servers. Variables are filled in at each call, so that no secret is stored in the journal. */
export function resolveMcpServers(context: RunContext, { worktree, env }: PreparedWorktree): Record<string, McpServer> {
  const { goal, assignment } = context.journal.state.spec;
  if (assignment?.foreign) return {};
  const lookUp = (name: string, fallback?: string): string => {
    if (FOLDER_VARIABLES.includes(name)) return worktree.root;
    const ofService = context.services?.variables[name];
    if (ofService !== undefined) return ofService || (fallback ?? '');
    const withheld =
      assignment !== undefined && isForgeCredential(name) && !listedNames(context.journal.state.spec).includes(name);
    const value = withheld ? undefined : context.repository.env[name];
    if (value === undefined && fallback === undefined)
      warn(context, `An MCP server asks for ${name}, which ${withheld ? 'no agent gets here' : 'is not set'}.`);
    return value || (fallback ?? '');
  };
  const servers = Object.entries(goal.mcp ?? {}).flatMap(([name, entry]): [string, McpServer][] => {
    const server = 'file' in entry ? readStoredServer(name, entry) : entry;
    if (!('error' in server)) return [[name, fillVariables(server, lookUp)]];
    warn(context, `The agent works without the MCP server "${name}". ${server.error}`);
    return [];
  });
  // The CLIs silently continue without a server that does not start.
  for (const [name, server] of servers) {
    const program = missingProgram(server, worktree.root, env);
    if (program) warn(context, `The MCP server "${name}" needs ${program}, which is not installed.`);
  }
  return Object.fromEntries(servers);
}
