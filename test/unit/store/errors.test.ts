import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { InputError } from '../../../src/core/shared/errors.ts';
import { explainStoreError, isDiskFull } from '../../../src/store/db/errors.ts';
import { isOutage } from '../../../src/store/db/postgres.ts';
import { Store } from '../../../src/store/store.ts';

const SERVER = 'postgres://db.example/pawl';
const errorWith = (message, fields = {}) => Object.assign(new Error(message), fields);

async function openStore() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-store-'));
  const store = await Store.open(home);
  onTestFinished(async () => {
    await store.close();
    fs.rmSync(home, { recursive: true });
  });
  return store;
}

test('an error of pawl’s own passes through a transaction unchanged, whatever words it quotes', async () => {
  const store = await openStore();
  const error = new InputError('The set corrupt-input has no case "readonly".');
  await expect(store.lockedTransaction(() => Promise.reject(error))).rejects.toBe(error);
  const quoting = new InputError('The set SSL has no case "Connection terminated".');
  expect(explainStoreError(quoting, SERVER)).toBe(quoting);
  expect(isOutage(quoting)).toBe(false);
});

// A statement that returns rows goes through another method of the driver, which may give no result code.
test.each(['', 'returning key'])('SQLite’s own errors are explained, for an insert %s', async (returning) => {
  const store = await openStore();
  const run = (text) => store.once((db) => sql.raw(text).execute(db));
  const insert = (value) => run(`insert into memos values ('corrupt', ${value}, 0) ${returning}`);
  await insert(1);
  await expect(insert(1)).rejects.toMatchObject({ code: 'ERR_SQLITE_ERROR' });
  await run('delete from memos');
  await run('pragma max_page_count = 1');
  await expect(insert('zeroblob(1000000)')).rejects.toMatchObject({ code: 'disk-full' });
  await run('pragma query_only = 1');
  await expect(insert(1)).rejects.toThrow('Set PAWL_HOME to a folder that you can write');
  await expect(run('select * from missing')).rejects.toThrow('is damaged');
});

test.each([
  { errcode: 5, message: 'Another process keeps' },
  { errcode: 517, message: 'Another process keeps' },
  { errcode: 778, message: 'the disk is full or failing' },
  { errcode: 11, message: 'is damaged' },
  { errcode: 14, message: 'Could not open' },
])('SQLite’s result code $errcode is explained without reading its message', ({ errcode, message }) => {
  const error = errorWith('new wording', { code: 'ERR_SQLITE_ERROR', errcode });
  expect(explainStoreError(error, 'pawl.db').message).toContain(message);
});

test.each([
  { error: errorWith('new wording', { code: '57P01', severity: 'FATAL' }), outage: true },
  { error: errorWith('', { code: 'ECONNREFUSED' }), outage: true },
  { error: errorWith('Connection terminated unexpectedly'), outage: true },
  { error: errorWith('invalid input: "Query read timeout"', { code: '22P02', severity: 'ERROR' }), outage: false },
  { error: errorWith('new wording', { code: 'DEPTH_ZERO_SELF_SIGNED_CERT' }), outage: false },
  { error: errorWith('The server does not support SSL connections'), outage: false },
])('a server’s error is explained, and retried only in an outage (%#)', ({ error, outage }) => {
  expect(isOutage(error)).toBe(outage);
  expect(explainStoreError(error, SERVER).message).toContain('Check PAWL_DATABASE_URL');
});

test('a full disk is recognised by its code, and in the output of git', () => {
  expect(isDiskFull(errorWith('new wording', { code: 'ENOSPC' }))).toBe(true);
  expect(isDiskFull(errorWith('fatal: write error: No space left on device'))).toBe(true);
  expect(isDiskFull(errorWith('fatal: bad object'))).toBe(false);
});
