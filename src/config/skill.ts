import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../core/shared/errors.ts';
import { readTextFile } from './parse/text-file.ts';

const SKILL_FOLDERS = ['.pawl/skills', '.agents/skills', '.claude/skills'];

/**
 * Reads a skill, given by path or by name. A skill is read once, from the user's files, so that an agent cannot rewrite
 * it. `folder` is set if the skill has a folder of its own with other files in it.
 */
export function readSkill(
  name: string,
  cwd: string,
  homes: readonly string[],
): { name: string; text: string; folder?: string } {
  const file = skillCandidates(name, cwd, homes).find(
    (candidate) => fs.existsSync(candidate) && fs.statSync(candidate).isFile(),
  );
  if (!file) {
    throw new InputError(
      `There is no skill "${name}". Give the path of a SKILL.md, or the name of a folder in ${SKILL_FOLDERS.join(' or ')}.`,
    );
  }
  const folder = path.dirname(file);
  const hasOtherFiles = path.basename(file) === 'SKILL.md' && folder !== cwd && fs.readdirSync(folder).length !== 1;
  return { name, text: readTextFile(file, file), folder: hasOtherFiles ? folder : undefined };
}

/** The files that a skill's name may mean, in order. */
export function skillCandidates(name: string, cwd: string, homes: readonly string[]): string[] {
  const folders = [
    path.resolve(cwd, name),
    ...homes.flatMap((home) => SKILL_FOLDERS.map((folder) => path.join(home, folder, name))),
  ];
  return [path.resolve(cwd, name), ...folders.map((folder) => path.join(folder, 'SKILL.md'))];
}
