// A list of work that was written for another tool: a tasks.md, a prd.json or a feature_list.json.
import type { Mask } from '../security/redact.ts';
import { InputError } from '../shared/errors.ts';

export interface Task {
  /** The file's own id for the task, or else its place in the list, such as #1. */
  id: string;
  /** Begins with the id, if the file gives one. */
  title: string;
  description: string;
  /** The file says that the task is done. That is a claim, and no evidence. */
  claimedDone: boolean;
  /** The ids of the tasks that must come first. */
  needs: string[];
}

export interface TaskList {
  tasks: Task[];
  /** The goal's text without the tasks, if they can be taken out of it. */
  background?: string;
}

/** Keeps the given order, except that a task follows those that it needs. An id that is not in the list is ignored. */
export function inDependencyOrder(tasks: readonly Task[], shownAs: string): Task[] {
  const ordered = new Set<Task>();
  const add = (task: Task, waiting: Task[]): void => {
    if (ordered.has(task)) return;
    if (waiting.includes(task)) {
      const circle = [...waiting.slice(waiting.indexOf(task)), task].map(({ id }) => id).join(' needs ');
      throw new InputError(`${shownAs}: the tasks have no order, because ${circle}. Remove one of these dependencies.`);
    }
    const needed = tasks.filter(({ id }) => id !== task.id && task.needs.includes(id));
    for (const other of needed) add(other, [...waiting, task]);
    ordered.add(task);
  };
  for (const task of tasks) add(task, []);
  return [...ordered];
}

export function maskTaskList({ tasks, background }: TaskList, mask: Mask): TaskList {
  return {
    tasks: tasks.map((task) => ({ ...task, title: mask(task.title), description: mask(task.description) })),
    background: background && mask(background),
  };
}
