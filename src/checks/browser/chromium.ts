import { createRequire } from 'node:module';
import path from 'node:path';
import type { Browser, BrowserType } from 'playwright-core';
import { errorMessage } from '../../core/shared/errors.ts';
import type { Job } from './job.ts';

export const QUIET: string[] = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  // Some components ask for updates even so.
  '--component-updater=url-source=about:blank',
];
/** What Chromium says where the system, a container or pawl's own sandbox forbids what its sandbox needs. */
const NO_SANDBOX = /sandboxing failed|No usable sandbox|(SUID|setuid) sandbox|sandbox initialization|new namespace/i;

/** Chromium keeps its own sandbox wherever that can work, which is never as root. */
export async function launchChromium(job: Job): Promise<Browser> {
  const { chromium } = createRequire(import.meta.url)(job.playwright) as { chromium: BrowserType };
  const launch = (chromiumSandbox: boolean): Promise<Browser> =>
    chromium.launch({
      executablePath: job.chromium,
      chromiumSandbox,
      args: QUIET,
      handleSIGTERM: false,
      // Its crash handler needs a folder to write in, and the user's may be read-only.
      env: { ...process.env, XDG_CONFIG_HOME: path.join(job.folder, 'config') },
    });
  if (process.getuid?.() === 0) return launch(false);
  return launch(true).catch((error) => {
    if (!NO_SANDBOX.test(errorMessage(error))) throw error;
    console.log('[Chromium’s own sandbox does not work here, so it runs without]');
    return launch(false);
  });
}
