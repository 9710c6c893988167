import { defineConfig } from 'vitest/config';

const project = (name: string, include: string, exclude: string[], testTimeout: number) => ({
  test: { name, include: [include], exclude: [...exclude, '**/fixtures/**'], testTimeout },
});

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      project('main', 'test/**/*.test.ts', ['test/real/**'], 90_000),
      project('real', 'test/real/*.test.ts', ['test/real/agents*'], 240_000),
      project('agents', 'test/real/agents*.test.ts', [], 240_000),
    ],
  },
});
