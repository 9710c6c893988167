import path from 'node:path';
import { loadAgent } from '../../agents/load-agent.ts';
import type { Config } from '../../config/config-file.ts';
import { readKeyedFile } from '../../config/goal/goal-file.ts';
import { listAgentSpecs, resolveRoles } from '../../config/goal/roles.ts';
import { type LoopDefinition, readLoopFile } from '../../config/loop/loop-file.ts';
import { loopSchema } from '../../config/loop/schema.ts';
import { listLoopFiles } from '../../config/paths.ts';
import type { LoopFileSettings } from '../../core/learning/audit/facts.ts';
import { InputError } from '../../core/shared/errors.ts';

/** `file` is relative to the repository's root. */
export type LoopFile = { name: string; file: string } & (
  | { error: string }
  | { definition: LoopDefinition; settings: LoopFileSettings }
);

export function readLoopFiles(checkout: string, config: Config): Promise<LoopFile[]> {
  const read = async ([name, full]: [string, string]): Promise<LoopFile> => {
    const file = path.relative(checkout, full);
    try {
      const definition = readLoopFile(name, full, file, config);
      const { loop, keys } = definition;
      for (const spec of listAgentSpecs(resolveRoles(keys, () => 'cmd:any'))) await loadAgent(spec);
      const settings = {
        loop,
        checks: keys.checks?.map(({ run }) => run) ?? [],
        // Any CLI that pawl would find by itself can verify, so a placeholder name is enough.
        verifier: resolveRoles(keys, () => 'a CLI').verifier !== null,
        ownDaily: Object.keys(readKeyedFile(full, file, loopSchema).keys.daily ?? {}).length > 0,
        sandbox: Boolean(keys.sandbox),
        scoped: Boolean(keys.allow?.length || keys.deny?.length),
      };
      return { name, file, definition, settings };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { name, file, error: error.message };
    }
  };
  return Promise.all([...listLoopFiles(checkout)].map(read));
}

export function definitionsIn(files: readonly LoopFile[]): LoopDefinition[] {
  return files.flatMap((file) => ('definition' in file ? file.definition : []));
}
