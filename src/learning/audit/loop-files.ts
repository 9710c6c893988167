import path from 'node:path';
import { agentOf } from '../../agents/registry.ts';
import type { Config } from '../../config/config-file.ts';
import { readKeyedFile } from '../../config/goal/goal-file.ts';
import { rolesOf, specsOf } from '../../config/goal/roles.ts';
import { type Definition, readLoopFile } from '../../config/loop/loop-file.ts';
import { loopSchema } from '../../config/loop/schema.ts';
import { loopFilesOf } from '../../config/paths.ts';
import type { LoopFileSettings } from '../../core/learning/audit/facts.ts';
import { InputError } from '../../core/shared/errors.ts';

/** `file` is relative to the repository's root. */
export type LoopFile = { name: string; file: string } & (
  | { error: string }
  | { definition: Definition; settings: LoopFileSettings }
);

export function readLoopFiles(checkout: string, config: Config): Promise<LoopFile[]> {
  const read = async ([name, full]: [string, string]): Promise<LoopFile> => {
    const file = path.relative(checkout, full);
    try {
      const definition = readLoopFile(name, full, file, config);
      const { loop, keys } = definition;
      for (const spec of specsOf(rolesOf(keys, () => 'cmd:any'))) await agentOf(spec);
      const settings = {
        loop,
        checks: keys.checks?.map(({ run }) => run) ?? [],
        // Any CLI that pawl would find by itself can verify, so a placeholder name is enough.
        verifier: rolesOf(keys, () => 'a CLI').verifier !== null,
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
  return Promise.all([...loopFilesOf(checkout)].map(read));
}

export function definitionsIn(files: readonly LoopFile[]): Definition[] {
  return files.flatMap((file) => ('definition' in file ? file.definition : []));
}
