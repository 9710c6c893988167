// Loads and runs the user's own Playwright code.
import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { errorMessage } from '../../core/shared/errors.ts';
import { type RecordedError, recordError } from '../reporters/record.ts';

const UNAWAITED = 'When the steps ended, a Playwright call was still running; add await.';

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

export interface StepsRun {
  /** The first thing that was thrown. That may be from a listener, or from a call that the steps did not await. */
  failure?: RecordedError;
  /** The same for the time since, up to the end of `close`, which rejects every call that is still running. */
  failureBy(close: () => Promise<void>): Promise<RecordedError | undefined>;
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
    async failureBy(close: () => Promise<void>): Promise<RecordedError | undefined> {
      await close();
      // Node tells of an unhandled rejection only once the promises of that moment have run.
      await setImmediate();
      return first && { ...first, message: `${UNAWAITED}\n${first.message}` };
    },
  };
}
