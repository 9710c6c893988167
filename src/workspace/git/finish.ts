// Makes commits fit for the user's branches: they go through the `commit-msg` hook, and are signed if the user signs.

import fs from 'node:fs';
import path from 'node:path';
import { OutsideError } from '../../core/shared/errors.ts';
import { clip, oneLine, stripControlCharacters } from '../../core/shared/text.ts';
import { formatDuration } from '../../core/shared/units.ts';
import { runProgram } from '../../process/program.ts';
import { readIfExists, withTempFolder } from '../files.ts';
import { readOverriddenSetting, withoutGitLocation } from './git.ts';
import { gitInCheckout } from './remote.ts';
import type { Commit } from './replay.ts';
import { listCommits } from './replay.ts';
import type { Repository } from './repository.ts';
import { checkoutGitDir } from './repository.ts';

/** A hook or a signing program may wait for a person who is not there. */
const PATIENCE_MS = 30_000;

/** New commits by old ones. A commit that needed no change stands for itself. */
export type Rewritten = Map<string, string>;

/** Gives the messages of the commits after `from` up to `to` to the hook, which may edit or refuse them. */
export async function passMessageHook(
  repository: Repository,
  from: string,
  to: string,
): Promise<{ commit: string } | { refusal: string }> {
  const hook = await findMessageHook(repository);
  if (!hook) return { commit: to };
  const commits: Commit[] = [];
  const edited = new Set<string>();
  for (const commit of await listCommits(repository, from, to)) {
    const answer = await runHook(repository, hook, commit.message);
    if ('refusal' in answer) return answer;
    if (answer.message !== commit.message) edited.add(commit.commit);
    commits.push({ ...commit, message: answer.message });
  }
  const rewritten = await rewrite(repository, commits, ({ commit }) => edited.has(commit), false);
  return { commit: rewritten.get(to) ?? to };
}

/** Signs the commits after `from` up to `to`, if `commit.gpgSign` is set. */
export async function signCommits(repository: Repository, from: string, to: string): Promise<Rewritten> {
  if ((await readOverriddenSetting(gitInCheckout(repository), 'commit.gpgSign', 'bool')) !== 'true') return new Map();
  return rewrite(repository, await listCommits(repository, from, to), () => true, true);
}

async function findMessageHook(repository: Repository): Promise<string | undefined> {
  const { checkout, gitDir } = repository;
  const folder = await readOverriddenSetting(gitInCheckout(repository), 'core.hooksPath', 'path');
  const hook = path.join(folder ? path.resolve(checkout, folder) : path.join(gitDir, 'hooks'), 'commit-msg');
  return fs.existsSync(hook) && (fs.statSync(hook).mode & 0o111) !== 0 ? hook : undefined;
}

function runHook(
  repository: Repository,
  hook: string,
  message: string,
): Promise<{ message: string } | { refusal: string }> {
  return withTempFolder(async (folder) => {
    const file = path.join(folder, 'COMMIT_EDITMSG');
    const log = path.join(folder, 'output');
    fs.writeFileSync(file, `${message}\n`);
    const restore = (await isGitCommitting(repository)) ? undefined : lendMessageFile(repository, `${message}\n`);
    const { code, timedOut } = await runProgram({
      // As in git, a hook without a first line that names its program is a shell script. Its output goes to a file, because
      // a daemon that it starts would keep a pipe open.
      program: '/bin/sh',
      args: ['-c', 'exec >"$2" 2>&1; "$0" "$1"', hook, file, log],
      cwd: repository.checkout,
      env: { ...withoutGitLocation(repository.env), GIT_EDITOR: ':' },
      timeoutMs: PATIENCE_MS,
    }).finally(restore);
    const output = clip(stripControlCharacters(readIfExists(log) ?? '').trim(), 2000);
    if (timedOut) throw new OutsideError(`The hook ${hook} gave no answer in ${formatDuration(PATIENCE_MS)}.`);
    // No other message would help with a program that is missing.
    if (code === 126 || code === 127) throw new OutsideError(`The hook ${hook} cannot run: ${output}`);
    if (code !== 0) return { refusal: output || `It exited with ${code}.` };
    const edited = readIfExists(file)?.trimEnd();
    return edited ? { message: edited } : { refusal: `It left the message empty. ${output}`.trim() };
  });
}

/** Git takes no lock while it waits for an editor or a hook, and then reads the person's message back from its file. */
async function isGitCommitting({ checkout, env }: Repository): Promise<boolean> {
  const { code, stdout } = await runProgram({
    program: 'ps',
    args: ['-A', '-ww', '-o', 'args='],
    cwd: checkout,
    env,
    timeoutMs: PATIENCE_MS,
  });
  return code !== 0 || /(^|\/)git (.* )?(commit|rebase|revert|cherry-pick)( |$)/m.test(stdout.toString());
}

/** Some hooks, such as `commitlint --edit`, read git's own file and not their argument. Returns what puts that file back. */
function lendMessageFile(repository: Repository, text: string): () => void {
  const file = path.join(checkoutGitDir(repository), 'COMMIT_EDITMSG');
  const before = fs.existsSync(file) ? fs.readFileSync(file) : '';
  fs.writeFileSync(file, text);
  return (): void => {
    if (readIfExists(file) === text) fs.writeFileSync(file, before);
  };
}

async function rewrite(
  repository: Repository,
  commits: readonly Commit[],
  hasChanged: (commit: Commit) => boolean,
  signs: boolean,
): Promise<Rewritten> {
  const rewritten: Rewritten = new Map();
  for (const each of commits) {
    const parent = rewritten.get(each.parent) ?? each.parent;
    const isSame = parent === each.parent && !hasChanged(each);
    rewritten.set(each.commit, isSame ? each.commit : await writeCommit(repository, { ...each, parent }, signs));
  }
  return rewritten;
}

async function writeCommit(
  repository: Repository,
  { tree, parent, message, author }: Commit,
  signs: boolean,
): Promise<string> {
  const args = ['commit-tree', signs ? '-S' : '--no-gpg-sign', '-p', parent, tree];
  const { code, stdout, stderr } = await gitInCheckout(repository).run(args, {
    input: `${message}\n`,
    env: { ...repository.identity, ...author },
    timeoutMs: PATIENCE_MS,
    allow: signs ? [-1, 1, 128] : [],
  });
  if (code === 0) return stdout.toString().trim();
  throw new OutsideError(
    `Your commits are signed, and git could not sign this one (${oneLine(stderr, 400)}). Unlock your key, and try again.`,
  );
}
