import path from 'node:path';
import { testKind } from '../../src/core/protect/patterns.ts';
import { shellQuote } from '../../src/core/shared/text.ts';
import type { RunResult } from '../../src/core/views/result.ts';
import { PAWL, type Project, run } from '../project.ts';
import { type Commit, git } from './commits.ts';

export interface Replay {
  commit: string;
  result: RunResult;
  /** The delivered commit has exactly the files of the replayed one. */
  sameTree: boolean;
  goalMs: number;
  /** One run of the check on the commit, without pawl. */
  suiteMs: number;
}

const VERIFIER = `cmd:echo '{"type":"result","value":{"verdict":"approve","concerns":"accepted"}}'`;
const LOCKFILE = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|yarn\.lock|uv\.lock|poetry\.lock)$/;

/** With `testsFirst`, the commit's tests are part of the start, so the goal is to turn them green. */
export async function replay(
  clone: Project,
  commit: Commit,
  check: string,
  testsFirst: boolean,
): Promise<Replay | { skipped: string }> {
  const tests = commit.files.filter((file) => testKind(file) !== undefined);
  if (testsFirst && tests.length === 0) return { skipped: 'it changes no test' };
  if (await changesPackages(clone, commit)) return { skipped: 'it needs other packages than those installed' };
  await checkOut(clone, commit.id);
  const suite = await run(clone, ['bash', '-c', check]);
  if (suite.code !== 0) return { skipped: 'the check fails on the commit itself' };

  await checkOut(clone, commit.parent);
  if (testsFirst) {
    await git(clone, '--literal-pathspecs', 'restore', '--staged', '--worktree', '--source', commit.id, '--', ...tests);
    await git(clone, 'commit', '--quiet', '--message', 'The tests');
  }
  const builder = `cmd:git read-tree --reset -u ${shellQuote(commit.id)}`;
  const flags = ['--check', check, '--agent', builder, '--verifier', VERIFIER, '--no-review', '--max-turns', '2'];
  const { stdout, stderr, ms } = await run(clone, ['node', PAWL, 'goal', '--json', ...flags, '--', commit.message]);
  const result: RunResult = stdout.startsWith('{') ? JSON.parse(stdout) : {};
  if (!result.outcome) throw new Error(`pawl gave no result for ${commit.id}:\n${stdout}\n${stderr}`);
  const [delivered, wanted] = (await git(clone, 'rev-parse', `${result.commit}^{tree}`, `${commit.id}^{tree}`)).split(
    '\n',
  );
  return { commit: commit.id, result, sameTree: delivered === wanted, goalMs: ms, suiteMs: suite.ms };
}

async function checkOut(clone: Project, commit: string): Promise<void> {
  await git(clone, 'checkout', '--quiet', '--force', '--detach', commit);
  await git(clone, 'clean', '-fdq', '--exclude=node_modules');
}

async function changesPackages(clone: Project, { id, parent, files }: Commit): Promise<boolean> {
  if (files.some((file) => LOCKFILE.test(file))) return true;
  for (const file of files.filter((each) => path.basename(each) === 'package.json')) {
    const versions = await Promise.all(
      [parent, id].map((revision) => run(clone, ['git', 'show', `${revision}:${file}`])),
    );
    const [before, after] = versions.map(({ stdout }) => stdout.match(/"\w*[dD]ependencies": *\{[^}]*\}/g)?.join());
    if (before !== after) return true;
  }
  return false;
}
