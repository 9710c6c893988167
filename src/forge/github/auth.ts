// Which repository on which GitHub, and with what token.
import { execFile } from 'node:child_process';
import { InputError } from '../../core/shared/errors.ts';
import { type Env, which } from '../../process/which.ts';
import { isGitHubCom, repositoryNameOf } from './address.ts';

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
  // A token for one GitHub must not be sent to another.
  if (!env.GITHUB_API_URL && !(await leadsToGitHubCom(origin ?? '', repository.host, env))) {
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
    (await ask('gh', ['auth', 'token', '--hostname', new URL(api).host.replace(/^api\./, '')], env))
  ).trim();
  if (!token) throw new InputError('pawl needs a GitHub token. Set GITHUB_TOKEN or GH_TOKEN, or run: gh auth login');
  return { api, token, owner: repository.owner, name: repository.name };
}

/** `~/.ssh/config` often gives it another name, such as github-work. `ssh -G` reads that, and connects to nothing. */
async function leadsToGitHubCom(origin: string, host: string | undefined, env: Env): Promise<boolean> {
  if (isGitHubCom(host) || !host || /^https?:/i.test(origin)) return isGitHubCom(host);
  return isGitHubCom(/^hostname (\S+)/m.exec(await ask('ssh', ['-G', '--', host], env))?.[1]);
}

/** Empty if the program is missing or fails. */
function ask(name: string, args: string[], env: Env): Promise<string> {
  const program = which(name, env);
  return new Promise((resolve) => {
    if (!program) return resolve('');
    execFile(program, args, { env, timeout: 10_000 }, (error, stdout) => resolve(error ? '' : stdout));
  });
}
