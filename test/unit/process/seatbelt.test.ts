// These read the profile's text. Whether macOS takes it shows only there.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { seatbeltFlags } from '../../../src/process/sandbox/seatbelt.ts';
import { shortTempFolder } from '../../../src/process/sandbox/short-temp.ts';
import { tempFolder } from '../../support/project.ts';

const RULES = [
  { path: '/private/tmp', access: 'private' },
  { path: '/u/pawl', access: 'hidden' },
  { path: '/u/checkout', access: 'hidden' },
  { path: '/u/pawl/slot/app', access: 'write' },
  { path: '/u/checkout/.git/objects', access: 'read' },
];

/** The profile, with each parameter's value in its place. */
function profile(policy) {
  const flags = seatbeltFlags({ strict: true, rules: RULES, network: true, keychain: false, ...policy });
  const values = Object.fromEntries(flags.slice(0, -2).map((flag) => flag.split('=')));
  return flags.at(-1).replace(/\(param "(\w+)"\)/g, (_, name) => values[name]);
}

const pathsIn = (text, pattern) => [...text.matchAll(pattern)].map(([, file]) => file);

test.each([true, false])('only the hidden parents of a folder that is written can be listed (strict: %s)', (strict) => {
  const text = profile({ strict });
  expect(pathsIn(text, /allow file-read-data \(literal (.*?)\)/g)).toEqual(['/u/pawl/slot', '/u/pawl']);
  expect(text.split('(').length).toBe(text.split(')').length);
});

test('a command can write to /tmp, but reaches only the sockets in its own folders', () => {
  expect(profile()).toContain('(allow file-write* (subpath /private/tmp))');
  expect(pathsIn(profile(), /allow network-outbound \(remote unix-socket \(subpath (.*?)\)/g)).toEqual([
    '/u/pawl/slot/app',
  ]);
});

test('only an agent can use the keychain', () => {
  const texts = [profile({ keychain: true }), profile()];
  expect(texts.map((text) => [text.includes('/C/mds'), text.includes('SecurityServer')])).toEqual([
    [true, false],
    [false, true],
  ]);
});

test('a short temporary folder leads into the scratch folder, and its link goes when that has gone', () => {
  const shared = tempFolder();
  const ended = tempFolder();
  const running = tempFolder();
  fs.symlinkSync('nowhere', path.join(shared, 'a-stranger'));
  shortTempFolder(ended, shared);
  const kept = shortTempFolder(running, shared);
  fs.rmSync(ended, { recursive: true });
  const last = shortTempFolder(running, shared);
  expect(path.dirname(fs.realpathSync(last))).toBe(running);
  expect(fs.readdirSync(shared).sort()).toEqual(['a-stranger', path.basename(kept), path.basename(last)].sort());
});
