// Reads a plan that a person wrote or edited.
import { InputError } from '../core/shared/errors.ts';
import { formatList, oneLine } from '../core/shared/text.ts';
import type { KeyPath } from './parse/validate.ts';
import { isTable } from './parse/values.ts';
import { readYaml } from './parse/yaml.ts';

const PLAN_KEYS = ['features', 'setup'];
const FEATURE_KEYS = ['title', 'description', 'check', 'claimedDone'];

const nameLine = (line: number): string => `The plan was not changed. Line ${line}`;

/** Refuses unknown keys, and values that are not text. `readPlan` checks the rest, as it does for a planner's answer. */
export function parsePlanFile(text: string): unknown {
  const { value: plan, lineOf } = readYaml(text, { nameLine, freeText: true });
  const checkKeys = (entries: unknown, known: string[], path: KeyPath): void => {
    if (!isTable(entries)) return;
    for (const [key, value] of Object.entries(entries)) {
      const problem = findProblem(key, value, known);
      if (problem) throw new InputError(`${nameLine(lineOf([...path, key]))}: ${problem}`);
    }
  };
  checkKeys(plan, PLAN_KEYS, []);
  const features = isTable(plan) && Array.isArray(plan.features) ? plan.features : [];
  for (const [index, feature] of features.entries()) checkKeys(feature, FEATURE_KEYS, ['features', index]);
  return plan;
}

function findProblem(key: string, value: unknown, known: string[]): string | undefined {
  if (!known.includes(key)) return `there is no key "${oneLine(key, 40)}" here. The keys are ${formatList(known)}.`;
  if (key === 'features' || typeof value === 'string') return undefined;
  return `YAML would read a list or a table, and not text, in "${key}". Put it in single quotes, or on the lines below a |.`;
}
