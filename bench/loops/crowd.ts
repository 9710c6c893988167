import type { RunResult } from '../../src/core/views/result.ts';
import { Store } from '../../src/store/store.ts';
import { atLeast, atMost, type Figure, milliseconds } from '../figure.ts';
import { PAWL, succeed, withProject } from '../project.ts';
import { loopFile } from './serving.ts';

const PROCESSES = 5;
const RUNS_EACH = 10;
const REPORTS = 100;
const RUNS = PROCESSES * RUNS_EACH;

/** The agents wait until all have started. Each then reports one token a hundred times, and fixes the check. */
const AGENT = `mkdir -p ~/in; touch ~/in/$PAWL_RUN
for _ in $(seq 1200); do set -- ~/in/*; [ $# = ${RUNS} ] && touch ~/together && break; sleep 0.25; done
for _ in $(seq ${REPORTS}); do echo '{"type":"usage","inputTokens":1}'; sleep 0.05; done
touch fixed`;

export function crowd(): Promise<Figure[]> {
  const names = Array.from({ length: PROCESSES }, (_, at) => `loop-${at}`);
  const keys = (name: string): string =>
    loopFile({
      source: { command: `for n in $(seq ${RUNS_EACH}); do echo '{"id":"${name}-'$n'","title":"t"}'; done` },
      level: 'assist',
      concurrency: RUNS_EACH,
      checks: 'test -f fixed',
      agent: 'cmd:bash agent.sh',
    });
  const files = Object.fromEntries(names.map((name) => [`.pawl/loops/${name}.md`, keys(name)]));
  return withProject({ ...files, 'agent.sh': AGENT, '.pawl/config.yaml': `maxRuns: ${RUNS}` }, async (project) => {
    const fires = await Promise.all(names.map((name) => succeed(project, ['node', PAWL, 'fire', name, '--json'])));
    await succeed(project, ['test', '-f', `${project.env.HOME}/together`]);
    const runs = fires.flatMap(({ stdout }): RunResult[] => JSON.parse(stdout).runs);
    const store = await Store.open(project.env.PAWL_HOME as string);
    const entries = (await Promise.all(runs.map(({ id }) => store.entries(id)))).flat();
    await store.close();
    const inJournal = entries.reduce((sum, entry) => sum + (entry.type === 'spent' ? (entry.spend.tokens ?? 0) : 0), 0);
    const loops: { today: { tokens: number } }[] = JSON.parse(
      (await succeed(project, ['node', PAWL, 'loops', '--json'])).stdout,
    );
    const inLedger = loops.reduce((sum, { today }) => sum + today.tokens, 0);
    const count = (type: string): number => entries.filter((entry) => entry.type === type).length;
    const lost =
      Math.abs(RUNS * REPORTS - inJournal) +
      Math.abs(RUNS - count('ended')) +
      Math.abs(count('step-started') - count('step-ended') - RUNS);
    return [
      atLeast('Runs at once that were met', runs.filter(({ outcome }) => outcome === 'met').length, RUNS, '', 0),
      atMost(`Events lost, of ${entries.length}`, lost, 0, '', 0),
      atMost('Tokens by which the daily budgets are off', Math.abs(RUNS * REPORTS - inLedger), 0, '', 0),
      milliseconds('From the first start to the last ending', Math.max(...fires.map(({ ms }) => ms))),
    ];
  });
}
