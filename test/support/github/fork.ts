// The token's user's own fork of the repository.
import path from 'node:path';
import { NAME } from './examples.ts';
import { VIEWER } from './people.ts';
import { ok, Refusal } from './replies.ts';

/** Makes a fork, and makes that the project's `origin`. Returns the folder of its bare repository. */
export function cloneFork(p) {
  const bare = path.join(p.root, 'fork.git');
  const address = `https://github.com/${VIEWER}/${NAME}.git`;
  p.git('clone', '-q', '--bare', p.bare, bare);
  p.git('config', 'remote.origin.url', address);
  p.git('config', `url.${bare}.insteadOf`, address);
  return bare;
}

/** A new fork has no issues. */
export function forkRoutes({ v }) {
  return {
    'GET ': () => ok({ ...v.repository(VIEWER), has_issues: false, parent: v.repository() }),
    'GET /issues/{issue_number}': () => {
      throw new Refusal(410, 'Issues are disabled for this repo');
    },
  };
}
