// Which repository on which GitHub, and with what token.
import { execFile } from 'node:child_process';
import { InputError } from '../core/errors.ts';
import { isGitHubCom, repositoryNameOf } from '../core/forge/address.ts';
import { type Env, which } from '../process/which.ts';

export interface Login {
  api: string;
  token: string;
  owner: string;
  name: string;
}

/** Keeps GitHub's answers and limits from one process to the next. */
export interface Memo {
  get<T>(key: string): Promise<T | undefined>;
  set(key: string, value: unknown): Promise<void>;
}

export async function findLogin(origin: string | undefined, env: Env): Promise<Login> {
  const found = repositoryNameOf(origin ?? '');
  const repository = (!found?.host && repositoryNameOf(env.GITHUB_REPOSITORY ?? '')) || found;
  if (!repository)
    throw new InputError(
      'pawl takes the GitHub repository from the remote "origin", and this checkout has none that names one.',
    );
  // A token for github.com must not be sent to whatever host a remote names.
  if (!env.GITHUB_API_URL && !isGitHubCom(repository.host)) {
    throw new InputError(
      `origin is not on github.com. For GitHub Enterprise, set GITHUB_API_URL, as to https://${repository.host ?? 'HOST'}/api/v3`,
    );
  }
  const api = (env.GITHUB_API_URL || 'https://api.github.com').replace(/\/+$/, '');
  if (!/^https?:\/\//.test(api) || !URL.canParse(api))
    throw new InputError('GITHUB_API_URL must be an http or https address.');
  const token = (
    env.GITHUB_TOKEN ||
    env.GH_TOKEN ||
    (await askGh(new URL(api).host.replace(/^api\./, ''), env))
  ).trim();
  if (!token) throw new InputError('pawl needs a GitHub token. Set GITHUB_TOKEN or GH_TOKEN, or run: gh auth login');
  return { api, token, owner: repository.owner, name: repository.name };
}

function askGh(host: string, env: Env): Promise<string> {
  const gh = which('gh', env);
  return new Promise((resolve) => {
    if (!gh) return resolve('');
    execFile(gh, ['auth', 'token', '--hostname', host], { env, timeout: 10_000 }, (error, stdout) =>
      resolve(error ? '' : stdout),
    );
  });
}
