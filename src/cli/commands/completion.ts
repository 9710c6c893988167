import path from 'node:path';
import type { Command } from 'commander';
import { listLoopFiles } from '../../config/paths.ts';
import { InputError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { withHost } from '../../runs/host.ts';
import { listRuns } from '../../runs/queries/runs.ts';
import { findCheckout } from '../../workspace/git/checkout.ts';
import { findCandidates } from '../completion/candidates.ts';
import { COMPLETION_SCRIPTS } from '../completion/scripts.ts';
import type { CommandOptions } from '../flags.ts';
import { printOutput } from '../output.ts';

const RUNS_OFFERED = 50;

export async function completion(words: string[], options: CommandOptions, program: Command): Promise<void> {
  if (options.words) return printCandidates(program, words);
  const shell = words[0] ?? path.basename(process.env.SHELL ?? '');
  if (!Object.hasOwn(COMPLETION_SCRIPTS, shell))
    throw new InputError(
      `There is no completion for "${oneLine(shell, 40)}". Name one of ${Object.keys(COMPLETION_SCRIPTS).join(', ')}.`,
    );
  const script = COMPLETION_SCRIPTS[shell] as string;
  printOutput(options, { shell, script }, () => [script]);
}

async function printCandidates(program: Command, words: string[]): Promise<void> {
  const candidates = await findCandidates(program, words, {
    runs: () => withHost(process.env, (host) => listRuns(host, { limit: RUNS_OFFERED })),
    loops: async () => [...listLoopFiles((await findCheckout(process.cwd(), process.env)).checkout).keys()],
  });
  process.stdout.write(candidates.map((candidate) => `${candidate.join('\t')}\n`).join(''));
}
