// `pawl demo --board`: starts a server with its own PAWL_HOME, and runs that fill every lane.

import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { GoalInput } from '../../config/goal/input.ts';
import { shellQuote } from '../../core/shared/text.ts';
import { fireByHand } from '../../loops/dispatch/fire.ts';
import { type Project, withProject } from '../../loops/project.ts';
import type { Env } from '../../process/which.ts';
import { startRun } from '../../runs/lifecycle/start.ts';
import { stopRun } from '../../runs/lifecycle/stop.ts';
import { listRuns } from '../../runs/queries/runs.ts';
import { serve } from '../../server/serve.ts';
import { prependPaths } from '../../workspace/environment.ts';
import type { CommandOptions } from '../flags.ts';
import { printOutput } from '../output.ts';
import { listenForStop } from '../signals.ts';
import { row } from '../view/layout.ts';
import { createRepositoryWithOrigin } from './sample-repository.ts';
import { checkCommandFor, shopFiles } from './shop.ts';

const AGENT = 'cmd:scripted';
const RED_BUILD_TITLE = 'The stock test is red on main';

const goal = (text: string, more: GoalInput = {}): GoalInput => ({ text, checks: checkCommandFor(text), ...more });
const GOALS: readonly GoalInput[] = [
  goal('Never refund more than was paid'),
  goal('Find products whatever the case'),
  goal('Add up the cart correctly'),
  goal('Ship large orders free'),
  goal('Make slugs safe for addresses', { budget: { turns: 2 } }),
  goal('Remove duplicates from the wish list', { fanout: 3, judge: AGENT, budget: { turns: 1 } }),
  { text: 'Export orders as CSV', checks: 'node --test test/{cell,day,amount}.test.js', plan: true },
];

function loopFile(keys: object, items: object[], text: string): string {
  const command = `printf '%s\\n' ${items.map((item) => shellQuote(JSON.stringify(item))).join(' ')}`;
  const lines = Object.entries({ ...keys, source: { command } }).map(
    ([key, value]) => `${key}: ${JSON.stringify(value)}`,
  );
  return `---\n${lines.join('\n')}\n---\n${text}\n`;
}

const SETTINGS: Record<string, string> = {
  '.pawl/config.yaml': `agent: ${AGENT}\nverifier: ${AGENT}\nbudget: { cost: 3 }\n`,
  '.pawl/loops/red-builds.md': loopFile(
    {
      description: 'Fixes a red build, and waits for approval to push.',
      on: { every: '15m' },
      level: 'assist',
      priority: 1,
      branches: ['main'],
      actions: ['push'],
      checks: [checkCommandFor(RED_BUILD_TITLE)],
      daily: { cost: 5 },
      maxWaiting: 1,
    },
    [
      { id: 'build-81', title: RED_BUILD_TITLE, branch: 'main' },
      { id: 'build-82', title: 'The nightly build is red', branch: 'main' },
      { id: 'build-83', title: 'The release build is red', branch: 'release' },
    ],
    '{{ item.title }}',
  ),
  '.pawl/loops/daily-triage.md': loopFile(
    {
      description: 'Sorts new issues by urgency, and changes nothing.',
      on: { cron: '0 8 * * 1-5' },
      daily: { tokens: '200k' },
    },
    [{ id: 'today', title: 'Three new issues' }],
    'Sort these by urgency: {{ item.title }}',
  ),
};

async function startWork(project: Project): Promise<void> {
  const { env, place, observer } = project;
  const start = (given: GoalInput, queue = false): Promise<unknown> =>
    startRun({ cwd: place.checkout, env, given, queue }, { signal: observer.signal });
  await Promise.all([
    start(goal('Round the tax to whole cents'), true),
    ...GOALS.map((given) => start(given)),
    // The other loop fires by itself as the server starts.
    fireByHand(project, 'daily-triage'),
  ]);
}

export async function boardDemo(cwd: string, given: Env, options: CommandOptions): Promise<void> {
  const folder = path.dirname(cwd);
  const script = createRequire(import.meta.url).resolve('#dist/shop-agent.main.js');
  const bin = path.join(folder, 'bin');
  fs.mkdirSync(bin);
  fs.writeFileSync(path.join(bin, 'scripted'), `#!/bin/sh\nexec node ${shellQuote(script)}\n`, { mode: 0o755 });
  const env = { ...given, PAWL_HOME: path.join(folder, 'home'), PATH: prependPaths([bin], given.PATH) };
  // The demo has a state and a PATH of its own, so a command that the page shows must start pawl with them.
  const command = path.join(folder, 'pawl');
  const variables = `PAWL_HOME=${shellQuote(env.PAWL_HOME)} PATH=${shellQuote(env.PATH)}`;
  const pawl = [process.execPath, process.argv[1] ?? ''].map(shellQuote).join(' ');
  fs.writeFileSync(command, `#!/bin/sh\ncd ${shellQuote(cwd)} && ${variables} exec ${pawl} "$@"\n`, { mode: 0o755 });
  await createRepositoryWithOrigin(cwd, path.join(folder, 'origin.git'), { ...shopFiles(), ...SETTINGS }, {}, env);
  await withProject(cwd, env, { signal: listenForStop().signal }, async (project) => {
    let work: Promise<void> | undefined;
    await serve([project], { host: '127.0.0.1', command: shellQuote(command) }, (links) => {
      const about = `A sample shop in ${cwd}, with a state of its own. The agents are scripts, not models, and their spend is made up. The board, the engine, git and the tests are real. Ctrl-C ends it.`;
      printOutput(options, links, (style) => [
        row(style.bold('demo'), about),
        '',
        row(style.bold('board'), style.cyan(links.link)),
        row(style.bold('commands'), `In another terminal: ${shellQuote(command)} runs`),
      ]);
      work = startWork(project);
    });
    await work;
    // A run that was started from the board has its own process, which would outlive the demo.
    const running = (await listRuns(project, {})).filter(({ state }) => state === 'running');
    await Promise.all(running.map(({ id }) => stopRun(project, id)));
  });
}
