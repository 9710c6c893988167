// Three loops around the same trivial agent and check. The agent notes the time at which it starts, so a turn is
// timed in the same way for each: from one start of the agent to the next.
import fs from 'node:fs';
import path from 'node:path';
import { type Project, pawlGoal, shell } from '../project.ts';
import { runSandcastle } from './sandcastle.ts';

export const TRIVIAL_FILES: Record<string, string> = {
  'count.txt': '0\n',
  'agent.sh': 'echo "$EPOCHREALTIME" >> "$STARTS"\nread -r n < count.txt\necho $((n + 1)) > count.txt\n',
  'check.sh': 'read -r n < count.txt\necho "count is $n"\nexit 1\n',
};

const AGENT = 'bash agent.sh';
const CHECK = 'bash check.sh';
const COMMIT = 'git add -A && git commit -qm Turn';

export interface Timing {
  /** The milliseconds of each turn but the last, which has no following start to measure to. */
  turns: number[];
  /** From the start of the program to its exit. */
  wholeMs: number;
}

export function pawlLoop(project: Project, turns: number, flags: readonly string[] = []): Promise<Timing> {
  const budget = ['--max-turns', String(turns), '--patience', String(turns), ...flags];
  return timed(project, turns, (withStartsFile) =>
    pawlGoal(withStartsFile, ['--agent', `cmd:${AGENT}`, '--check', CHECK, ...budget]),
  );
}

export function bashLoop(project: Project, turns: number): Promise<Timing> {
  const script = `for ((i = 0; i < ${turns}; i++)); do ${AGENT}; ${COMMIT} || exit; ${CHECK} && break; done; true`;
  return timed(project, turns, (withStartsFile) => shell(withStartsFile, script));
}

/** sandcastle leaves committing to the agent and has no checks, so its agent's command does both. */
export function sandcastleLoop(project: Project, turns: number): Promise<Timing> {
  return timed(project, turns, (withStartsFile) =>
    runSandcastle(withStartsFile, `${AGENT} && ${COMMIT} && ! ${CHECK}`, turns),
  );
}

async function timed(
  project: Project,
  turns: number,
  loop: (withStartsFile: Project) => Promise<unknown>,
): Promise<Timing> {
  const file = path.join(project.folder, 'starts');
  fs.writeFileSync(file, '');
  const began = performance.now();
  await loop({ ...project, env: { ...project.env, STARTS: file } });
  const wholeMs = performance.now() - began;
  const starts = fs.readFileSync(file, 'utf8').split('\n').slice(0, -1).map(Number);
  if (starts.length !== turns) throw new Error(`The agent was to run ${turns} times, and ran ${starts.length} times.`);
  if (starts.includes(0)) throw new Error('Timing a turn needs bash 5 or later on PATH, for $EPOCHREALTIME.');
  return { wholeMs, turns: starts.slice(1).map((start, at) => (start - (starts[at] as number)) * 1000) };
}
