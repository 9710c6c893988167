// A configuration for an eval: the goal keys that say how agents work on a goal.
import path from 'node:path';
import type * as z from 'zod/mini';
import type { Variant } from '../../core/journal/experiment.ts';
import { parseLessons } from '../../core/learning/lesson.ts';
import { InputError } from '../../core/shared/errors.ts';
import { readContext } from '../context.ts';
import { parseKeyedText } from '../goal/goal-file.ts';
import { resolveBudget } from '../goal/resolve.ts';
import { GOAL_SHAPE } from '../goal/schema.ts';
import { readLessons } from '../lessons.ts';
import { table } from '../parse/table.ts';
import { readTextFile } from '../parse/text-file.ts';
import { type Locate, validateAs } from '../parse/validate.ts';
import { text, yesOrNoOr } from '../parse/values.ts';
import { readSkill } from '../skill.ts';

const { agent, repair, guidance, skills, context, budget } = GOAL_SHAPE;

const variantSchema = table({
  agent,
  repair,
  guidance,
  skills,
  context,
  budget,
  lessons: yesOrNoOr(text('true, false or the path of a file')),
});

interface VariantSource {
  /** A YAML or JSON file. */
  file?: string;
  /** Keys from flags, which override the file. */
  given?: object;
  locate: Locate;
}

/** Returns undefined if there is neither a file nor a key. */
export function readVariant(
  { file, given, locate }: VariantSource,
  { cwd, checkout, home = cwd }: { cwd: string; checkout: string; home?: string },
): Variant | undefined {
  const fromFile = file === undefined ? {} : readVariantFile(file, cwd);
  const flags = validateAs(variantSchema, given, locate);
  const keys = { ...fromFile, ...flags, budget: { ...fromFile.budget, ...flags.budget } };
  const changed = [...Object.keys(flags).filter((key) => key !== 'budget'), ...Object.keys(flags.budget ?? {})];
  if (file === undefined && changed.length === 0) return undefined;
  const { lessons } = keys;
  const named = changed.map((key) => (key === 'agent' ? flags.agent?.join(', ') : key));
  return {
    agent: keys.agent,
    repair: keys.repair,
    guidance: keys.guidance,
    budget: resolveBudget({ budget: keys.budget }),
    label: [file && path.relative(cwd, path.resolve(cwd, file)), ...named].filter(Boolean).join(' + '),
    skills: keys.skills?.map((name) => readSkill(name, cwd, [checkout, home])),
    context: keys.context?.map((name) => readContext(name, cwd, checkout)),
    ...(typeof lessons === 'string' && { lessons: parseLessons(readTextFile(path.resolve(cwd, lessons), lessons)) }),
    ...(typeof lessons === 'boolean' && { lessons: lessons ? readLessons(checkout) : [] }),
  };
}

function readVariantFile(file: string, cwd: string): z.output<typeof variantSchema> {
  // The file is read as YAML, whatever its name ends in.
  const { keys } = parseKeyedText(readTextFile(path.resolve(cwd, file), file), 'any.yaml', file, variantSchema);
  if (Object.keys(keys).length > 0) return keys;
  throw new InputError(`${file} sets nothing. A configuration has keys such as agent, guidance or budget.`);
}
