import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const TAGS = [
  { name: 'smoke', description: 'The main path through each agent CLI, the browser, MCP and the sandbox.' },
];

const project = (name: string, include: string, exclude: string[], testTimeout: number) => ({
  test: { name, tags: TAGS, include: [include], exclude: [...exclude, '**/fixtures/**'], testTimeout },
});

export default defineConfig({
  test: {
    // The tests often wait, for a timer or a process.
    maxWorkers: Math.ceil(1.5 * availableParallelism()),
    projects: [
      project('main', 'test/**/*.test.ts', ['test/real/**'], 90_000),
      project('real', 'test/real/*.test.ts', ['test/real/agents*'], 600_000),
      project('agents', 'test/real/agents*.test.ts', [], 240_000),
    ],
  },
});
