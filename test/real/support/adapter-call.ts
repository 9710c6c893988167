// One call of a real CLI through its adapter alone, in a linked worktree, with every event kept.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import type { AgentEvent, CallRequest } from '../../../src/agents/adapter.ts';
import { loadAgent } from '../../../src/agents/load-agent.ts';
import { newMark } from '../../../src/process/cleanup/mark.ts';
import { splitLines } from '../../../src/process/lines.ts';
import { openScope } from '../../../src/process/scope.ts';
import type { Env } from '../../../src/process/which.ts';
import { summarize } from '../../agents/fixtures/replay.ts';
import { scriptedClis, TOOLS, writeFiles } from './cli.ts';
import type { Script } from './model.ts';
import { record } from './record.ts';

export function newPlace() {
  // Not in /tmp, all of which Codex's sandbox may write.
  const root = fs.realpathSync(fs.mkdtempSync('/var/tmp/pawl-agents-'));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const [repo, worktree, marks, scratch] = ['repo', 'worktree', 'marks', 'scratch'].map((name) => `${root}/${name}`);
  for (const folder of [repo, marks, scratch]) fs.mkdirSync(folder);
  return { root, repo, worktree, marks, scratch };
}

interface Options {
  place?: ReturnType<typeof newPlace>;
  files?: Record<string, string | object>;
  /** More files for the home folder. */
  home?: Record<string, string | object>;
  prompt?: string;
  env?: Env;
  request?: Partial<CallRequest>;
  codexTables?: string;
  /** More flags for a bubblewrap around the CLI. */
  confine?: string[];
  /** Changes the command that the adapter has chosen. */
  alter?: (command: string[]) => string[];
  /** The name of the fixture that is recorded from this call. */
  fixture?: string;
}

export async function callAdapter(spec: string, script: Script, options: Options = {}) {
  const { place = newPlace(), prompt = 'Do the work.' } = options;
  const clis = await scriptedClis(place.root, script, options.codexTables);
  const env = { ...clis.env, ...options.env };
  writeFiles(place.repo, { 'README.md': 'sample\n', ...options.files });
  const commit = 'git init -q && git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm sample';
  execFileSync('sh', ['-c', `${commit} && git worktree add -q ../worktree`], { cwd: place.repo, env });

  writeFiles(clis.env.HOME, options.home ?? {});
  const { adapter, argument, name } = await loadAgent(spec);
  const { worktree, scratch } = place;
  const request: CallRequest = {
    role: 'build',
    argument,
    prompt,
    cwd: worktree,
    env,
    scratch,
    confined: !!options.confine,
    ...options.request,
  };
  const conversation = await adapter.start(request);
  const inputFile = path.join(place.root, 'prompt');
  fs.writeFileSync(inputFile, prompt);

  const events: AgentEvent[] = [];
  const stdout: string[] = [];
  const ending = new AbortController();
  const take = (more: AgentEvent[] = []) => {
    events.push(...more);
    if (more.some((event) => event.type === 'error' && event.error.kind !== 'other')) ending.abort();
  };
  const lines = splitLines(2 ** 24, (line) => {
    stdout.push(line.toString());
    take(conversation.read(JSON.parse(line.toString())));
  });
  let stderr = '';
  const errors = splitLines(2 ** 16, (line) => take(conversation.readError?.(line.toString())));
  const poller = setInterval(() => take(conversation.poll?.()), 100);
  const scope = openScope(newMark());
  onTestFinished(() => {
    ending.abort();
    clearInterval(poller);
    scope.close();
  });
  const exit = await scope.run({
    command: options.alter?.([conversation.command].flat()) ?? conversation.command,
    cwd: request.cwd,
    env: { ...env, ...conversation.env },
    inputFile: conversation.inputFile ?? inputFile,
    confine: options.confine && bubblewrap(place, [clis.env.TMPDIR, ...adapter.needs(env).state], options.confine),
    signal: ending.signal,
    onStdout: lines.write,
    onStderr: (chunk) => {
      stderr += chunk;
      errors.write(chunk);
    },
  });
  if (!ending.signal.aborted) take(conversation.exited?.(exit.code));
  take(conversation.poll?.());
  if (options.fixture) record(`${name}-${options.fixture}`, stdout, place.root, clis.env.HOME);
  return {
    ...clis,
    ...place,
    ...summarize(events),
    exit,
    stderr,
    adapter,
    command: conversation.command,
    trail: conversation.trail,
    stdout,
  };
}

function bubblewrap({ worktree }: { worktree: string }, state: string[], more: string[]) {
  const writable = [worktree, ...state].flatMap((folder) => ['--bind-try', folder, folder]);
  const system = ['--ro-bind', '/', '/', '--dev', '/dev', '--unshare-pid', '--proc', '/proc', '--die-with-parent'];
  return ['bwrap', ...system, ...writable, ...more, '--ro-bind', TOOLS, TOOLS];
}
