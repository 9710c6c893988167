// Completes a goal whose file is a task list.
import path from 'node:path';
import { inDependencyOrder, type Task, type TaskList } from '../../core/goal/task-list.ts';
import { PLAN_LIMITS } from '../../core/run/subruns/plan.ts';
import { InputError } from '../../core/shared/errors.ts';
import { isInside } from '../../core/shared/paths.ts';
import { clip } from '../../core/shared/text.ts';

export interface TaskSource {
  checkout: string;
  file: string;
  shownAs: string;
  /** The file's text. */
  text: string;
  /** The tasks, if the file is JSON. */
  taskList?: TaskList;
  /** What the user wrote on the command line. It goes above the list. */
  preface?: string;
  plan: boolean;
}

/** The goal's text, and the list for its plan if it has one. Undefined if the file is no task list. */
export async function readTaskGoal(source: TaskSource): Promise<{ text: string; taskList?: TaskList } | undefined> {
  const { checkout, file, shownAs, text, preface, plan } = source;
  const { tasks, background } = source.taskList ?? { tasks: await readMarkdownTasks(file, text) };
  if (tasks.length === 0) return undefined;
  const name = isInside(file, checkout) ? `\`${path.relative(checkout, file)}\`` : 'a file outside the repository';
  const note = `The tasks come from ${name}. A mark that one is done, whoever made it, is no evidence. pawl has its own copy of the list, so editing that file changes nothing about the goal.`;
  const framed = (body: string): string => [preface, body, note].filter(Boolean).join('\n\n');
  if (!plan) return { text: framed(text) };
  if (tasks.length > PLAN_LIMITS.features) {
    throw new InputError(
      `${shownAs} has ${tasks.length} tasks, and a plan has at most ${PLAN_LIMITS.features} features. Split the file.`,
    );
  }
  const ordered = inDependencyOrder(withDistinctTitles(tasks), shownAs);
  return { text: framed(text), taskList: { tasks: ordered, background: background && framed(background) } };
}

/** The Markdown parser is loaded only for a text that may hold tasks. */
async function readMarkdownTasks(file: string, text: string): Promise<Task[]> {
  const isNamedTasks = /^tasks\.md$/i.test(path.basename(file));
  if (!isNamedTasks && !/\[[ xX]\]\W*T(ASK)?-?\d/.test(text)) return [];
  return (await import('./markdown.ts')).findMarkdownTasks(text, isNamedTasks);
}

/** A plan knows a feature by its title and its check, and would take two such tasks for one. */
function withDistinctTitles(tasks: readonly Task[]): Task[] {
  return tasks.map((task, at) => {
    const earlier = tasks.slice(0, at).filter(({ title }) => title === task.title).length;
    return earlier > 0 ? { ...task, title: `${clip(task.title, 190)} (${earlier + 1})` } : task;
  });
}
