// `pawl demo --babysitter`: runs the shipped pr-babysitter pattern at the level auto, against a simulated GitHub.
import path from 'node:path';
import { adaptPattern, findPatternWithCompanions, type Pattern } from '../../config/loop/patterns.ts';
import { buildRunResult } from '../../core/views/result.ts';
import { fireByHand } from '../../loops/dispatch/fire.ts';
import { withProject } from '../../loops/project.ts';
import type { Env } from '../../process/which.ts';
import { readRun } from '../../runs/queries/runs.ts';
import type { CommandOptions } from '../flags.ts';
import { progressObserver } from '../observe.ts';
import { styleFor } from '../output.ts';
import { row } from '../view/layout.ts';
import { printRunResult } from '../watch.ts';
import { PULL, simulateGitHub } from './github.ts';
import { SAMPLE } from './sample.ts';
import { createRepositoryWithOrigin } from './sample-repository.ts';

const LOOP = 'pr-babysitter';

export async function babysitterDemo(cwd: string, given: Env, agent: string, options: CommandOptions): Promise<void> {
  const style = styleFor(process.stderr);
  const say = (label: string, text: string): void => {
    process.stderr.write(`${row(style.bold(label), text)}\n\n`);
  };
  const keys = adaptPattern(findPatternWithCompanions(LOOP)[0] as Pattern, {
    check: 'node --test',
    agent,
    sandbox: false,
  });
  const loop = keys.replace(/^level: report.*/m, () => `level: auto\nverifier: ${JSON.stringify(agent)}`);
  const origin = path.join(path.dirname(cwd), 'origin.git');
  await createRepositoryWithOrigin(cwd, origin, { [`.pawl/loops/${LOOP}.md`]: loop }, { [PULL.branch]: SAMPLE }, given);
  const github = await simulateGitHub(origin, given);
  const env = { ...given, GITHUB_API_URL: github.url, GITHUB_TOKEN: 'made-up', GITHUB_REPOSITORY: 'demo/durations' };
  const runCi = (): void => {
    const { commit, passed } = github.runCi();
    const state = passed ? style.green('green') : style.red('red');
    say('GitHub', `Pull request #${PULL.number}, "${PULL.title}", is ${state} at ${commit.slice(0, 8)}.`);
  };
  const scripted = options.agent ? '' : ' The agent and the verifier are scripts, not models.';
  say(
    'demo',
    `The loop ${LOOP} at auto, in ${cwd}. GitHub is a simulation on loopback.${scripted} The loop, git and the tests are real.`,
  );
  try {
    await withProject(cwd, env, progressObserver(), async (project) => {
      runCi();
      const { runs, skipped, error } = await fireByHand(project, LOOP);
      const [run] = runs;
      if (!run) throw error ?? new Error(`The demo’s loop started no run. ${skipped[0]?.reason}`);
      process.stderr.write('\n');
      if (buildRunResult(run).pullRequest) runCi();
      const nextFire = await fireByHand(project, LOOP);
      say(
        'next fire',
        `${nextFire.runs.length} new runs: pawl reads CI on its own commit, and calls no agent for that.`,
      );
      printRunResult(options, (await readRun(project, run.id)).state);
    });
  } finally {
    github.close();
  }
}
