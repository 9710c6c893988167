import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildCardSource, chooseLane, withLatestOutput } from '../../../src/core/views/card.ts';
import { prepareForReview } from '../../../src/core/views/diff-order.ts';
import { revealHiddenCharacters } from '../../../src/core/views/hidden-characters.ts';
import { readChunk } from '../../../src/runs/queries/log-files.ts';
import { tempFolder } from '../../support/project.ts';

const NOW = 1e12;
const TWO_MINUTES_MS = 120_000;
const DAY_MS = 86_400_000;
const card = (more) => ({ outcome: null, source: { kind: 'goal' }, updatedAt: NOW, heardAt: NOW, ...more });
const source = { kind: 'loop', loop: 'sweep' };

test.each([
  [{ state: 'queued' }, 'todo'],
  [{ state: 'waiting' }, 'running'],
  [{ state: 'interrupted' }, 'needs-you'],
  [{ state: 'interrupted', source }, 'running'],
  [{ outcome: 'needs-human', source }, 'needs-you'],
  [{ outcome: 'over-budget' }, 'needs-you'],
  [{ outcome: 'over-budget', opinion: 'rejected' }, 'done'],
  [{ outcome: 'over-budget', updatedAt: NOW - DAY_MS }, 'done'],
  [{ outcome: 'over-budget', source }, 'done'],
  [{ outcome: 'stalled' }, 'needs-you'],
  [{ outcome: 'stopped' }, 'done'],
])('%j is in the lane %s', (more, lane) => expect(chooseLane(card(more), NOW)).toBe(lane));

test.each([
  ['running', undefined, true],
  ['running', NOW + 1, false],
  ['waiting', undefined, false],
])('a run that is %s and last printed at %s is silent: %s', (state, at, silent) =>
  expect(withLatestOutput(card({ state }), at && { at, line: '' }, NOW + TWO_MINUTES_MS).silent).toBe(silent),
);

test('an item’s address becomes a link only if it is an http or https URL', () => {
  const urls = ['https://example.com/1', 'javascript:alert(1)'].map((url) => buildCardSource('sweep', [{ url }]).url);
  expect(urls).toEqual(['https://example.com/1', undefined]);
});

test('a patch that is too large is left out, and the other files keep their patches', () => {
  const files = ['a', 'b'].map((name) => ({ path: name }));
  const patch = `diff --git a/a b/a\n+${'x'.repeat(400_000)}\ndiff --git a/b b/b\n+diff --git a/c b/c\n`;
  expect(prepareForReview(files, patch).map((file) => file.patch)).toEqual([
    null,
    'diff --git a/b b/b\n+diff --git a/c b/c\n',
  ]);
});

test('a log’s pieces make up the whole, read from either end', () => {
  const file = path.join(tempFolder(), 'log');
  const texts = fc.string({
    unit: fc.constantFrom('a', 'é', '😀', '\n', 'a long run of words '),
    maxLength: 120,
    size: 'max',
  });
  fc.assert(
    fc.property(texts, fc.integer({ min: 16, max: 80 }), (text, most) => {
      fs.writeFileSync(file, text);
      const forward = [readChunk(file, { from: 0 }, most)];
      const back = [readChunk(file, {}, most)];
      while (forward.at(-1).to < Buffer.byteLength(text))
        forward.push(readChunk(file, { from: forward.at(-1).to }, most));
      while (back[0].from > 0) back.unshift(readChunk(file, { to: back[0].from }, most));
      for (const pieces of [forward, back]) expect(pieces.map((piece) => piece.text).join('')).toBe(text);
    }),
    { seed: 7, numRuns: 200 },
  );
});

test.each(['\r', '\u2028'])('a header after %j in a file is part of that file', (gap) => {
  const patch = `diff --git a/a b/a\n+// note${gap}diff --git a/x b/x\ndiff --git a/b b/b\n+steal()\n`;
  expect(prepareForReview([{ path: 'a' }, { path: 'b' }], patch)[1].patch).toContain('steal()');
});

test.each([
  ['a\u200db\ufeff\u{e0041}', 'a‹U+200D›b‹U+FEFF›‹U+E0041›'],
  ['👩‍💻 ❤️\tcafé\r\n', '👩‍💻 ❤️\tcafé\r\n'],
  ['❤\u202e', '❤‹U+202E›'],
])('%j is shown as %j', (text, shown) => expect(revealHiddenCharacters(text)).toBe(shown));
