import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parsePlanFile } from '../../../src/config/plan-file.ts';

const withFeature = (lines) => `features:\n  - title: Fix add\n    ${lines}\n`;

test.each([
  [withFeature('check: !grep -q 777 src/add.js'), /Line 3: .*!grep.*quotes/],
  [withFeature('check: &x true'), /Line 3: .*leading ! or &/],
  [withFeature('check: [ -f x ]'), /Line 3: .*not text.*quotes/],
  [withFeature('check:\n      cd x\n      npm test'), /Line 3: .*join the lines/],
  [withFeature('descripton: x'), /Line 3: there is no key "descripton"/],
  ['features:\n  - title: Fix #12 now\n', /Line 2: .*from the # on in "title"/],
  ['set-up: npm ci\n', /Line 1: there is no key "set-up" here. The keys are features and setup/],
  ['setup: !!str true\n', /Line 1: .*leading !/],
  ['setup: [a, b]\n', /Line 1: .*not text/],
  [withFeature('check: grep "a #b" x'), /Line 3: .*from the # on in "check"/],
  ['setup: a\n---\nsetup: b\n', /Line 2: .*Remove the second "---"/],
  ['features: [', /not valid YAML/],
])('what YAML would misread is refused with its line: %j', (text, message) => {
  expect(() => parsePlanFile(text)).toThrow(message);
});

test.each(['! grep -q 777 src/add.js', '! true', '! [ -f x ]', '*/run', 'true', 'null', '1.10'])(
  'the check %s is read as typed',
  (check) => {
    expect(parsePlanFile(`${withFeature(`check: ${check}`)}setup: ${check}`)).toEqual({
      features: [{ title: 'Fix add', check }],
      setup: check,
    });
  },
);

test('a comment may follow a command, since a shell would drop it too', () => {
  expect(parsePlanFile('setup: npm ci # once')).toEqual({ setup: 'npm ci' });
});

test('a plan that was pasted with no-break spaces is read like a clean one', () => {
  const clean = withFeature('check: npm test');
  expect(parsePlanFile(clean.replaceAll(' ', '\u00a0'))).toEqual(parsePlanFile(clean));
});

test('what pawl writes for the editor is read back as it was', () => {
  const checks = [
    '! grep -q 1 a',
    '[ -f x ]',
    'cd x\nnpm test',
    'echo a #b',
    'a#b',
    'true',
    '*/run',
    'grep "5\u00a0kg" a',
    `echo ${'x '.repeat(99)}x`,
  ];
  const plan = { features: checks.map((check) => ({ title: 'Fix #12', check })), setup: 'a\n# b\nc' };
  expect(parsePlanFile(`# A comment\n${stringify(plan, { lineWidth: 0 })}# Another\n`)).toEqual(plan);
});
