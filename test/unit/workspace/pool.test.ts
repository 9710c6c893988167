import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { rootForNewSlots } from '../../../src/workspace/worktrees/pool-path.ts';
import { tempFolder } from '../../support/project.ts';

test.each([
  ['me/.local/state/pawl', /^me\/pawl-pool\/\d+$/],
  ['me/.pawl', /^me\/pawl-pool\/\d+$/],
  ['me/pawl', /^me\/pawl\/pool$/],
  ['me/code/shop/.pawl', /^me\/code\/shop\/\.pawl\/pool$/],
  ['disk/.pawl', /^disk\/\.pawl\/pool$/],
])('where the pools of the home %s are', (home, expected) => {
  const root = tempFolder();
  expect(path.relative(root, rootForNewSlots(path.join(root, home), path.join(root, 'me')))).toMatch(expected);
});

test('two homes share no pool, and only the user can enter one', () => {
  const me = tempFolder();
  const [one, two] = ['.one', '.two'].map((name) => rootForNewSlots(path.join(me, name), me));
  expect(one).not.toBe(two);
  expect(fs.statSync(one).mode & 0o777).toBe(0o700);
});

test('the pools stay in PAWL_HOME if the folder beside it cannot be made', () => {
  const me = tempFolder();
  fs.writeFileSync(path.join(me, 'pawl-pool'), '');
  expect(rootForNewSlots(path.join(me, '.pawl'), me)).toBe(path.join(me, '.pawl/pool'));
});
