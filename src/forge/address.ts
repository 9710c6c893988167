// Reads the host, the owner and the name from a git address. The parser is slow to load, so import this file lazily.
import gitUrlParse from 'git-url-parse';

export interface RepositoryAddress {
  /** Absent for a path on this machine. */
  host?: string;
  owner: string;
  name: string;
}

/** The owner and the name are the last two parts of the path. Undefined if the address has no such parts. */
export function parseAddress(address: string): RepositoryAddress | undefined {
  let parsed: gitUrlParse.GitUrl;
  try {
    parsed = gitUrlParse(disambiguate(address));
  } catch {
    return undefined;
  }
  const [, owner, name] = /(?:^|\/)([\w.-]+)\/([\w.-]+?)(?:\.git)?\/*$/.exec(parsed.pathname) ?? [];
  if (!owner || !name) return undefined;
  return { host: parsed.resource.toLowerCase() || undefined, owner, name };
}

/** The library reads two forms differently from git: `host:path` as a protocol, and `a/b` as a repository on github.com. */
function disambiguate(address: string): string {
  if (/^[^/:@]+:(?!\/\/)/.test(address)) return `git@${address}`;
  if (/^[\w.-]+\//.test(address)) return `./${address}`;
  return address;
}
