import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      {
        test: {
          name: 'main',
          include: ['test/**/*.test.ts'],
          exclude: ['test/real/**', '**/fixtures/**'],
          testTimeout: 90_000,
        },
      },
      {
        test: { name: 'real', include: ['test/real/**/*.test.ts'], exclude: ['**/fixtures/**'], testTimeout: 240_000 },
      },
    ],
  },
});
