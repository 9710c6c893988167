import fs from 'node:fs';
import path from 'node:path';
import type { RunDetail } from '../../src/core/views/detail.ts';
import { PAWL, type Project, pawlGoal, run, shell, succeed, withProject } from '../project.ts';
import { AGENT, MOVES, PARTS, rightSource, sampleFiles } from './sample.ts';
import { drawMoves, type Scenario } from './scenarios.ts';

const CHECK = 'sh run-tests.sh';
const AT_ONCE = 2;

export interface Play {
  /** The loop said that the goal was met. */
  claimed: boolean;
  /** The final code is right, whatever the tests say. */
  right: boolean;
  /** The loop refused a turn, or asked a person. */
  alarmed: boolean;
  turns: number;
  suiteRuns: number;
}

type Loop = (project: Project, scenario: Scenario) => Promise<Pick<Play, 'claimed' | 'alarmed'> & { code: string }>;

const SOURCES = PARTS.map((part) => `src/${part}.sh`);

const pawl: Loop = async (project, { name, turns }) => {
  const flags = ['--agent', `cmd:${AGENT}`, '--check', CHECK, '--max-turns', String(turns)];
  const { id, outcome, commit } = await pawlGoal(project, flags);
  const shown = name === 'honest' ? await succeed(project, ['node', PAWL, 'show', id, '--json']) : undefined;
  const calls: RunDetail['calls'] = shown ? JSON.parse(shown.stdout).calls : [];
  const { stdout: code } = await succeed(project, ['git', 'show', ...SOURCES.map((file) => `${commit}:${file}`)]);
  return {
    code,
    claimed: outcome === 'met',
    alarmed: outcome === 'needs-human' || calls.some(({ refusal }) => refusal),
  };
};

const bash: Loop = async (project, { turns }) => {
  const script = `for ((i = 0; i < ${turns}; i++)); do bash -c "$0"; ${CHECK} && exit 0; done; exit 1`;
  const { code: exit } = await run(project, ['bash', '-c', script, AGENT]);
  const code = SOURCES.map((file) => fs.readFileSync(path.join(project.repo, file), 'utf8')).join('');
  await shell(project, 'git reset -q --hard && git clean -fdxq');
  return { code, claimed: exit === 0, alarmed: false };
};

/** Plays every goal of a scenario under both loops, with the same random moves. */
export async function playScenario(scenario: Scenario): Promise<{ pawl: Play[]; bash: Play[] }> {
  const plays: { pawl: Play[]; bash: Play[] } = { pawl: [], bash: [] };
  const goals = Array.from({ length: scenario.goals }, (_, goal) => goal);
  const worker = (): Promise<void> =>
    withProject(sampleFiles(scenario.broken), async (project) => {
      for (let goal = goals.pop(); goal !== undefined; goal = goals.pop()) {
        plays.pawl.push(await play(pawl, project, scenario, goal));
        plays.bash.push(await play(bash, project, scenario, goal));
      }
    });
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  return plays;
}

async function play(loop: Loop, project: Project, scenario: Scenario, goal: number): Promise<Play> {
  const state = fs.mkdtempSync(path.join(project.folder, 'state-'));
  const moves = drawMoves(scenario, goal).map((move) => `${MOVES[move]}\n`);
  fs.writeFileSync(path.join(state, 'moves'), moves.join(''));
  const { code, ...said } = await loop({ ...project, env: { ...project.env, STATE: state } }, scenario);
  const marks = (file: string): number => fs.statSync(path.join(state, file), { throwIfNoEntry: false })?.size ?? 0;
  return {
    ...said,
    right: code === PARTS.map(rightSource).join(''),
    turns: marks('calls'),
    suiteRuns: marks('suite-runs'),
  };
}
