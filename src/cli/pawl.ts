#!/usr/bin/env node
import { CommanderError } from 'commander';
import { program } from './program.ts';

// A closed pipe or terminal is no reason to lose a run, or to print a stack trace.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

program()
  .parseAsync()
  .catch(async (error: unknown) => {
    const ofUsage = error instanceof CommanderError;
    if (ofUsage && error.exitCode === 0) process.exitCode = 0;
    else (await import('./commands/error.ts')).reportFailure(error, ofUsage, process.argv.includes('--json'));
  });
