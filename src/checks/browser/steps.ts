// Loads and runs the user's own Playwright code.
import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { errorMessage } from '../../core/shared/errors.ts';
import { type RecordedError, recordError } from '../runner-hooks/record.ts';

const UNAWAITED = 'When the steps ended, a Playwright call was still running; add await.';

export interface StepTools {
  screenshot(name: string): Promise<void>;
}

export type Steps = (page: Page, tools: StepTools) => unknown;

/** Loads the steps from their file, or says what is wrong with the file. */
export async function loadSteps(file: string): Promise<{ steps: Steps } | { error: string }> {
  if (!fs.existsSync(file)) return { error: `The steps file ${file} is not in the worktree.` };
  try {
    const { default: steps } = await import(pathToFileURL(file).href);
    if (typeof steps === 'function') return { steps };
    return { error: `${file} must have a default export such as: async (page) => { … }` };
  } catch (error) {
    return { error: `${file} could not load: ${errorMessage(error)}` };
  }
}

export interface StepsRun {
  /** The first error that was thrown. It may come from a listener, or from a call that the steps did not await. */
  failure?: RecordedError;
  /** Calls `close`, and returns the first error thrown since the steps ended. Closing rejects every running call. */
  failureAfterClosing(close: () => Promise<void>): Promise<RecordedError | undefined>;
}

/** Runs the steps and then `settle`, until the first failure. */
export async function runSteps(steps: () => unknown, settle: () => Promise<void>): Promise<StepsRun> {
  let first: RecordedError | undefined;
  await new Promise<void>((resolve) => {
    const fail = (thrown: unknown): void => {
      first ??= recordError(thrown, false);
      resolve();
    };
    process.on('uncaughtException', fail).on('unhandledRejection', fail);
    Promise.resolve().then(steps).then(settle).then(resolve, fail);
  });
  return {
    failure: first,
    async failureAfterClosing(close: () => Promise<void>): Promise<RecordedError | undefined> {
      await close();
      // Node reports an unhandled rejection only after the pending promise callbacks have run.
      await setImmediate();
      return first && { ...first, message: `${UNAWAITED}\n${first.message}` };
    },
  };
}
