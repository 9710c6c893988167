import path from 'node:path';
import { InputError } from '../../../core/shared/errors.ts';
import { oneLine } from '../../../core/shared/text.ts';
import { restoreState, saveState } from '../../../loops/service/actions/state.ts';
import type { CommandOptions } from '../../flags.ts';
import { printOutput } from '../../output.ts';

export async function state(action: string, given: string, options: CommandOptions): Promise<void> {
  const file = path.resolve(given);
  if (action === 'save') {
    await saveState(file, process.env);
    return printOutput(options, { file }, () => ['Saved the state.']);
  }
  if (action !== 'restore') throw new InputError(`Expected restore or save, found "${oneLine(action, 80)}".`);
  const restored = await restoreState(file, process.cwd(), process.env, {
    ranBefore: Boolean(options.ranBefore),
    acceptLoss: Boolean(options.acceptLoss),
  });
  printOutput(options, restored, () => [
    restored.found ? 'Restored the state.' : 'There is no saved state.',
    ...(restored.acceptedLoss ? ['The latest state was not found, and that was accepted.'] : []),
  ]);
}
