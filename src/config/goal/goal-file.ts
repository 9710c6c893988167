// Reads the files that hold goal keys: a goal file, a loop file, or .pawl/config.yaml.

import type { TaskList } from '../../core/goal/task-list.ts';
import { InputError } from '../../core/shared/errors.ts';
import { withoutNotes } from '../parse/notes.ts';
import { readTextFile } from '../parse/text-file.ts';
import { type Locate, locateByKey, validateAs, validateGoal } from '../parse/validate.ts';
import type { Validator } from '../parse/values.ts';
import { readYaml } from '../parse/yaml.ts';
import { readJsonTasks } from '../tasks/json.ts';
import { goalSchema, type Layer } from './schema.ts';

/** A line of dashes, then any comments, indented or blank lines, and then a key that goals and loops often have. */
const MISPLACED_FRONT_MATTER =
  /^-{3,}\s*\n(?:[ \t#].*\n|\n)*(?:checks?|holdouts|budget|allow|deny|agent|verifier|on|source|level|description):/m;

export interface KeyedFile<Keys> {
  keys: Keys;
  /** Names a key by its file and line. */
  locate: Locate;
  /** The line on which the text begins. */
  textLine: number;
}

/** A Markdown file with the keys in front matter and the text below, or a YAML or JSON file of keys alone. */
export function readKeyedFile<Keys extends object>(
  file: string,
  shownAs: string,
  schema: Validator<Keys>,
): KeyedFile<Keys> {
  return parseKeyedText(readTextFile(file, shownAs), file, shownAs, schema);
}

/** Like `readKeyedFile`, for text that is already read. The extension of `file` says whether the text is Markdown. */
export function parseKeyedText<Keys extends object>(
  source: string,
  file: string,
  shownAs: string,
  schema: Validator<Keys>,
): KeyedFile<Keys> {
  if (/\.(ya?ml|json)$/i.test(file)) return { ...readKeys(source, shownAs, schema), textLine: 1 };
  const lines = source.split('\n');
  const opens = lines.findIndex((line) => line.trim() !== '');
  const hasKeys = /^\s*-{3,}\s*$/.test(lines[opens] ?? '');
  const closes = hasKeys ? lines.findIndex((line, index) => index > opens && /^(-{3,}|\.{3})\s*$/.test(line)) : -1;
  if (hasKeys && closes === -1) {
    throw new InputError(
      `${shownAs}:${opens + 1}: the front matter that opens here never closes. Add a line "---" after the last key.`,
    );
  }
  // Blank lines replace the lines above the keys, so that errors have the file's line numbers.
  const frontMatter = hasKeys ? '\n'.repeat(opens + 1) + lines.slice(opens + 1, closes).join('\n') : '';
  const { keys, locate } = readKeys(frontMatter, shownAs, schema);
  const textLine = lines.findIndex((line, index) => index > closes && line.trim() !== '') + 1;
  return { keys: withText(keys, lines.slice(closes + 1).join('\n'), shownAs), locate, textLine };
}

function withText<Keys extends object>(keys: Keys, body: string, shownAs: string): Keys {
  if (body.trim() === '') return keys;
  // If the keys were taken for part of the text, a budget or a scope would be dropped silently.
  if (Object.keys(keys).length === 0 && MISPLACED_FRONT_MATTER.test(body)) {
    throw new InputError(
      `${shownAs}: there is text above the front matter. Move the "---" block to the top of the file.`,
    );
  }
  return { ...keys, ...validateGoal({ text: body }, () => `${shownAs}: the text`) };
}

function readKeys<Keys>(yaml: string, shownAs: string, schema: Validator<Keys>): { keys: Keys; locate: Locate } {
  const nameLine = (line: number): string => `${shownAs}:${line}`;
  const { value, lineOf } = readYaml(yaml, { nameLine });
  const locate: Locate = (path) => `${nameLine(lineOf(path))}: ${locateByKey(path)}`;
  return { keys: validateAs(schema, withoutNotes(value, schema), locate), locate };
}

/** The file that `--file` names. If it is a task list in JSON, its only key is the text. */
export function readGoalFile(file: string, shownAs: string): Layer & { taskList?: TaskList } {
  const source = readTextFile(file, shownAs);
  const listed = /\.json$/i.test(file) ? readJsonTasks(source, shownAs) : undefined;
  if (!listed) return parseKeyedText(source, file, shownAs, goalSchema).keys;
  const { text, ...taskList } = listed;
  return { text, taskList };
}
