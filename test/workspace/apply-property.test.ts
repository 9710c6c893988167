import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { childApplier, pictureOf, withChange, workFoldersIn } from '../support/apply.ts';

const SEED = Number(process.env.APPLY_SEED ?? 15);
const RUNS = Number(process.env.APPLY_RUNS ?? 16);

/** File names, written for bash. macOS has no names that are not UTF-8. */
const NAMES = ['a', 'a/x', 'a/y.log', 'b', 'b/c/d', 'f.rot', 'g.strip', 'h.text', "$'n\\nl'"];
if (process.platform === 'linux') NAMES.push("$'\\xff'");

/** `clear` makes room for a path, whatever is there or above it. No script writes through a link. */
const PRELUDE = `
clear() { local up=$1; while up=$(dirname "$up"); [ "$up" != . ]; do [ -d "$up" ] || rm -f "$up"; done
  rm -rf "$1"; mkdir -p "$(dirname "$1")"; }
plain() { [ -f "$1" ]; }
prepend() { { printf "$2"; cat "$1"; } > ../new; cat ../new > "$1"; }
`;
const SET_UP = `
printf '*.rot filter=rot\\n*.strip filter=strip\\n*.text text\\n' > .gitattributes; echo '*.log' > .gitignore
for way in clean smudge; do git config filter.rot.$way 'test ! -e ../offline && tr a-z n-za-m'; done
git config filter.strip.clean 'sed /local/d'
`;

const AGENT = {
  append: (file) => `if plain ${file}; then echo agent >> ${file}; fi`,
  create: (file) => `clear ${file}; echo agent > ${file}`,
  remove: (file) => `rm -rf ${file} || true`,
  link: (file) => `clear ${file}; ln -s nowhere ${file}`,
  run: (file) => `if plain ${file}; then chmod +x ${file}; fi`,
};
const USER = {
  edit: (file) => `if plain ${file}; then prepend ${file} 'mine\\n'; fi`,
  hidden: (file) => `if plain ${file}; then prepend ${file} 'mine local\\r\\n'; fi`,
  restrict: (file) => `if plain ${file}; then chmod 600 ${file}; fi`,
  create: (file) => `clear ${file}; echo mine > ${file}`,
  link: (file) => `clear ${file}; ln -s mine ${file}`,
  pipe: (file) => `clear ${file}; mkfifo ${file}`,
};

function scriptOf(actions, common, minLength) {
  const action = fc.constantFrom(...Object.keys(actions), ...common);
  return fc
    .array(fc.tuple(action, fc.constantFrom(...NAMES)), { minLength, maxLength: minLength + 3 })
    .map((steps) => steps.map(([name, file]) => actions[name](file)).join('\n'));
}

const CASE = fc.record({
  missing: fc.subarray(NAMES, { maxLength: 4 }),
  agent: scriptOf(AGENT, ['append', 'append', 'append', 'append'], 3),
  user: scriptOf(USER, ['edit', 'edit', 'edit', 'hidden', 'hidden', 'restrict'], 2),
  fault: fc.constantFrom('error', 'kill', 'power cut', 'SIGINT', 'SIGTERM', 'filter'),
  moment: fc.integer({ min: 0, max: 99 }),
});

/** What must hold of a finished apply, whatever the rules of the merge are. */
function expectNothingLost(before, after, wanted) {
  for (const [file, was] of Object.entries(before).filter(([, entry]) => !entry.startsWith('folder'))) {
    if (!(file in wanted)) expect(after[file], file).toBe(was);
    for (const [line] of was.matchAll(/mine.*\r?\n?|^special/g)) expect(after[file], file).toContain(line);
    if (was.startsWith('600') && /^\d/.test(after[file])) expect(after[file], file).toMatch(/^[67]00/);
  }
  for (const [file, entry] of Object.entries(wanted)) {
    if (entry?.includes('agent')) expect(after[file], file).toContain('agent');
    if (entry?.startsWith('link')) expect(after[file], file).toBe(entry);
    if (!entry) expect(after[file] ?? 'folder', file).toMatch(/^folder/);
  }
}

test(
  'over dirty checkouts and faults, apply ends wholly before or wholly after, and loses no byte',
  { tags: ['long'] },
  async () => {
    const run = childApplier();
    let applied = 0;
    const property = fc.asyncProperty(CASE, async ({ missing, agent, user, fault, moment }) => {
      const files = NAMES.filter((file) => !missing.includes(file));
      const creation = files.map((file) => `clear ${file}; printf "$LINES" > ${file}`).join('\n');
      const p = withChange(`${PRELUDE}${SET_UP}${creation}`, `${PRELUDE}${agent}`);
      const wanted = changeOf(p);
      p.sh(`${PRELUDE}${user}\ncp -a . ../twin`);
      const before = p.picture();

      const twin = path.join(p.root, 'twin');
      const undisturbed = await run({ ...p.job, checkout: twin }, p.env);
      const after = pictureOf(twin);
      expect(undisturbed.error).toBeUndefined();
      if (undisturbed.reason) {
        expect(after).toEqual(before);
        return;
      }
      expectNothingLost(before, after, wanted);
      applied++;

      const offline = path.join(p.root, 'offline');
      if (fault === 'filter') fs.writeFileSync(offline, '');
      const at = fault === 'filter' ? 0 : 1 + Math.floor((moment * undisturbed.calls) / 100);
      const result = await run({ ...p.job, fault, at }, p.env);
      if (fault === 'power cut') await p.apply({ to: p.job.base });
      if (result.signal) expect([before, after]).toContainEqual(p.picture());
      else expect(p.picture()).toEqual(result.error ? before : after);

      fs.rmSync(offline, { force: true });
      expect((await p.apply()).conflicts).toEqual([]);
      expect(p.picture()).toEqual(after);
      expect(workFoldersIn(p.job.gitDir)).toEqual([]);
    });
    await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
    expect(applied).toBeGreaterThan(RUNS / 3);
  },
  RUNS * 4000,
);

/** The files that the change touches, as git checks them out. Undefined for one that it removes. */
function changeOf(p) {
  const base = p.picture();
  p.git('reset', '-q', '--hard', p.job.commit);
  const changed = p.picture();
  p.git('reset', '-q', '--hard', p.job.base);
  const isFile = (entry) => entry !== undefined && !entry.startsWith('folder');
  const files = Object.keys({ ...base, ...changed }).filter(
    (file) => base[file] !== changed[file] && [base[file], changed[file]].some(isFile),
  );
  return Object.fromEntries(files.map((file) => [file, changed[file]]));
}
