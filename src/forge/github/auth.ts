// Finds the address of the API, the repository and the token.
import { execFile } from 'node:child_process';
import { InputError } from '../../core/shared/errors.ts';
import { type Env, which } from '../../process/which.ts';
import { parseAddress } from '../address.ts';
import { createFetch, type ForgeFetch } from '../fetch.ts';

export interface GitHubLogin {
  api: string;
  token: string;
  owner: string;
  name: string;
  fetch: ForgeFetch;
}

export async function findLogin(origin: string | undefined, env: Env): Promise<GitHubLogin> {
  const fromOrigin = parseAddress(origin ?? '');
  const repository = fromOrigin?.host ? fromOrigin : (parseAddress(env.GITHUB_REPOSITORY ?? '') ?? fromOrigin);
  if (!repository) {
    throw new InputError(
      'pawl takes the GitHub repository from the remote "origin", and this checkout has none that names one.',
    );
  }
  // A token for one GitHub server must not be sent to another.
  if (!env.GITHUB_API_URL && !(await resolvesToGitHubCom(origin ?? '', repository.host, env))) {
    throw new InputError(
      `origin is not on github.com. For GitHub Enterprise, set GITHUB_API_URL to https://${repository.host ?? 'HOST'}/api/v3\nFor Gitea or Forgejo, set GITEA_URL and GITEA_TOKEN.`,
    );
  }
  const api = (env.GITHUB_API_URL || 'https://api.github.com').replace(/\/+$/, '');
  if (!/^https?:\/\//.test(api) || !URL.canParse(api))
    throw new InputError('GITHUB_API_URL must be an http or https address.');
  const { owner, name } = repository;
  return { api, token: await findToken(api, env), owner, name, fetch: createFetch(env) };
}

async function findToken(api: string, env: Env): Promise<string> {
  const host = new URL(api).host.replace(/^api\./, '');
  const found =
    env.GITHUB_TOKEN || env.GH_TOKEN || (await readOutput('gh', ['auth', 'token', '--hostname', host], env));
  const token = found.trim();
  if (!token) throw new InputError('pawl needs a GitHub token. Set GITHUB_TOKEN or GH_TOKEN, or run: gh auth login');
  return token;
}

/** `~/.ssh/config` often gives github.com an alias, such as github-work. `ssh -G` reads that file, and connects to nothing. */
async function resolvesToGitHubCom(origin: string, host: string | undefined, env: Env): Promise<boolean> {
  if (isGitHubCom(host)) return true;
  if (!host || /^https?:/i.test(origin)) return false;
  const settings = await readOutput('ssh', ['-G', '--', host], env);
  return isGitHubCom(/^hostname (\S+)/m.exec(settings)?.[1]);
}

function isGitHubCom(host: string | undefined): boolean {
  return /^((www|ssh)\.)?github\.com$/.test(host ?? '');
}

/** Empty if the program is missing or fails. */
async function readOutput(name: string, args: string[], env: Env): Promise<string> {
  const program = which(name, env);
  if (!program) return '';
  return new Promise((resolve) => {
    execFile(program, args, { env, timeout: 10_000 }, (error, stdout) => resolve(error ? '' : stdout));
  });
}
