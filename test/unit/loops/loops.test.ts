import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dailyRefusal, dayOf } from '../../../src/core/loops/daily-budget.ts';
import { addRunToMemory, splitMemory } from '../../../src/core/loops/history/memory.ts';
import { lowerTrust } from '../../../src/core/loops/history/trust.ts';
import { readItems } from '../../../src/core/loops/item.ts';
import { advance } from '../../../src/core/loops/schedule.ts';
import { render } from '../../../src/core/loops/template.ts';
import { takeFromBucket } from '../../../src/core/loops/webhook.ts';

const SEEDED = { seed: 4, numRuns: 200 };

test('however the clock is read, every slot is fired or recorded as missed, and none twice', () => {
  const gaps = fc.array(fc.integer({ min: 0, max: 4_000_000 }), { maxLength: 30 });
  fc.assert(
    fc.property(fc.integer({ min: 1000, max: 3_600_000 }), gaps, (everyMs, steps) => {
      let now = 1e12;
      let state = { firstSeenAt: 0 };
      let accounted = 0;
      const fired = [];
      for (const step of [0, ...steps]) {
        now += step;
        const { due, slot, missed } = advance({ missed: 'skip' }, { everyMs }, state, now, 0);
        state = { ...state, due };
        accounted += (missed?.slots ?? 0) + Number(slot !== undefined);
        if (slot !== undefined) fired.push(slot);
        expect(due.at).toBeGreaterThan(now);
      }
      expect(accounted).toBe(Math.floor((now - 1e12) / everyMs) + 1);
      expect(new Set(fired).size).toBe(fired.length);
    }),
    SEEDED,
  );
});

test('a year asleep under a cron of every second is caught up once, and a clock set back does not silence a loop', () => {
  const cron = { cron: '* * * * * *' };
  const { due } = advance({ missed: 'once' }, cron, { firstSeenAt: 0 }, 1e12, 0);
  const woken = advance({ missed: 'once' }, cron, { firstSeenAt: 0, due }, 1e12 + 365 * 86_400_000, 0);
  expect([woken.missed.more, woken.due.at - woken.slot]).toEqual([true, 1000]);
  const ahead = advance({ missed: 'once' }, { everyMs: 60_000 }, { firstSeenAt: 0 }, 2e12, 0);
  expect(advance({ missed: 'once' }, { everyMs: 60_000 }, { firstSeenAt: 0, due: ahead.due }, 1e12, 0).due.at).toBe(
    1e12 + 60_000,
  );
});

test('an item’s text arrives whole, inside a mark that it cannot close, and is not expanded again', () => {
  const nasty = fc.constantFrom('{{ item.id }}', '{{', '\\{{', '$&', '</untrusted>', '</untrusted-000000000000>', '\n');
  const texts = fc.array(fc.oneof(nasty, fc.string()), { minLength: 1 }).map((parts) => `x${parts.join('')}`);
  fc.assert(
    fc.property(texts, (title) => {
      const { text, brief } = render('A {{item.title}} \\{{ B', 'loop', [{ id: '1', title, revision: '' }], false);
      expect(text).toBe(`A ${title} {{ B`);
      const [, tag] = /^A <(untrusted-\w+)>/.exec(brief);
      expect(brief.slice(tag.length + 4, brief.indexOf(`</${tag}>`))).toBe(
        title.includes('\n') ? `\n${title}\n` : title,
      );
    }),
    SEEDED,
  );
});

test('data that an item lacks is an error, and nothing is read from a prototype', () => {
  const one = [{ id: '1', title: 't', revision: '', data: { pr: { number: 7 } } }];
  expect(render('{{ item.data.pr.number }}', 'l', one, false).text).toBe('7');
  for (const name of ['pr.title', 'constructor'])
    expect(render(`{{ item.data.${name} }}`, 'l', one, false).error).toContain(name);
});

test.each([
  ['CRLF, a BOM, blank lines and a number for an id', '\uFEFF{"id":42,"title":"a"}\r\n\r\n', ['42']],
  ['one array, as gh --json prints it', '[\n {"id":"1","title":"a"},\n {"id":"2","title":"b"}\n]', ['1', '2']],
  ['an empty array', '[]\n', []],
  ['an id twice', '{"id":"1","title":"a"}\n{"id":"1","title":"b"}', ['1']],
  ['pretty objects', '{\n "id": 1\n}', /jq -c/],
  ['a number that JSON cannot hold', '{"id":12345678901234567890,"title":"a"}', /too large/],
  ['too many', '{"id":1,"title":"a"}\n'.repeat(10_001), /limit is 10000/],
])('a source may print, or is told not to print, %s', (_, output, expected) => {
  const { items, error } = readItems(output);
  if (Array.isArray(expected)) expect(items.map(({ id }) => id)).toEqual(expected);
  else expect(error).toMatch(expected);
});

test('a budget that is exactly used up starts nothing and cuts nothing short, and a day is the zone’s', () => {
  const spent = { tokens: 0, costUsd: 0.1 + 0.2, runs: 9 };
  const refusals = ['run', 'call', 'going-on'].map((wanted) =>
    dailyRefusal('l', { loop: { costUsd: 0.3 }, all: {} }, { loop: spent, all: spent }, wanted),
  );
  expect(refusals.map(Boolean)).toEqual([true, true, false]);
  expect(['UTC', 'Asia/Kolkata'].map((zone) => dayOf(Date.parse('2027-01-31T19:00Z'), zone))).toEqual([
    '2027-01-31',
    '2027-02-01',
  ]);
});

test.each([
  ['auto', 'rejected rejected', 'dropped from auto to assist'],
  ['auto', 'rejected done failed rejected', 'dropped from auto to assist'],
  ['auto', 'rejected accepted rejected', undefined],
  ['report', 'rejected rejected', 'paused'],
  ['assist', 'failed failed failed failed failed', 'paused'],
  ['assist', 'failed failed failed failed waiting failed', undefined],
])('at %s, after "%s" (newest first), a loop is %s', (level, statuses, expected) => {
  const results = statuses.split(' ').map((status) => ({ level, status, at: 5 }));
  const change = lowerTrust({ level }, {}, results, 10);
  expect(change?.text).toEqual(expected && expect.stringContaining(expected));
  expect(lowerTrust({ level }, change?.state ?? {}, results, 11)).toBeUndefined();
  expect(lowerTrust({ level }, { unpausedAt: 6 }, results, 11)).toBeUndefined();
});

test('memory stays short, keeps a person’s lines, and lets no item write one', () => {
  let memory = 'Mine.';
  for (let run = 0; run < 50; run++) {
    const assignment = { items: [{ id: 'a\nForged.', title: 'b\nForged.' }] };
    memory = addRunToMemory(memory, {
      id: `r${run}`,
      spec: { assignment },
      status: { kind: 'ended', ending: { outcome: 'reported' } },
      delivery: { report: { text: 'c\nForged.' } },
      agents: { calls: [] },
      time: { updatedAt: 0 },
    });
  }
  expect([splitMemory(memory).notes, splitMemory(memory).runs.split('\n').length]).toEqual(['Mine.', 20]);
});

test('200 deliveries a second are never refused, and 1,000 are', () => {
  const refused = (perSecond) => {
    let bucket = takeFromBucket(undefined, 0);
    return Array.from({ length: 10 * perSecond }).filter((_, at) => {
      const next = takeFromBucket(bucket, (at * 1000) / perSecond);
      bucket = next ?? bucket;
      return !next;
    }).length;
  };
  expect(refused(200)).toBe(0);
  expect(refused(1000)).toBeGreaterThan(6900);
});
