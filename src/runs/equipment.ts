// What a goal gives its agents beside the task: the project's instructions, context files, skills and MCP servers.
import fs from 'node:fs';
import path from 'node:path';
import type { Adapter } from '../agents/adapter.ts';
import type { McpServer } from '../core/agent.ts';
import { isForgeCredential } from '../core/loops/variables.ts';
import { clip } from '../core/text.ts';
import { readObjects } from '../workspace/objects.ts';
import { type Context, warn } from './context.ts';
import { fenced, section } from './prompts/markdown.ts';

const INSTRUCTION_CHARACTERS = 32_000;

/** Sections for the prompt. A skill's other files are copied to `scratch`, where a sandbox shows them too. */
export async function equipmentSections(
  context: Context,
  adapter: Adapter,
  cwd: string,
  scratch: string,
): Promise<string[]> {
  const { goal, origin } = context.journal.state;
  // As at the start, so that a change cannot instruct its own verifier.
  if (!adapter.readsAgentsFile?.(cwd))
    context.instructions ??= (await readObjects(context.repository, [`${origin.tree}:AGENTS.md`]))[0] ?? '';
  const instructions = adapter.readsAgentsFile?.(cwd) ? '' : clip(context.instructions ?? '', INSTRUCTION_CHARACTERS);
  const skills = (goal.skills ?? []).map(({ name, text, folder }, at) => {
    const copy = path.join(scratch, 'skills', String(at + 1));
    const copied = folder !== undefined && fs.existsSync(folder);
    if (copied) fs.cpSync(folder, copy, { recursive: true, dereference: true });
    return section(
      `Skill: ${name}`,
      `Follow it where it applies.${copied ? ` The files that it names are in ${copy}.` : ''}`,
      fenced(text, 'markdown'),
    );
  });
  return [
    section('The project’s AGENTS.md', instructions && fenced(instructions, 'markdown')),
    ...(goal.context ?? []).map(({ name, text }) => section(`Context: ${name}`, fenced(text))),
    ...skills,
  ];
}

/** `${NAME}` is filled in at each call, so that no secret is in the journal. */
export function serversOf(context: Context): Record<string, McpServer> {
  const { goal, order } = context.journal.state;
  const filled = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(values).map(([key, value]) => [
        key,
        value.replace(/\$\{(\w+)\}/g, (_, name: string) => variable(name)),
      ]),
    );
  const variable = (name: string): string => {
    const withheld = order !== undefined && isForgeCredential(name);
    const value = withheld ? undefined : context.repository.env[name];
    if (value === undefined)
      warn(context, `An MCP server asks for ${name}, which ${withheld ? 'no agent gets here' : 'is not set'}.`);
    return value ?? '';
  };
  const servers = Object.entries(order?.foreign ? {} : (goal.mcp ?? {}));
  return Object.fromEntries(
    servers.map(([name, server]) => [
      name,
      'url' in server ? { ...server, headers: filled(server.headers) } : { ...server, env: filled(server.env) },
    ]),
  );
}
