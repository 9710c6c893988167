import fs from 'node:fs';
import path from 'node:path';
import { isEditingRole } from '../../core/journal/agent.ts';
import type { CallRequest, Conversation } from '../adapter.ts';
import { promptAsTask } from '../shared/answer.ts';
import { foldersFromRoot } from '../shared/branch-files.ts';
import { writePrivate } from '../shared/scratch.ts';
import { piServers } from './servers.ts';
import { savedModel } from './user.ts';

export const EDITING_TOOLS = ['edit', 'write'];
const BUILDING_TOOLS = ['read', 'bash', ...EDITING_TOOLS];
const READING_TOOLS = ['read', 'grep', 'find', 'ls'];
const SKILL_FOLDERS = ['.pi/skills', '.agents/skills'];

export function piCommand(request: CallRequest): Pick<Conversation, 'command' | 'env' | 'inputFile'> {
  const { role, argument, cwd, images = [], scratch } = request;
  // If its default model has no login, pi turns to another provider. It does not do so for a model that is named.
  const model = argument ?? savedModel(request.env);
  const servers = piServers(request);
  const tools = [...(isEditingRole(role) ? BUILDING_TOOLS : READING_TOOLS), ...servers.tools];
  const command = [
    'pi',
    '--mode',
    'json',
    '--no-session',
    // Ignores the branch's settings, extensions and MCP servers, even in a folder that the user trusts.
    '--no-approve',
    // An extension of the user's could add tools, replace those named here, or spend without a report.
    '--no-extensions',
    '--tools',
    tools.join(','),
    ...servers.flags,
    ...branchSkills(cwd).flatMap((folder) => ['--skill', folder]),
    ...(model ? ['--model', model] : []),
    ...images.map((file) => `@${file}`),
  ];
  return {
    command,
    env: { PI_SKIP_VERSION_CHECK: '1' },
    inputFile: writePrivate(scratch, 'input.txt', promptAsTask(request)),
  };
}

/** `--no-approve` also leaves out the branch's skills, which are only text. */
function branchSkills(cwd: string): string[] {
  const folders = foldersFromRoot(cwd).flatMap((folder) => SKILL_FOLDERS.map((name) => path.join(folder, name)));
  return folders.filter((folder) => fs.existsSync(folder));
}
