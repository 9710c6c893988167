// The plan of a goal that has a task list. The list gives the features and their order, and the planner only adds checks.

import type { Task } from '../../goal/task-list.ts';
import type { Feature, Plan } from '../../journal/child.ts';
import { formatList } from '../../shared/text.ts';
import { PLAN_LIMITS, readPlan, readWords } from './plan.ts';

/** The check of a task that the planner gave none. It passes before the work, so the result says that it proves nothing. */
const NO_CHECK = 'true';

/** With `mayLack`, a task that the planner left out goes without a check. Otherwise that is an error. */
export function readTaskPlan(tasks: readonly Task[], answer: unknown, mayLack: boolean): Plan | { error: string } {
  const { features, setup } = Object(answer) as Record<string, unknown>;
  const entries = new Map<Task, Record<string, unknown>>();
  for (const entry of Array.isArray(features) ? features.map(Object) : []) {
    const open = tasks.filter((task) => !entries.has(task));
    const task = findTask(open, readWords(entry.title));
    if (task && readWords(entry.check).length <= PLAN_LIMITS.check) entries.set(task, entry);
  }
  const lacking = tasks.filter((task) => !entries.has(task)).map(({ id }) => id);
  if (lacking.length > 0 && !mayLack) {
    return {
      error: `Each task needs an entry, with a "check" of at most ${PLAN_LIMITS.check} characters. There is none for ${formatList(lacking, 50)}.`,
    };
  }
  const planned = tasks.map((task) => toFeature(task, entries.get(task)));
  const read = readPlan({ features: planned, setup });
  // `readPlan` shortens long descriptions, and these hold the user's own requirements.
  return 'error' in read ? read : { ...read, features: planned };
}

/** The planner is asked for the task's id, and may give its title instead. */
function findTask(tasks: readonly Task[], name: string): Task | undefined {
  const [firstWord] = name.replace(/[[\]]/g, '').split(/:?\s/);
  return (
    tasks.find(({ id, title }) => name === id || name === title || `${id} ${name}` === title) ??
    tasks.find(({ id }) => id === firstWord || id === `#${firstWord}`)
  );
}

function toFeature({ title, description, claimedDone }: Task, entry: Record<string, unknown> = {}): Feature {
  const check = readWords(entry.check) || NO_CHECK;
  const advice = readWords(entry.description);
  const paragraphs = [description, advice && `The planner adds: ${advice}`].filter(Boolean);
  return {
    title,
    check,
    description: paragraphs.join('\n\n') || undefined,
    ...(claimedDone && check !== NO_CHECK && { claimedDone }),
  };
}
