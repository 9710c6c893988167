import { expect, test } from 'vitest';
import { addressKey } from '../../../src/core/git/repository-id.ts';
import { parseAddress } from '../../../src/forge/address.ts';

// These keys are stored, so even the odd ones must not change.
test.each([
  ['git@github.com:Acme/App.git', 'github.com/acme/app'],
  ['github-work:acme/app', 'github-work/acme/app'],
  ['ssh://git@host.example:2222/acme/app.git/', 'host.example/acme/app'],
  ['git+ssh://git@host/acme/app', 'host/acme/app'],
  ['https://user:made-up@host.example/acme/app/', 'host.example/acme/app'],
  ['http://127.0.0.1:3000/acme/app.git', '127.0.0.1/acme/app'],
  ['https://gitlab.com/a/b/c.git', 'gitlab.com/a/b/c'],
  ['git@gitlab.com:a/b/c.git', 'gitlab.com/a/b/c'],
  ['host:app.git', 'host/app'],
  ['/srv/Git/App.git', '/srv/Git/App'],
  ['../App.git/', '../App'],
  ['file:///srv/Git/App.git', '/srv/Git/App'],
  ['repos/App', 'repos/app'],
  ['/srv/me@work/app', '/srv/work/app'],
  ['git@GitHub.com:/acme/app', 'github.com//acme/app'],
  ['git@host:123/app.git', 'host/app'],
  ['HTTPS://Host/Acme/App', 'https///host/acme/app'],
])('the stored key of %s is %s', (address, key) => expect(addressKey(address)).toBe(key));

test.each([
  ['https://github.com/acme/my.repo.git', 'github.com'],
  ['https://user:made-up@github.com/acme/my.repo/', 'github.com'],
  ['git@github.com:acme/my.repo.git', 'github.com'],
  ['ssh://git@github.com:22/acme/my.repo', 'github.com'],
  ['git@GitHub.com:/acme/my.repo', 'github.com'],
  ['github-work:acme/my.repo', 'github-work'],
  ['github.com:acme/my.repo', 'github.com'],
  ['http://host.example:3000/git/acme/my.repo', 'host.example'],
  ['/srv/acme/my.repo.git', undefined],
  ['file:///srv/acme/my.repo.git', undefined],
  ['acme/my.repo', undefined],
])('%s names its repository, on the host %s', (address, host) => {
  expect(parseAddress(address)).toEqual({ host, owner: 'acme', name: 'my.repo' });
});

test.each(['', 'app', 'host:app.git', 'https://host.example/app'])('%j names no repository', (address) => {
  expect(parseAddress(address)).toBeUndefined();
});

test.each([
  ['my.org/app', 'my.org'],
  ['my_org/app', 'my_org'],
  ['../app', '..'],
])('the relative path %s has an owner, and no host', (address, owner) => {
  expect(parseAddress(address)).toEqual({ host: undefined, owner, name: 'app' });
});
