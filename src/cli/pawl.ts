#!/usr/bin/env node
import { CommanderError } from 'commander';
import { program } from './program.ts';

// A closed pipe or terminal is no reason to lose a run, or to print a stack trace.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await program().parseAsync();
} catch (error) {
  if (error instanceof CommanderError && error.exitCode === 0) process.exitCode = 0;
  else (await import('./failure.ts')).reportFailure(error, process.argv.includes('--json'));
}
