// Finds the user's own settings. The YAML parser is loaded only if there is such a file.

import { MACHINE_DEFAULTS } from '../core/limits/machine.ts';
import type { Env } from '../process/which.ts';
import { findUserSettingsFile } from './paths.ts';
import type { PawlSettings } from './user-settings-file.ts';

export async function readUserSettings(env: Env): Promise<PawlSettings> {
  const file = findUserSettingsFile(env);
  if (!file) return { layer: {}, ...MACHINE_DEFAULTS };
  return (await import('./user-settings-file.ts')).readUserSettingsFile(file);
}
