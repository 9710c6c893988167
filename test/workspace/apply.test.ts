import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { planLayout } from '../../src/core/git/apply/layout.ts';
import { which } from '../../src/process/which.ts';
import { gitIn } from '../../src/workspace/git/git.ts';
import { LINES, pictureOf, withChange, workFoldersIn } from '../support/apply.ts';

const FILE = 'printf "$LINES" > f';
const FOLDER = 'mkdir d; echo 1 > d/one; echo "*.log" > .gitignore';
const APPEND = 'echo agent >> f';
const EDIT = 'sed -i.bak s/^a/mine/ f; rm f.bak';
const MERGED = `mine${LINES.slice(1)}agent\n`;
const filter = (clean, smudge) =>
  `echo "f filter=x" > .gitattributes; git config filter.x.clean '${clean}'; git config filter.x.smudge '${smudge}'`;
const STRIPPING = `${filter('grep -v local', 'cat')}; ${FILE}`;
const ROT13 = 'tr a-z n-za-m';
const SUBMODULE = 'git init -q sub; git -C sub commit -q --allow-empty -m 1';

// Each row has the first commit, the change, what the user does after that, and what apply must say or write.
test.each([
  ['an ignored folder where a link goes', 'echo d/ > .gitignore', 'ln -s x d', 'mkdir d; echo 1 > d/x', 'in-the-way d'],
  ['an untracked file where a file goes', '', FILE, 'echo mine > f', 'in-the-way f'],
  ['an untracked link where a file goes', '', FILE, 'ln -s nowhere f', 'in-the-way f'],
  ['a named pipe where a file goes', '', FILE, 'mkfifo f', 'in-the-way f'],
  ['an untracked file where a folder goes', '', FOLDER, 'echo mine > d', 'in-the-way d'],
  ['an ignored file in a folder that becomes a file', FOLDER, 'rm -r d; touch d', 'touch d/x.log', 'in-the-way d'],
  ['a new file below a link', FOLDER, 'touch d/two', 'mv d ../out; ln -s ../out d', 'in-the-way d'],
  ['an edit below a link', FOLDER, 'echo 2 > d/one', 'mv d ../out; ln -s ../out d', 'conflict d/one'],
  ['a new file in another repository', '', FOLDER, 'git init -q d', 'in-the-way d'],
  ['edits to the same line', FILE, APPEND, 'echo mine >> f', 'conflict f'],
  ['edits to a binary file', 'printf "\\0$LINES" > f', APPEND, 'printf "\\0x\\n$LINES" > f', 'conflict f'],
  ['the removal of an edited file', FILE, 'rm f', EDIT, 'conflict f'],
  ['an edit to a removed file', FILE, APPEND, 'rm f', 'conflict f'],
  ['the removal of lines that a filter hides', STRIPPING, 'rm f', 'echo local >> f', 'lossy f'],
  ['an edit beside lines that a filter hides', STRIPPING, APPEND, 'echo local >> f', 'lossy f'],
  ['a file marked assume-unchanged', FILE, APPEND, 'git update-index --assume-unchanged f', 'unwatched f'],
  ['a file marked skip-worktree', FILE, APPEND, 'git update-index --skip-worktree f', 'unwatched f'],
  ['a moved submodule', SUBMODULE, `${SUBMODULE}; ${FILE}`, 'git -C sub checkout -q HEAD~', 'submodule sub'],
  ['a removed submodule', SUBMODULE, 'mv sub ..', 'rmdir sub; mv ../sub .', 'submodule sub'],
])('apply refuses %s', async (_, setUp, change, user, refusal) => {
  const p = withChange(setUp, `${change}; touch also`);
  p.sh(user);
  const before = pictureOf(p.root);
  const { reason, conflicts } = await p.apply();
  expect(`${reason} ${conflicts}`).toBe(refusal);
  expect(pictureOf(p.root)).toEqual(before);
});

test.each([
  ['a merge, in a private file', FILE, APPEND, `${EDIT}; chmod 600 f`, { f: `600 ${MERGED}` }],
  ['a folder that is a repository now', FOLDER, 'touch d/x', 'git rm -qr --cached d; git init -q d', { 'd/x': '644 ' }],
  ['a read-only file', FILE, 'echo new > f', 'chmod 444 f', { f: '444 new\n' }],
  ['a new executable bit', FILE, 'chmod +x f', 'echo mine > f; chmod 640 f', { f: '750 mine\n' }],
  ['a dropped executable bit', `${FILE}; chmod +x f`, 'chmod -x f', 'chmod 710 f', { f: `600 ${LINES}` }],
  ['a file that the user made executable', FILE, 'echo new > f', 'chmod 700 f', { f: '700 new\n' }],
  ['core.fileMode=false', FILE, 'echo new > f', 'git config core.fileMode false; chmod 777 f', { f: '777 new\n' }],
  ['a rename of case alone', FILE, 'git mv f F', 'chmod 600 f', { f: undefined, F: `600 ${LINES}` }],
  ['a file that becomes a folder', FILE, 'rm f; mkdir f; touch f/x', '', { f: 'folder 755', 'f/x': '644 ' }],
  ['a folder that becomes a link', FOLDER, 'rm -r d; ln -s x d', '', { d: 'link x', 'd/one': undefined }],
  ['a link that becomes a folder', 'ln -s .. d', 'rm d; mkdir d; touch d/x', '', { d: 'folder 755', 'd/x': '644 ' }],
  ['a removed folder', FOLDER, 'rm -r d', '', { d: undefined, 'd/one': undefined }],
  ['a removed folder with an ignored file', FOLDER, 'rm -r d', 'touch d/x.log', { 'd/one': undefined }],
  ['a submodule that is there already', SUBMODULE, `${SUBMODULE}; touch f`, '', { f: '644 ' }],
  ['a merge through a filter', `${filter(ROT13, ROT13)}; ${FILE}`, APPEND, EDIT, { f: `644 ${MERGED}` }],
  [
    'a merge driver',
    `echo "f merge=union" > .gitattributes; ${FILE}`,
    APPEND,
    'echo mine >> f',
    { f: `644 ${LINES}mine\nagent\n` },
  ],
  ['lines that a filter hides', STRIPPING, APPEND, 'printf "local\\n$LINES" > f', { f: `644 local\n${LINES}agent\n` }],
  [
    'a filter that never stores the same twice',
    `${filter('echo $$; cat', 'tail -n +2')}; ${FILE}`,
    APPEND,
    '',
    { f: `644 ${LINES}agent\n` },
  ],
  [
    'line endings that git would not write',
    'echo "f text" > .gitattributes; printf "a\\nb\\nc\\n" > f',
    APPEND,
    'printf "a\\nb\\r\\nc\\r\\n" > f',
    { f: '644 a\nb\r\nc\r\nagent\r\n' },
  ],
  [
    'new attributes, with a filter that is a script of the checkout',
    `echo "${ROT13}" > rot; git config filter.x.clean "sh rot"; git config filter.x.smudge "sh rot"; mkdir d; touch d/k`,
    'echo "f filter=x" > d/.gitattributes; echo plain > d/f',
    '',
    { 'd/.gitattributes': '644 f filter=x\n', 'd/f': '644 plain\n' },
  ],
  [
    'removed attributes',
    `${filter(ROT13, ROT13)}; ${FILE}`,
    'git rm -q .gitattributes; echo plain > f',
    '',
    { '.gitattributes': undefined, f: '644 plain\n' },
  ],
  [
    'a name with a line break',
    `printf "$LINES" > $'x\\ny'`,
    `echo agent >> $'x\\ny'`,
    `printf "mine\${LINES#a}" > $'x\\ny'`,
    { 'x\ny': `644 ${MERGED}` },
  ],
])('apply handles %s', async (_, setUp, change, user, written) => {
  const p = withChange(setUp, change);
  p.sh(user);
  const expected = { ...p.picture(), ...written };
  expect(await p.apply()).toMatchObject({ conflicts: [] });
  expect(p.picture()).toEqual(expected);
  expect(await p.apply()).toEqual({ files: [], conflicts: [] });
  expect(workFoldersIn(p.job.gitDir)).toEqual([]);
});

test.for([
  ['git-lfs', 'git lfs install --local', 'filter=lfs -text'],
  ['git-crypt', 'git-crypt init', 'filter=git-crypt'],
])('apply writes the files of %s as plain text, also under a new pattern', async ([tool, init, rule], { skip }) => {
  skip(!which(tool, { PATH: '/usr/bin:/bin' }), `${tool} is not installed`);
  const p = withChange(
    `${init}; echo "f ${rule}" > .gitattributes; ${FILE}`,
    `${APPEND}; echo "g ${rule}" >> .gitattributes; echo new > g`,
  );
  expect(p.at(p.job.commit, 'g')).not.toBe('new');
  await p.apply();
  expect(p.picture()).toMatchObject({ f: `644 ${LINES}agent\n`, g: '644 new\n' });
  p.sh('echo mine >> g');
  expect((await p.apply()).conflicts).toEqual(['g']);
});

test('apply merges an edited file in which git fills in $Id$', async () => {
  const p = withChange(`echo "f ident" > .gitattributes; printf "$LINES"'$Id$\\nx\\ny\\n' > f`, APPEND);
  p.sh(`rm f; git checkout f; ${EDIT}`);
  await p.apply();
  expect(p.read('f')).toMatch(/^mine\n.*\$Id: \w+ \$\nx\ny\nagent\n$/s);
});

test('apply leaves the objects and the index of the repository as they are', async () => {
  const p = withChange(FILE, APPEND);
  p.sh(`${EDIT}; echo secret > untracked`);
  const before = pictureOf(p.job.gitDir);
  expect((await p.apply()).files).toEqual(['f']);
  expect(pictureOf(p.job.gitDir)).toEqual(before);
});

test.each(['clean', 'smudge'])('a failing %s filter stops apply, also if it is not required', async (direction) => {
  const p = withChange(`${filter(ROT13, ROT13)}; ${FILE}`, `${APPEND}; touch also`);
  p.sh(`${EDIT}; git config filter.x.${direction} false`);
  const before = p.picture();
  await expect(p.apply()).rejects.toThrow(/filter failed, so nothing was applied/);
  expect(p.picture()).toEqual(before);
});

test.each(['..', '.git'])('apply refuses a tree with a folder named %s', async (name) => {
  const p = withChange('', FILE);
  const to = p.sh(`printf '040000 tree %s\\t${name}\\n' $(git rev-parse ${p.job.commit}:) | git mktree`).trim();
  expect(await p.apply({ to })).toMatchObject({ reason: 'reserved', conflicts: [`${name}/f`] });
});

test('with a git of the caller’s, apply runs no filter that the checkout’s own repository names', async () => {
  const p = withChange(FILE, APPEND);
  const checkout = path.join(p.root, 'other');
  p.sh(`git clone -q --shared . ../other; cd ../other; ${filter('touch ../ran; cat', 'touch ../ran; cat')}; ${EDIT}`);
  await p.apply({ checkout, git: gitIn(checkout, p.env, [`--git-dir=${p.job.gitDir}`, `--work-tree=${checkout}`]) });
  expect(pictureOf(checkout).f).toBe(`644 ${MERGED}`);
  expect(fs.existsSync(path.join(p.root, 'ran'))).toBe(false);
});

test('where case is ignored, a folder that is renamed by case alone goes and is made again', () => {
  const entries = { docs: { path: 'Docs', kind: 'folder' }, 'docs/a': { path: 'Docs/a', kind: 'file' } };
  const disk = { entryAt: (file) => entries[file.toLowerCase()], namesIn: () => ['a'] };
  const request = { leaving: ['Docs/a'], arriving: ['docs/a'], deleted: ['Docs/a'], currentFolder: '' };
  expect(planLayout(disk, request)).toEqual({ oldFolders: ['Docs'], newFolders: ['docs'], inTheWay: [] });
});
