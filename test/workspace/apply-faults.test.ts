import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeTextFile } from '../../src/config/parse/text-file.ts';
import { childApplier, LINES, pictureOf, withChange, workFoldersIn } from '../support/apply.ts';
import { project, tempFolder } from '../support/project.ts';

const MERGED = `644 mine\n${LINES}agent\n`;
const CAN_MOUNT = spawnSync('unshare', ['-Urm', 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0;

/** A folder becomes a file, and a file with an uncommitted edit is merged. */
function sample() {
  const p = withChange('mkdir d; touch d/x; printf "$LINES" > f', 'rm -r d; touch d; echo agent >> f');
  const reset = () => p.sh('git reset -q --hard; printf "mine\\n$LINES" > f');
  reset();
  return { ...p, reset, before: p.picture(), after: { d: '644 ', f: MERGED } };
}

/** Calls `act` just before the first `fs[name]` that is given `file`. */
function justBefore(name, file, act) {
  const real = fs[name];
  const spy = vi.spyOn(fs, name).mockImplementation((...args) => {
    if (args.map(String).includes(file)) {
      spy.mockRestore();
      act();
    }
    return real(...args);
  });
  onTestFinished(() => spy.mockRestore());
}

test.each(['kill', 'power cut'])('a %s at any move leaves all of the change or none', async (fault) => {
  const p = sample();
  const run = childApplier();
  const halfWay = [];
  for (let at = 2; at <= 13; at++) {
    p.reset();
    expect(await run({ ...p.job, fault, at }, p.env)).toEqual({ signal: 'SIGKILL' });
    if (!p.picture().f) halfWay.push(at);
    // A change of nothing shows what the next apply starts from.
    if (fault === 'power cut') await p.apply({ to: p.job.base });
    expect([p.before, p.after], `at ${at}`).toContainEqual(p.picture());
    expect(workFoldersIn(p.job.gitDir)).toEqual([]);
  }
  expect(p.picture()).toEqual(p.after);
  expect(halfWay.length).toBe(fault === 'kill' ? 0 : 1);
});

test.each(['SIGINT', 'SIGTERM'])('%s waits for the moves', async (fault) => {
  const p = sample();
  expect(await childApplier()({ ...p.job, fault, at: 9 }, p.env)).toEqual({ signal: fault });
  expect(p.picture()).toEqual(p.after);
});

test('a file written after a power cut stays, and its original is kept', async () => {
  const p = sample();
  await childApplier()({ ...p.job, fault: 'power cut', at: 10 }, p.env);
  p.write({ f: 'written later\n' });
  const { message } = await p.apply().catch((error) => error);
  expect(pictureOf(/ is in (.*)/.exec(message)[1])).toEqual({ f: p.before.f });
  expect(p.picture()).toEqual({ ...p.before, f: '644 written later\n' });
});

test('a record that leads out of the checkout is not followed', async () => {
  const p = sample();
  await childApplier()({ ...p.job, fault: 'power cut', at: 10 }, p.env);
  p.sh(`sed -i.bak 's,"path":"f","path":"../out",g' .git/pawl-apply-*/*/moves.json`);
  await expect(p.apply()).rejects.toThrow(/record is damaged/);
  expect(fs.existsSync(path.join(p.root, 'out'))).toBe(false);
});

test.each([
  ['is edited as it is moved', 'renameSync', 'f', 'echo late >> f', { f: `644 mine\n${LINES}late\n` }],
  ['appears in a folder that goes', 'renameSync', 'd', 'echo late > d/y', { 'd/y': '644 late\n' }],
])('a file that %s stops apply', async (_, call, file, script, late) => {
  const p = sample();
  justBefore(call, path.join(p.repo, file), () => p.sh(script));
  expect(await p.apply()).toEqual({ files: [], conflicts: [file], reason: 'edited' });
  expect(p.picture()).toEqual({ ...p.before, ...late });
});

test('a new file is not put over one that appears at the last moment', async () => {
  const p = withChange('', 'touch a f');
  justBefore('linkSync', path.join(p.repo, 'f'), () => p.write({ f: 'late' }));
  expect(await p.apply()).toMatchObject({ conflicts: ['f'], reason: 'edited' });
  expect(p.picture()).toEqual({ f: '644 late' });
});

test('of three applies at once, one writes the change', async () => {
  const p = sample();
  const run = childApplier();
  const results = await Promise.all([run(p.job, p.env), p.apply(), p.apply()]);
  expect(results.map(({ files, conflicts }) => `${files}|${conflicts}`).sort()).toEqual(['d,d/x,f|', '|', '|']);
  expect(p.picture()).toEqual(p.after);
});

test.skipIf(!CAN_MOUNT)('on a full disk, apart from the git folder, pawl apply writes all or nothing', async () => {
  const p = project({ f: LINES });
  const run = await p.goal(p.agent('echo agent >> f; seq 9000 > big'), '--check', 'test -f big');
  const script = `cd ..; mv repo/.git git; mv repo files; mkdir repo; echo "gitdir: $PWD/git" > files/.git
    printf 'mine\\n${LINES}' > files/f
    mount -t tmpfs -o size=1m none repo; cp -a files/. repo; cd repo; rm .git; mkdir .git; mount --bind ../git .git
    cat /dev/zero > filler 2> /dev/null
    until "$@" >> ../log 2>&1; do
      diff -r -x .git -x filler ../files . || exit 1
      truncate -s -24K filler
    done
    rm filler; cat f; git status --porcelain --ignored; ls -A | grep pawl; exit 0`;
  const { code, stdout } = await p.pawl(['apply', run.id], { wrap: ['unshare', '-Urm', 'sh', '-c', script, 'sh'] });
  expect(stdout).toBe(`mine\n${LINES}agent\n M f\n?? big\n`);
  expect(code).toBe(0);
  expect(fs.readFileSync(path.join(p.root, 'log'), 'utf8')).toMatch(/^pawl: The disk is full/);
});

test('a file edited for a proposed change keeps its permissions, and a failed write leaves nothing behind', () => {
  const folder = tempFolder();
  const file = path.join(folder, 'config.yaml');
  fs.writeFileSync(file, 'old');
  fs.chmodSync(file, 0o666);
  writeTextFile(file, 'new');
  justBefore('renameSync', file, () => {
    throw new Error('no space');
  });
  expect(() => writeTextFile(file, 'newer')).toThrow('no space');
  expect(pictureOf(folder)).toEqual({ 'config.yaml': '666 new' });
});
