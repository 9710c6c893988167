#!/usr/bin/env node
import { CommanderError } from 'commander';
import { createProgram } from './program.ts';

// A closed pipe or terminal must not end a run, or print a stack trace.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

createProgram()
  .parseAsync()
  .catch(async (error: unknown) => {
    const isUsageError = error instanceof CommanderError;
    // Commander also throws after it has printed the help or the version.
    if (isUsageError && error.exitCode === 0) process.exitCode = 0;
    else (await import('./commands/error.ts')).reportFailure(error, isUsageError, process.argv.includes('--json'));
  });
