// The bare repository behind the stand-in, worked on without a checkout.
import { spawnSync } from 'node:child_process';
import path from 'node:path';

const STATUSES = { A: 'added', D: 'removed', M: 'modified', T: 'changed' };
/** Commits never change, so git is asked each of these questions once. */
const ABOUT_TWO_COMMITS = /^(diff|rev-list|merge-tree) --[\w-]+ [\da-f]{40}[. ]+[\da-f]{40}\b/;
const fullName = (branch) => (branch.startsWith('refs/') ? branch : `refs/heads/${branch}`);

export function bareRepository(p) {
  const env = { ...p.env, GIT_DIR: p.bare, GIT_INDEX_FILE: path.join(p.root, 'github.index') };
  const identity = ['-c', 'user.name=Colleague', '-c', 'user.email=colleague@example.invalid'];
  const answers = new Map();
  const attempt = (args, input = '') => {
    const key = args.join(' ');
    const answer =
      answers.get(key) ??
      spawnSync('git', [...identity, '--literal-pathspecs', ...args], { cwd: p.root, env, input, encoding: 'utf8' });
    if (ABOUT_TWO_COMMITS.test(key) && answer.status === 0) answers.set(key, answer);
    return answer;
  };
  const run = (args, input = '') => {
    const { status, stdout, stderr } = attempt(args, input);
    if (status !== 0) throw new Error(`git ${args.join(' ')} failed: ${stderr}`);
    return stdout.trim();
  };

  const git = {
    run: (...args) => run(args),
    /** The commit that a branch, tag or sha names, if any. */
    sha: (ref) => attempt(['rev-parse', '-q', '--verify', '--end-of-options', `${ref}^{commit}`]).stdout.trim() || null,
    tip: (branch) => git.sha(fullName(branch)),
    subject: (sha) => attempt(['log', '-1', '--format=%s', sha]).stdout.trim(),
    ahead: (base, head) => Number(run(['rev-list', '--count', `${base}..${head}`])),

    /** The commits of the refs under `prefix`, by the rest of their names. */
    refs(prefix) {
      const lines = run(['for-each-ref', '--format=%(refname) %(objectname)', prefix]).split('\n').filter(Boolean);
      return new Map(lines.map((line) => line.slice(prefix.length).split(' ')));
    },

    /** The tree that merging would give, or null on a conflict. */
    mergedTree(base, head) {
      const { status, stdout, stderr } = attempt(['merge-tree', '--write-tree', base, head]);
      if (status > 1) throw new Error(`The stand-in needs git 2.38 or later, and related histories: ${stderr}`);
      return status === 0 ? stdout.trim() : null;
    },

    commitTree(branch, tree, parents, message) {
      const sha = run(['commit-tree', ...parents.flatMap((parent) => ['-p', parent]), '-m', message, tree]);
      run(['update-ref', fullName(branch), sha]);
      return sha;
    },

    /** A branch that does not exist starts at `from`. A null in `files` deletes one. */
    commit(branch, files, message, from = 'main') {
      const parent = git.tip(branch) ?? git.tip(from);
      run(['read-tree', parent]);
      const entries = Object.entries(files).map(([file, text]) => {
        if (text === null) return `0 ${'0'.repeat(40)}\t${file}\0`;
        const mode = text.startsWith('#!') ? '100755' : '100644';
        return `${mode} ${run(['hash-object', '-w', '--stdin'], text)}\t${file}\0`;
      });
      run(['update-index', '-z', '--index-info'], entries.join(''));
      return git.commitTree(branch, run(['write-tree']), [parent], message);
    },

    /** What `head` changes since it left `base`. A rename is a removal and an addition. */
    changes(base, head) {
      const diff = (...args) => run(['diff', '--no-renames', `${base}...${head}`, ...args]);
      const raw = diff('--raw', '--no-abbrev', '-z').matchAll(/:\d+ \d+ (\w+) (\w+) (\w)\0([^\0]+)\0/g);
      return [...raw].map(([, before, after, letter, filename]) => {
        const patch = diff('--', filename).match(/^@@.*/ms)?.[0];
        const [additions, deletions] = [/^\+/gm, /^-/gm].map((sign) => patch?.match(sign)?.length ?? 0);
        const sha = letter === 'D' ? before : after;
        return { sha, filename, status: STATUSES[letter], additions, deletions, changes: additions + deletions, patch };
      });
    },
  };
  return git;
}
