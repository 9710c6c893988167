export interface RepositoryName {
  /** Absent for a path on this machine. */
  host?: string;
  owner: string;
  name: string;
}

/** From the address of a remote, in any of the forms that git takes. */
export function repositoryNameOf(address: string): RepositoryName | undefined {
  const [, inUrl, inScp, rest = ''] =
    /^(?:[a-z+]+:\/\/(?:[^/]*@)?([^/:]*)(?::\d+)?|(?:[^/@]*@)?([^/:]+):)?(.*)$/i.exec(address) ?? [];
  const [, owner, name] = /(?:^|\/)([\w.-]+)\/([\w.-]+?)(?:\.git)?\/*$/.exec(rest) ?? [];
  return owner && name ? { host: (inUrl || inScp)?.toLowerCase(), owner, name } : undefined;
}

export function isGitHubCom(host: string | undefined): boolean {
  return /^((www|ssh)\.)?github\.com$/.test(host ?? '');
}
