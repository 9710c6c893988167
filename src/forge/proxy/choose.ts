// Which proxy a request goes through, by the variables that git and curl read too.
import { BlockList, isIP } from 'node:net';
import { InputError } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';

/** Undefined if the request goes directly. It does so to this machine, and if the proxy is not an HTTP proxy. */
export function chooseProxy(target: URL, env: Env): URL | undefined {
  const names = [`${target.protocol.slice(0, -1)}_proxy`, 'all_proxy'].flatMap((name) => [name, name.toUpperCase()]);
  const name = names.find((each) => env[each]?.trim());
  if (!name || isLoopback(hostOf(target)) || isExcluded(target, env.no_proxy || env.NO_PROXY || '')) return undefined;
  const value = env[name]?.trim() ?? '';
  const address = value.includes('://') ? value : `http://${value}`;
  // The value is not shown, because it may hold a password.
  if (!URL.canParse(address)) throw new InputError(`${name} must be an address such as http://proxy.example:3128.`);
  const proxy = new URL(address);
  return /^https?:$/.test(proxy.protocol) ? proxy : undefined;
}

/** Without the brackets of an IPv6 address. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

export function portOf({ port, protocol }: URL): number {
  return Number(port) || (protocol === 'https:' ? 443 : 80);
}

function isLoopback(host: string): boolean {
  return host === 'localhost' || isInRange(host, '127.0.0.0/8') || host === '::1';
}

function isExcluded(target: URL, list: string): boolean {
  const host = hostOf(target);
  const entries = list.toLowerCase().match(/[^\s,]+/g) ?? [];
  return entries.some((entry) => {
    if (entry === '*' || entry === host || isInRange(host, entry)) return true;
    const [, domain, port] = /^\*?\.?\[?(.+?)\]?(?::(\d+))?$/.exec(entry) ?? [];
    if (port && Number(port) !== portOf(target)) return false;
    return host === domain || (!isIP(host) && host.endsWith(`.${domain}`));
  });
}

/** `range` is an entry such as 10.0.0.0/8. */
function isInRange(host: string, range: string): boolean {
  const [, start = '', bits] = /^(.+)\/(\d+)$/.exec(range) ?? [];
  const version = isIP(start);
  if (version === 0 || version !== isIP(host) || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const addresses = new BlockList();
  addresses.addSubnet(start, Number(bits), family);
  return addresses.check(host, family);
}
