// Puts the week's parts together, and lets it pass.
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { loopProject } from '../../../support/loops.ts';
import { gitea } from '../gitea.ts';
import { gatherEvidence, looseEnds } from './audit.ts';
import { scriptedCi } from './ci.ts';
import { crashingServers } from './crashes.ts';
import { addLoops } from './loops.ts';
import { BUGS, planItems, scriptedPeople } from './people.ts';
import { startRelay } from './relay.ts';
import { serverCopy, startingFiles } from './repository.ts';

/** A week that has not come to rest by then is audited as it is. */
const LONGEST_MS = 540_000;

export async function prepareWeek(server, seed) {
  const items = planItems(seed);
  const bugs = items.filter(({ kind }) => BUGS.includes(kind)).map(({ name }) => name);
  const p = loopProject({}, { sample: startingFiles(bugs) });
  const host = await gitea(server, p);
  const copy = serverCopy(host.folder, p.env);
  const betweenPeople = pLimit(1);
  const ci = scriptedCi({ p, host, copy });
  const people = scriptedPeople({ p, host, ci, copy, seed, items });
  const servers = crashingServers({ p, server, seed, betweenPeople });
  const relay = await startRelay(server.url, servers.onWrite);
  p.env.GITEA_URL = relay;
  p.git(
    'remote',
    'set-url',
    'origin',
    host.addressFor('maintainer').replace(new URL(server.url).host, new URL(relay).host),
  );
  await addLoops(p);
  return { p, host, copy, items, ci, people, servers, betweenPeople };
}

export async function passWeek(week) {
  const { ci, people, servers, betweenPeople } = week;
  const end = Date.now() + LONGEST_MS;
  let isOver = false;
  let quietRounds = 0;

  async function repeat(pauseMs, round) {
    try {
      for (; !isOver && Date.now() < end; await sleep(pauseMs)) await round();
    } finally {
      isOver = true;
    }
  }

  async function watchForRest() {
    if (!people.isDone()) return;
    const loose = await looseEnds(await betweenPeople(() => gatherEvidence(week)));
    quietRounds = loose.length === 0 ? quietRounds + 1 : 0;
    if (quietRounds === 2) isOver = true;
  }

  await servers.startPawl();
  const parts = await Promise.allSettled([
    repeat(1000, () => betweenPeople(people.round)),
    repeat(500, ci.round),
    repeat(100, servers.watchCalls),
    repeat(5000, watchForRest),
  ]);
  await servers.stopPawl();
  for (const part of parts) if (part.status === 'rejected') throw part.reason;
}
