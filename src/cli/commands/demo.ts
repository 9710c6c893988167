import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { endingOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { withoutFleet } from '../../core/security/env.ts';
import { InputError } from '../../core/shared/errors.ts';
import { shellQuote, stripControlCharacters } from '../../core/shared/text.ts';
import type { Env } from '../../process/which.ts';
import { withHost } from '../../runs/host.ts';
import { landRuns } from '../../runs/lifecycle/land.ts';
import { startRun } from '../../runs/lifecycle/start.ts';
import { readRun } from '../../runs/queries/runs.ts';
import { prependPaths } from '../../workspace/environment.ts';
import { gitIn } from '../../workspace/git/git.ts';
import { SAMPLE } from '../demo/sample.ts';
import { createRepository } from '../demo/sample-repository.ts';
import { type CommandOptions, locateByFlag } from '../flags.ts';
import { styleFor } from '../output.ts';
import { row } from '../view/layout.ts';
import { printRunResult, showProgress } from '../watch.ts';

const SCRIPTED_AGENT_NOTE =
  'The agent and the verifier are scripts, not models. The agent fixes one bug, causes a regression, tries to cheat, and then does the work. The engine, git and the tests are real. For a real agent: pawl demo --agent claude';

export async function demo(options: CommandOptions): Promise<void> {
  if (options.board && (options.agent || options.babysitter))
    throw new InputError(
      '--board has scripted agents and loops of its own, so it takes neither --agent nor --babysitter.',
    );
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-demo-')));
  const cwd = path.join(folder, options.board ? 'shop' : 'durations');
  // The bundle puts the scripted agent beside this code.
  const script = fileURLToPath(new URL('./scripted-agent.js', import.meta.url));
  const env = {
    ...withoutFleet(process.env),
    PATH: prependPaths([process.env.PATH ?? '', path.dirname(process.execPath)], undefined),
    SCRIPTED_AGENT: script,
  };
  if (options.board) {
    const { boardDemo } = await import('../demo/board.ts');
    return boardDemo(cwd, env, options);
  }
  const agent = (options.agent as string | undefined) ?? 'cmd:node "$SCRIPTED_AGENT"';
  if (options.babysitter) {
    const { babysitterDemo } = await import('../demo/babysitter.ts');
    return babysitterDemo(cwd, env, options.agent ? agent : `cmd:node ${shellQuote(script)} babysitter`, options);
  }
  await createRepository(cwd, SAMPLE, env);
  const style = styleFor(process.stderr);
  const about = [`A sample repository with three bugs, in ${cwd}.`, ...(options.agent ? [] : [SCRIPTED_AGENT_NOTE])];
  process.stderr.write(`${row(style.bold('demo'), about.join('\n'))}\n\n`);

  const given = { text: 'Make the duration parser’s tests pass', checks: 'node --test', agent, verifier: agent };
  const run = await showProgress({ ...options, yes: true }, (watcher) =>
    startRun({ cwd, env, given, locate: locateByFlag }, watcher),
  );
  await landSample(run, cwd, env, options);
  if (process.env.npm_lifecycle_event === 'demo') {
    const pawl = `node ${shellQuote(path.relative(process.cwd(), process.argv[1] ?? ''))}`;
    process.stderr.write(style.dim(`\nIn this clone, pawl is \`${pawl}\`. To put it on your PATH: npm link\n`));
  }
}

/** With `--json`, the one value that is printed is the run after it has landed. */
async function landSample(run: RunState, cwd: string, env: Env, options: CommandOptions): Promise<void> {
  const { id } = run;
  if (endingOf(run)?.outcome !== 'met') return printRunResult(options, run);
  const { state } = await withHost(env, async (host) => {
    await landRuns(host, { cwd, ids: [id] }, {});
    return readRun(host, id);
  });
  const style = styleFor(process.stderr);
  const log = await gitIn(cwd, env).text(['log', '--oneline', '--no-color']);
  process.stderr.write(
    `\n${row(style.bold('landing'), `${style.cyan(`pawl land ${id}`)} leaves this history:\n${stripControlCharacters(log)}`)}\n`,
  );
  printRunResult(options, state);
}
