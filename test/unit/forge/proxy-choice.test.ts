import { expect, test } from 'vitest';
import { chooseProxy } from '../../../src/forge/proxy/choose.ts';

const PROXY = 'http://proxy.test:3128';
const API = 'https://api.forge.test';
const choose = (target, env) => chooseProxy(new URL(target), env)?.origin;

test.each([
  [API, { HTTPS_PROXY: PROXY }, PROXY],
  [API, { https_proxy: 'proxy.test:3128', HTTPS_PROXY: 'http://other.test' }, PROXY],
  [API, { https_proxy: '', ALL_PROXY: PROXY }, PROXY],
  [API, { HTTP_PROXY: PROXY }, undefined],
  [API, { ALL_PROXY: 'socks5://proxy.test:1080' }, undefined],
  ['http://forge.test', { HTTP_PROXY: PROXY }, PROXY],
  ['http://127.0.0.1:3000', { HTTP_PROXY: PROXY }, undefined],
  ['http://localhost:3000', { HTTP_PROXY: PROXY }, undefined],
  ['http://[::1]:3000', { HTTP_PROXY: PROXY }, undefined],
])('%s with %j goes through %s', (target, env, expected) => {
  expect(choose(target, env)).toBe(expected);
});

test.each([
  [API, '*', true],
  [API, 'a.test, Forge.test', true],
  [API, '.forge.test', true],
  [API, '*.forge.test:443', true],
  [API, 'forge.test:8443', false],
  [API, 'orge.test', false],
  ['https://10.1.2.3', '10.0.0.0/8', true],
  ['https://11.1.2.3', '10.0.0.0/8,2.3,11.0.0.0/99', false],
  ['https://[fd00::1]', 'fd00::1', true],
])('%s is excluded by NO_PROXY=%s: %s', (target, list, isExcluded) => {
  expect(choose(target, { HTTPS_PROXY: PROXY, NO_PROXY: list })).toBe(isExcluded ? undefined : PROXY);
});

test('an address that cannot be read is reported without its password', () => {
  expect(() => choose(API, { HTTPS_PROXY: 'http://me:secret@' })).toThrow(/^HTTPS_PROXY must be (?!.*secret)/);
});
