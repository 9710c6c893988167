// Kills `pawl serve` and Gitea with SIGKILL at seeded moments, and starts them again.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { readLedger } from './agents.ts';
import { seeded } from './random.ts';

/** Each crash comes at the `nth` time that its moment comes. A `call` is one of bug-fixer's agent. */
function planCrashes(seed) {
  const { between, shuffle } = seeded(seed, 'crashes');
  const both = (moment, places) => {
    const [first, second] = shuffle(places);
    return [
      { victim: 'pawl', moment, nth: first },
      { victim: 'gitea', moment, nth: second },
    ];
  };
  const crashes = [
    ...both('after comment', [2, 4, 6, 8, 10, 12]),
    ...both('after pull', [1, 2, 3, 4]),
    ...both('after push', [1, 3, 5, 7, 9]),
    ...both('call', [2, 4, 6, 8]),
    { victim: 'pawl', moment: shuffle(['before close', 'after close', 'before pull'])[0], nth: between(1, 3) },
    { victim: 'gitea', moment: shuffle(['before push', 'before label'])[0], nth: between(2, 8) },
  ];
  return crashes.map((crash) => ({ ...crash, downMs: between(500, 3000) }));
}

/** `betweenPeople` keeps Gitea's crashes out of people's own requests, so that the audit knows what they did. */
export function crashingServers({ p, server, seed, betweenPeople }) {
  const planned = planCrashes(seed);
  const seen = {};
  const happened = [];
  const restarts = [];
  const served = [];
  let isPawlUp = false;

  async function startPawl() {
    served.push(await p.serve());
    isPawlUp = true;
  }

  async function killPawl(crash) {
    const { child } = served.at(-1);
    isPawlUp = false;
    if (!child.kill('SIGKILL')) throw new Error(`pawl serve had ended by itself:\n${served.at(-1).out.stderr}`);
    happened.push({ ...crash, at: Date.now() });
    await once(child, 'exit');
    restarts.push(sleep(crash.downMs).then(startPawl));
  }

  const killGitea = (crash) =>
    new Promise((onKilled) => {
      const restart = betweenPeople(async () => {
        await server.stop('SIGKILL');
        happened.push({ ...crash, at: Date.now() });
        onKilled(undefined);
        await sleep(crash.downMs);
        await server.start();
      });
      restarts.push(restart);
    });

  /** Returns whether a server was killed. */
  async function reach(moment) {
    seen[moment] = (seen[moment] ?? 0) + 1;
    const due = planned.findIndex((crash) => crash.moment === moment && crash.nth <= seen[moment]);
    if (due < 0 || !isPawlUp) return false;
    const [crash] = planned.splice(due, 1);
    await (crash.victim === 'pawl' ? killPawl(crash) : killGitea(crash));
    return true;
  }

  return {
    happened,
    startPawl,
    onWrite: (kind, when) => reach(`${when} ${kind}`),
    log: () => served.map(({ out }) => out.stdout + out.stderr).join('\n--- killed ---\n'),
    restarted: () => Promise.all(restarts),

    async watchCalls() {
      const calls = readLedger(p).filter(({ loop }) => loop === 'bug-fixer');
      if (calls.length > (seen.call ?? 0)) await reach('call');
    },

    async stopPawl() {
      planned.length = 0;
      await Promise.all(restarts);
      served.at(-1).child.kill('SIGTERM');
      await served.at(-1).done;
    },
  };
}
