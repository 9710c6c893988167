import { configSchema } from './config-file.ts';
import { goalSchema } from './goal/schema.ts';
import { loopSchema } from './loop/schema.ts';
import { NOTE_KEYS } from './parse/notes.ts';
import { toJsonSchema } from './parse/values.ts';
import { userSettingsSchema } from './user-settings-file.ts';

const NOTES = { [`^(x-.*|${NOTE_KEYS.join('|')})$`]: {} };

/** The JSON Schemas for editors, by their file names in schema/. */
export function jsonSchemas(): Record<string, object> {
  return {
    'goal.schema.json': { title: 'A pawl goal', ...toJsonSchema(goalSchema), patternProperties: NOTES },
    'config.schema.json': { title: '.pawl/config.yaml', ...toJsonSchema(configSchema), patternProperties: NOTES },
    'settings.schema.json': {
      title: 'A user’s settings for pawl',
      ...toJsonSchema(userSettingsSchema),
      patternProperties: NOTES,
    },
    'loop.schema.json': { title: 'A pawl loop', ...toJsonSchema(loopSchema), patternProperties: NOTES },
  };
}
