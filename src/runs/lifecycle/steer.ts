// What a person can tell a running run, and how pawl knows that it is a person.

import fs from 'node:fs';
import { LIMITS } from '../../config/goal/input.ts';
import type { LineComment } from '../../core/journal/review.ts';
import type { RunState } from '../../core/journal/state.ts';
import { decideCommand } from '../../core/run/commands.ts';
import { InputError } from '../../core/shared/errors.ts';
import { ownMarks } from '../../process/cleanup/mark.ts';
import type { Env } from '../../process/which.ts';
import { markFile } from '../../store/home.ts';
import { backendOf } from '../backends/index.ts';
import { type Host, withHost } from '../host.ts';
import { Journal } from '../journal.ts';

/** An agent, or code that a check runs, must not decide in a person's place. Such processes carry their run's mark. */
export async function requirePerson({ store }: Pick<Host, 'store'>, what: string): Promise<void> {
  const marks = ownMarks();
  if (marks.length === 0) return;
  const sign = marks.map((mark) => markFile(store.home, mark)).find((file) => fs.existsSync(file));
  const run = sign
    ? fs.readFileSync(sign, 'utf8')
    : (await store.drivers()).find(({ driver }) => marks.includes(driver.mark))?.run;
  if (run)
    throw new InputError(`Only a person can ${what}, and this was started from inside run ${run}.`, {
      code: 'person-only',
    });
}

/** Like `requirePerson`, for callers without an open store. Outside a run it does not open one. */
export async function requirePersonAt(env: Env, what: string): Promise<void> {
  if (ownMarks().length > 0) await withHost(env, (host) => requirePerson(host, what));
}

export function checkedNote(note: string | undefined): string | undefined {
  if (note && note.length > LIMITS.note)
    throw new InputError(`The note has ${note.length} characters, and the limit is ${LIMITS.note}.`);
  return note?.trim() || undefined;
}

/** Returns the ids of the runs that got the note: this run, and its running candidates or feature. */
export async function noteRun(
  host: Host,
  id: string,
  written: string,
  { byAgent = false, comments }: { byAgent?: boolean; comments?: LineComment[] } = {},
): Promise<string[]> {
  const text = checkedNote(written);
  if (!text) throw new InputError('The note is empty.');
  const journal = await Journal.open(host.store, id);
  await journal.append(
    decideCommand(journal.state, { kind: 'note', text, byAgent }, { comments, by: host.actor }).events,
  );
  await (await backendOf(journal.state.spec)).signal(host, journal.state, 'note');
  const { children } = journal.state.subruns;
  const running = children.filter(({ kind, result }) => kind !== 'helper' && !result);
  const reached = await Promise.all(running.map((child) => noteRun(host, child.id, text).catch(() => [])));
  return [id, ...reached.flat()];
}

/** The new plan applies from the next feature on. */
export async function editPlan(host: Host, id: string, written: unknown): Promise<RunState> {
  await requirePerson(host, 'change a plan');
  const journal = await Journal.open(host.store, id);
  await journal.append(decideCommand(journal.state, { kind: 'edit-plan', plan: written }).events);
  return journal.state;
}

/** Claude Code and Codex set these in the shells of their agents. */
const AGENT_SHELL_VARIABLES = ['CLAUDECODE', 'CODEX_THREAD_ID'];

/** A conversation's agent has no run's mark, and must not decide on its own goal either. The board's users have a token. */
export function requireOutsideConversation({ env, actor }: Host, { id, spec }: RunState, what: string): void {
  if (spec.outside?.kind !== 'conversation' || actor || !AGENT_SHELL_VARIABLES.some((name) => env[name])) return;
  throw new InputError(
    `Only a person can ${what}, and this was started from an agent’s shell. Use a terminal of your own, or the board, for run ${id}.`,
    { code: 'person-only' },
  );
}
