import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { fold } from '../../src/core/run/fold.ts';
import { Journal } from '../../src/runs/journal.ts';
import { pullCopies, shareFiles, withCopies } from '../../src/runs/queries/shared-files.ts';
import { Store } from '../../src/store/store.ts';
import { takeClaims } from '../../src/store/tables/claims.ts';
import { Fenced } from '../../src/store/tables/leases.ts';
import { ON_POSTGRES } from '../support/database.ts';
import { project, QUICK, tempFolder, until } from '../support/project.ts';

const driver = (mark) => ({ pid: 1, started: 'never', mark });
const note = (text) => ({ type: 'noted', text });

async function queuedRun() {
  const p = project();
  const { id } = await p.json(p.goalArgs(p.agent(''), '--check', QUICK, '--queue'));
  const open = async () => {
    const store = await Store.open(p.env.PAWL_HOME, p.env.PAWL_DATABASE_URL);
    onTestFinished(() => store.close().catch(() => {}));
    return store;
  };
  return { id, open, url: p.env.PAWL_DATABASE_URL, store: await open() };
}

test('only one of several processes takes a run over, and its former owner can no longer write', {
  tags: ['smoke'],
}, async () => {
  const { id, store } = await queuedRun();
  await store.handOver(id, undefined, driver('first'));
  const former = await Journal.open(store, id, driver('first'));
  former.emit(note('kept'));
  await former.flush();
  const won = await Promise.all(['a', 'b', 'c'].map((mark) => store.handOver(id, driver('first'), driver(mark))));
  expect(won.filter(Boolean)).toHaveLength(1);
  former.emit(note('fenced'));
  await expect(former.flush()).rejects.toThrow(Fenced);
  await expect(former.requireOwner()).rejects.toThrow(Fenced);
  expect((await store.entries(id)).flatMap(({ text }) => text ?? [])).toEqual(['kept']);
});

test('concurrent writers lose nothing, and any text comes back as it was', { tags: ['smoke'] }, async () => {
  const { id, store } = await queuedRun();
  const texts = ["'); drop table runs; --", 'a\0b', '\ud83d', '%_\\ 漢字', ...'abcd'];
  const journals = await Promise.all(texts.map(() => Journal.open(store, id)));
  for (const [at, journal] of journals.entries()) journal.emit(note(texts[at]));
  await Promise.all(journals.map((journal) => journal.flush()));
  expect((await store.entries(id)).flatMap(({ text }) => text ?? []).sort()).toEqual([...texts].sort());
});

test('a write whose answer was lost is not made twice', async () => {
  const { id, store } = await queuedRun();
  const journal = await Journal.open(store, id);
  const append = store.append.bind(store);
  store.append = async (...given) => (await append(...given)) && append(...given);
  journal.emit(note('once'));
  await journal.flush();
  expect(fold(await store.entries(id)).steering.notes).toHaveLength(1);
});

test.runIf(ON_POSTGRES)(
  'an owner that renews a lease which had run out keeps the run from one who saw that',
  async () => {
    const { id, store, open } = await queuedRun();
    const sleeper = await open();
    sleeper.leaseMs = 100;
    await sleeper.handOver(id, undefined, driver('first'));
    await sleeper.close();
    const seen = await until(async () => {
      const { driver } = await store.find(id);
      return !driver.held && driver;
    }, 'the lease to run out');
    store.leaseMs = 600_000;
    expect(await store.confirm(id, driver('first'))).toBe(true);
    expect(await store.handOver(id, seen, driver('second'))).toBe(false);
  },
);

test.runIf(ON_POSTGRES)('a lease lasts while its process renews it, and no longer', async () => {
  const { id, store, open } = await queuedRun();
  const owner = await open();
  owner.leaseMs = 3000;
  await owner.handOver(id, undefined, driver('first'));
  const held = async () => (await store.find(id)).driver.held;
  await sleep(5000);
  expect(await held()).toBe(true);
  await owner.close();
  await expect.poll(held, { timeout: 20_000 }).toBe(false);
});

test.runIf(ON_POSTGRES)(
  'a transaction whose commit went unanswered counts once, and one that was cut off is made again',
  async () => {
    const { id, store } = await queuedRun();
    const alone = store.transaction.bind(store);
    const add = (db) => takeClaims(db, { project: 'p', loop: 'l' }, []);
    store.transaction = async (work) => alone(work).then(() => alone(work));
    expect(await store.lockedTransaction(add)).toBe(1);
    const entry = { ...(await store.entries(id))[0], id: 'again' };
    expect(await store.create(entry, fold([entry]), driver('first'))).toBe(true);
    const cutOff = (work) => alone((db) => work(db).then(() => Promise.reject(new Error('cut off'))));
    store.transaction = async (work) => cutOff(work).catch(() => alone(work));
    expect(await store.lockedTransaction(add)).toBe(2);
    store.transaction = alone;
    const receipts = async () => (await store.withRetry((db) => db.selectFrom('memos').select('key').execute())).length;
    const before = await receipts();
    for (const token of [3, 4]) expect(await store.lockedTransaction(add)).toBe(token);
    expect(await receipts()).toBe(before);
  },
);

test.runIf(ON_POSTGRES)('a screenshot that one machine took can be opened on another', async () => {
  const { id, store, url } = await queuedRun();
  const file = path.join(store.home, 'runs', id, '0001-home.png');
  await store.handOver(id, undefined, driver('first'));
  const files = await shareFiles(store, id, driver('first'));
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, Buffer.from([137, 0, 255]));
  await files.close();
  const other = await Store.open(tempFolder(), url);
  onTestFinished(() => other.close());
  await pullCopies(other, [{ file }]);
  const [copy] = withCopies(other, [{ result: { screenshots: [{ file }] } }])[0].result.screenshots;
  expect([copy.file.startsWith(other.home), [...fs.readFileSync(copy.file)]]).toEqual([true, [137, 0, 255]]);
});
