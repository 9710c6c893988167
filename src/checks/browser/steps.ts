// Loads and runs the user's own Playwright code.
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { errorMessage } from '../../core/errors.ts';
import { type RecordedError, recordError } from '../machine/record.ts';

export interface Tools {
  screenshot(name: string): Promise<void>;
}

export type Steps = (page: Page, tools: Tools) => unknown;

/** The steps, or what is wrong with their file. */
export async function loadSteps(file: string): Promise<Steps | string> {
  if (!fs.existsSync(file)) return `The steps file ${file} is not in the worktree.`;
  try {
    const { default: steps } = await import(pathToFileURL(file).href);
    return typeof steps === 'function' ? steps : `${file} must have a default export such as: async (page) => { … }`;
  } catch (error) {
    return `${file} could not load: ${errorMessage(error)}`;
  }
}

/**
 * Runs the steps and then `settle`, and returns the first thing that was thrown. That may be from a listener, or from
 * a call that the steps did not await.
 */
export function runSteps(steps: () => unknown, settle: () => Promise<void>): Promise<RecordedError | undefined> {
  return new Promise((resolve) => {
    const fail = (thrown: unknown): void => resolve(recordError(thrown, false));
    process.on('uncaughtException', fail).on('unhandledRejection', fail);
    Promise.resolve()
      .then(steps)
      .then(settle)
      .then(() => resolve(undefined), fail);
  });
}
