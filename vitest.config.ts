import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const TAGS = [
  { name: 'smoke', description: 'The main path through each agent CLI, the browser, MCP and the sandbox.' },
  { name: 'long', description: 'Sweeps, and slow side paths. `npm test` leaves them to `npm run test:long`.' },
];

/** The tests that lean most on the store. `npm run test:real` runs them again, with PostgreSQL in SQLite's place. */
const OF_THE_STORE =
  'test/{store/*,loops/together,loops/recovery,loops/levels,runs/crash,server/api,runs/subruns/steer,learning/insights}.test.ts';

/** The slowest files. They start first, so that none of them is left to run alone at the end. */
const SLOWEST = ['crash', 'plan', 'concerns', 'land', 'fanout', 'patterns', 'babysitter', 'clock', 'proof', 'together'];

class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const sorted = await super.sort(files);
    const isSlow = ({ moduleId }: TestSpecification): boolean =>
      SLOWEST.some((name) => moduleId.endsWith(`/${name}.test.ts`));
    return [...sorted.filter(isSlow), ...sorted.filter((file) => !isSlow(file))];
  }
}

const project = (name: string, include: string, exclude: string[], settings: object) => ({
  test: { name, tags: TAGS, include: [include], exclude: [...exclude, '**/fixtures/**'], ...settings },
});

const OF_NPM_TEST = {
  // With fewer workers, a quarter of the processor is idle. Vitest needs one number for both projects.
  maxWorkers: 2 * availableParallelism(),
  // A worker keeps the modules that it has loaded for its next file. So use `vi.spyOn`, and not `vi.mock`.
  isolate: false,
  restoreMocks: true,
};

export default defineConfig({
  test: {
    // The tests often wait, for a timer or a process.
    maxWorkers: Math.ceil(1.5 * availableParallelism()),
    sequence: { sequencer: SlowestFirst },
    projects: [
      project('unit', 'test/unit/**/*.test.ts', [], { testTimeout: 30_000, ...OF_NPM_TEST }),
      project('main', 'test/**/*.test.ts', ['test/real/**', 'test/unit/**'], { testTimeout: 90_000, ...OF_NPM_TEST }),
      project('real', 'test/real/*.test.ts', ['test/real/agents*'], { testTimeout: 600_000 }),
      project('postgres', OF_THE_STORE, [], { testTimeout: 90_000, globalSetup: 'test/support/postgres.ts' }),
      project('agents', 'test/real/agents*.test.ts', [], { testTimeout: 240_000 }),
    ],
  },
});
