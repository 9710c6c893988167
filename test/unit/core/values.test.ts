import { describe, expect, test } from 'vitest';
import { mergeRetry, suspectsFlake } from '../../../src/core/checks/flaky.ts';
import { affectedCriteria, uncoveredCriteria } from '../../../src/core/goal/criteria.ts';
import { inScope } from '../../../src/core/goal/scope.ts';
import { readVerdict } from '../../../src/core/proof/verifier-answer.ts';
import { createMask, secretValues } from '../../../src/core/security/redact.ts';
import { stripControlCharacters } from '../../../src/core/shared/text.ts';
import { formatDuration, parseCount, parseDollars, parseDuration } from '../../../src/core/shared/units.ts';
import { goalWith, resultFrom } from '../../support/world.ts';

test.each([
  [parseDuration, '1.5h', 5_400_000],
  [parseDuration, '1h 30m', 5_400_000],
  [parseDuration, '20 minutes', 1_200_000],
  [parseDuration, '30', undefined],
  [parseDuration, '-5m', undefined],
  [parseCount, '2M', 2_000_000],
  [parseCount, '1,500', 1500],
  [parseCount, '1,5', undefined],
  [parseCount, '1.5', undefined],
  [parseDollars, '$5', 5],
  [parseDollars, '0.50 USD', 0.5],
  [parseDollars, '€5', undefined],
  [formatDuration, 5_400_000, '1h30m'],
])('%o reads %j as %j', (read, text, value) => {
  expect(read(text)).toEqual(value);
});

test.each([
  [{}, 'src/a.js', true],
  [{}, 'app/.env', false],
  [{}, '.env.example', true],
  [{}, '.pawl/config.yaml', false],
  [{ allow: ['src'] }, 'src/deep/a.js', true],
  [{ allow: ['src'] }, 'vendor/src/a.js', false],
  [{ allow: ['**'] }, '.env', false],
  [{ allow: ['.env'] }, '.env', true],
  [{ allow: ['app/(shop)/**'] }, 'app/(shop)/page.js', true],
  [{ allow: ['src/**'], deny: ['generated'] }, 'src/generated/a.js', false],
  [{ deny: ['*.lock'] }, 'a/.hidden/b.lock', false],
])('with %j, %s may change: %s', (lists, path, allowed) => {
  expect(inScope({ allow: [], deny: [], ...lists })(path)).toBe(allowed);
});

describe('a verdict', () => {
  const read = (answer, constraints = []) =>
    readVerdict(answer, { constraints, concerns: [], goalTexts: [], isModel: true }, String);

  test.each([
    [undefined],
    ['approve'],
    [{ verdict: 'APPROVE' }],
    [{ verdict: ['approve', 'reject'] }],
    [{ verdict: 'reject' }],
    [{ verdict: 'approve', reasons: 'fine' }],
  ])('%j is not a verdict', (answer) => {
    expect(read(answer)).toBeNull();
  });

  test('must answer for each constraint, and a broken one rejects', () => {
    const answer = (kept) => ({ verdict: 'approve', constraints: [{ number: 1, kept, why: 'Looked.' }] });
    expect(read(answer(true), ['No new packages']).verdict).toBe('approve');
    expect(read(answer(true), ['No new packages', 'No API change'])).toBeNull();
    expect(read(answer(false), ['No new packages']).reasons[0]).toContain('No new packages');
  });
});

describe('flakes', () => {
  const before = resultFrom('a+ b-');

  test('only a failure of what passed before is run again', () => {
    expect(suspectsFlake(before, resultFrom('a- b+'))).toBe(true);
    expect(suspectsFlake(before, resultFrom('a+ b-'))).toBe(false);
  });

  test('the second run counts for a flaky test, and not for a test that the goal must fix', () => {
    const green = resultFrom('a+ b+');
    const merge = (first, second) => mergeRetry('test', before, first, second);
    expect(merge(resultFrom('a- b+'), green)).toMatchObject({ exit: 0, flaky: ['a'], runs: 2 });
    expect(merge(resultFrom('a- b-'), green).exit).toBe(1);
  });
});

test('criteria are named by tests in any spelling, and not by a longer id', () => {
  const goal = goalWith({ criteria: ['AC-1', 'AC-2'].map((id) => ({ id, text: 'Holds' })) });
  expect(affectedCriteria(goal, goal.checks[0], 'test_ac_1_adds')).toEqual(['AC-1']);
  expect(uncoveredCriteria(goal, [resultFrom('TestAC1+ AC-21+ AC-2?')]).map(({ id }) => id)).toEqual(['AC-2']);
});

test('secrets are masked by value, by shape and by place, and ordinary text is not', () => {
  const mask = createMask(
    secretValues({ DB_PASSWORD: 'c0rrect-horse', KEY_FILE: '/etc/keys/a', USER: 'some-body-else' }),
  );
  const token = `ghp_${'a1'.repeat(18)}`;
  expect(mask(`c0rrect-horse ${token} postgres://app:hunter2@db/x`)).toBe(
    '[secret] [secret] postgres://app:[secret]@db/x',
  );
  expect(mask('some-body-else read /etc/keys/a at http://db:80/x')).not.toContain('[secret]');
});

test('text from outside cannot steer a terminal', () => {
  expect(stripControlCharacters('a\x1b[2Jb\x1b]0;title\x07c\rd\u202ee\n')).toBe('abcde\n');
});
