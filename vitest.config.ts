import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const TAGS = [
  { name: 'smoke', description: 'The main path through each agent CLI, the browser, MCP and the sandbox.' },
];

/** The tests that lean most on the store. `npm run test:real` runs them again, with PostgreSQL in SQLite's place. */
const OF_THE_STORE =
  'test/{store/*,loops/together,loops/levels,runs/crash,server/api,runs/subruns/steer,learning/insights}.test.ts';

const project = (name: string, include: string, exclude: string[], testTimeout: number, globalSetup?: string) => ({
  test: { name, tags: TAGS, include: [include], exclude: [...exclude, '**/fixtures/**'], testTimeout, globalSetup },
});

export default defineConfig({
  test: {
    // The tests often wait, for a timer or a process.
    maxWorkers: Math.ceil(1.5 * availableParallelism()),
    projects: [
      project('unit', 'test/unit/**/*.test.ts', [], 30_000),
      project('main', 'test/**/*.test.ts', ['test/real/**', 'test/unit/**'], 90_000),
      project('real', 'test/real/*.test.ts', ['test/real/agents*'], 600_000),
      project('postgres', OF_THE_STORE, [], 90_000, 'test/support/postgres.ts'),
      project('agents', 'test/real/agents*.test.ts', [], 240_000),
    ],
  },
});
