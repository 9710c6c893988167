// Copilot CLI finds instruction files whatever the case of their names. pawl resets only the usual spellings in the
// verifier's checkout, so a builder could instruct the verifier through a file such as `agents.md`.
import type { CallRequest } from '../adapter.ts';
import { foldersFromRoot, joinInstructions } from '../shared/branch-files.ts';

const VERIFIER_FILES = ['AGENTS.md', '.github/copilot-instructions.md'];

export interface Instructions {
  flags: string[];
  skillTools: string[];
  prompt: string;
}

/** The verifier loads no instructions or skills by itself, and gets the main files in its prompt. */
export function instructionsFor({ role, cwd, prompt }: CallRequest): Instructions {
  if (role !== 'verify') return { flags: [], skillTools: ['skill'], prompt };
  const folders = foldersFromRoot(cwd);
  const texts = VERIFIER_FILES.map((name) => joinInstructions(folders[0], folders, [name]));
  return {
    flags: ['--no-custom-instructions'],
    skillTools: [],
    prompt: [...texts, prompt].filter(Boolean).join('\n\n'),
  };
}
