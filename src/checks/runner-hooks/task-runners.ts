// Makes task runners print the output of the tasks that pass, in a form that shows whose output each line is.
import fs from 'node:fs';
import path from 'node:path';
import { addFlags, hasArgument, removeOption } from './arguments.ts';
import { TURBO_FILE } from './record.ts';

/** To Turborepo, any other word is the name of a task. */
const TURBO_COMMANDS =
  /^(bin|boundaries|completion|config|daemon|devtools|docs|exec|g|gen|generate|get-mfe-port|hook|info|link|login|logout|ls|prune|query|scan|setup|telemetry|unlink|watch)$/;

/** Only a flag overrides `outputLogs` in turbo.json. */
export function showTurboOutput(): void {
  const runsTasks = hasArgument(/^run$/) || (hasArgument(/^[^-]/) && !hasArgument(TURBO_COMMANDS));
  if (!runsTasks) return;
  removeOption(/^--output-logs$/);
  removeOption(/^--log-prefix$/, /^none$/);
  addFlags('--output-logs=full');
  fs.writeFileSync(path.join(__dirname, TURBO_FILE), '');
}

/** A variable sets Nx's default style. This is for a command that names a style itself. */
export function showNxOutput(): void {
  const style = removeOption(/^--output-?style$/i, /^(static-failures-only|summary|stream-without-prefixes)$/);
  if (style) addFlags('--output-style=static');
}
