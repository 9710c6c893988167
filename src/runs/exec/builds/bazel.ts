// No variable gives Bazel options, so a script on PATH adds a file of them.
import fs from 'node:fs';
import path from 'node:path';
import { userHome } from '../../../agents/shared/login-status.ts';
import { shellQuote } from '../../../core/shared/text.ts';
import { type Env, which } from '../../../process/which.ts';
import { prependPaths } from '../../../workspace/environment.ts';
import { type BuildPlace, ownFolder } from './own-folder.ts';

const PROGRAMS = ['bazel', 'bazelisk'];

export function bazelEnv(env: Env, { worktree, canWrite }: BuildPlace): Env {
  const programs = PROGRAMS.filter((name) => which(name, env));
  if (programs.length === 0) return {};
  const sharesDownloads = canWrite(path.join(env.XDG_CACHE_HOME || path.join(userHome(env), '.cache'), 'bazel'));
  const own = ownFolder(worktree, sharesDownloads ? 'bazel' : 'bazel-alone', (draft, folder) => {
    const options = [
      // The output base holds the results and the server.
      `startup --output_base=${shellQuote(path.join(folder, 'base'))}`,
      ...(sharesDownloads ? [] : [`startup --output_user_root=${shellQuote(path.join(folder, 'root'))}`]),
      // A disk cache and a remote cache still serve compiled code, but get and give no test results.
      'build --modify_execution_info=TestRunner=+no-cache',
      'build --noremote_upload_local_results',
    ];
    fs.writeFileSync(path.join(draft, 'agent.rc'), [...options, ''].join('\n'));
    fs.writeFileSync(path.join(draft, 'check.rc'), [...options, 'test --nocache_test_results', ''].join('\n'));
    fs.mkdirSync(path.join(draft, 'path'));
    for (const name of programs)
      fs.writeFileSync(path.join(draft, 'path', name), script(name, folder), { mode: 0o755 });
  });
  return { PATH: prependPaths([path.join(own, 'path')], env.PATH) };
}

/**
 * The script takes itself off PATH, which may be part of Bazel's cache keys. Bazel and Bazelisk accept some flags only
 * as the first argument. Only agents have PAWL_ROLE.
 */
function script(program: string, folder: string): string {
  return `#!/bin/sh
own=${shellQuote(folder)}
while :; do
  case $PATH in
    *"$own/path:"*) PATH=\${PATH%%"$own/path:"*}\${PATH#*"$own/path:"} ;;
    *) break ;;
  esac
done
case $1 in --version | --print_env | --strict | --migrate | --bisect=*) exec ${program} "$@" ;; esac
if [ -n "$PAWL_ROLE" ]; then options=agent.rc; else options=check.rc; fi
exec ${program} "--bazelrc=$own/$options" "$@"
`;
}
