// `npm run bench` runs every benchmark, and `npm run bench -- NAME…` those named. docs/internals/benchmarks.md has the methods.

import { execFileSync } from 'node:child_process';
import os from 'node:os';
import { board } from './board.ts';
import { type Figure, formatTable, misses } from './figure.ts';
import { fleetFailover } from './fleet/failover.ts';
import { fleetLoad } from './fleet/load.ts';
import { fleetScale } from './fleet/scale.ts';
import { fleetTurn } from './fleet/turn.ts';
import { help } from './help.ts';
import { history } from './history/index.ts';
import { idleHook } from './idle-hook.ts';
import { insights } from './insights.ts';
import { landing } from './landing/index.ts';
import { largeRepository } from './large-repository.ts';
import { longPlan } from './long-plan.ts';
import { longRun } from './long-run.ts';
import { crowd } from './loops/crowd.ts';
import { idleLoops } from './loops/idle.ts';
import { manyRuns } from './loops/many-runs.ts';
import { webhook } from './loops/webhook.ts';
import { memory } from './memory.ts';
import { noise } from './noise.ts';
import { simulation } from './simulation.ts';
import { turn } from './turn.ts';

const BENCHMARKS = new Map<string, () => Promise<Figure[]>>([
  ['turn', turn],
  ['long-run', longRun],
  ['long-plan', longPlan],
  ['large-repository', largeRepository],
  ['help', help],
  ['idle-hook', idleHook],
  ['memory', memory],
  ['simulation', simulation],
  ['noise', noise],
  ['landing', landing],
  ['idle-loops', idleLoops],
  ['crowd', crowd],
  ['webhook', webhook],
  ['many-runs', manyRuns],
  ['board', board],
  ['insights', insights],
  ['fleet-scale', fleetScale],
  ['fleet-turn', fleetTurn],
  ['fleet-failover', fleetFailover],
  ['fleet-load', fleetLoad],
]);

const [first, ...options] = process.argv.slice(2);
// This one replays a repository that the user names, so it runs only when asked for.
if (first === 'history') BENCHMARKS.set('history', () => history(options));
const asked = first === 'history' ? [first] : process.argv.slice(2);
const unknown = asked.find((name) => !BENCHMARKS.has(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${[...BENCHMARKS.keys()].join(', ')}.`);
  process.exit(2);
}

console.log(machine());
const missed: string[] = [];
for (const [name, measure] of BENCHMARKS) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  console.log(`\n## ${name}\n`);
  const figures = await measure();
  console.log(formatTable(figures));
  missed.push(...figures.filter(misses).map((figure) => `Missed in ${name}: ${figure.name}`));
}
console.log(`\n${missed.join('\n') || 'Every target holds.'}`);
process.exitCode = missed.length > 0 ? 1 : 0;

function machine(): string {
  return [
    `${os.availableParallelism()} cores of ${os.cpus()[0]?.model.trim()}`,
    `${Math.round(os.totalmem() / 2 ** 30)} GiB`,
    `${os.type()} ${os.arch()}`,
    `Node ${process.versions.node}`,
    execFileSync('git', ['--version'], { encoding: 'utf8' }).trim().replace(' version', ''),
    `load ${os.loadavg()[0]?.toFixed(1)} at the start`,
  ].join(', ');
}
