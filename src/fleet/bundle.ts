import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { loadOptionalDependency } from '../process/optional-deps.ts';

/**
 * Bundles the workflows with the SDK's own code, as Temporal's sandbox requires. Bundling takes seconds, so the result
 * is cached in `folder`.
 */
export async function workflowBundle(folder: string): Promise<{ codePath: string }> {
  const workflowsPath = createRequire(import.meta.url).resolve('#dist/workflows.js');
  const { version } = loadOptionalDependency<{ version: string }>('@temporalio/worker/package.json');
  const stamp = createHash('sha256').update(version).update(fs.readFileSync(workflowsPath)).digest('hex').slice(0, 12);
  const codePath = path.join(folder, `workflows-${stamp}.js`);
  if (fs.existsSync(codePath)) return { codePath };
  loadOptionalDependency('@temporalio/workflow');
  const { bundleWorkflowCode, DefaultLogger } =
    loadOptionalDependency<typeof import('@temporalio/worker')>('@temporalio/worker');
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') });
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(`${codePath}.${process.pid}`, code);
  fs.renameSync(`${codePath}.${process.pid}`, codePath);
  return { codePath };
}
