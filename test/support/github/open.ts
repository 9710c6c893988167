// The stand-in, with pawl's `Forge` for it in this process.
import { listFailureItems } from '../../../src/forge/items/failures.ts';
import { listIssueItems } from '../../../src/forge/items/issues.ts';
import { listPullItems } from '../../../src/forge/items/pulls.ts';
import { chooseProvider } from '../../../src/forge/registry.ts';
import { loopProject } from '../loops.ts';
import { github } from './index.ts';

export async function openGitHub() {
  const p = loopProject();
  const gh = await github(p);
  const kept = new Map();
  const cache = { get: async (key) => kept.get(key), set: async (key, value) => void kept.set(key, value) };
  const open = async (env = {}, options = {}) => {
    const origin = p.git('config', 'remote.origin.url').trim();
    const provider = await chooseProvider(p.env, async () => origin);
    return (await provider.signIn(origin, { ...p.env, ...env })).open({ cache, mayUseReserve: false, ...options });
  };
  const forge = await open();
  return {
    p,
    gh,
    forge,
    open,
    pulls: (past = [], labels = []) => listPullItems(forge, { labels, needsWork: true }, async () => past),
    issues: (labels = []) => listIssueItems(forge, { labels }),
    failures: (more) => listFailureItems(forge, { branch: 'main', workflows: [], sinceMs: 86_400_000, ...more }),
  };
}
