// The repository's workflows whose runs may start a job of pawl's workflow.

import path from 'node:path';
import { parseDocument } from 'yaml';
import { readIfExists } from '../../../workspace/files.ts';
import { WORKFLOW_FILE, WORKFLOW_NAME } from './workflow.ts';

/**
 * Their names. pawl's own workflow is left out, and so is any that other workflows' runs start, because it could follow
 * pawl's. Either would make the jobs start each other without end.
 */
export function listOtherWorkflows(checkout: string, files: readonly string[]): string[] {
  const names = files
    .filter((file) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(file) && file !== WORKFLOW_FILE)
    .flatMap((file) => {
      const document = parseDocument(readIfExists(path.join(checkout, file)) ?? '');
      if (!document.has('on') || document.hasIn(['on', 'workflow_run'])) return [];
      // GitHub names a workflow by its path if it has no name.
      return String(document.get('name') ?? file);
    });
  return [...new Set(names)].filter((name) => name.toLowerCase() !== WORKFLOW_NAME);
}
