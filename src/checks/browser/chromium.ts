import { createRequire } from 'node:module';
import path from 'node:path';
import type { Browser, BrowserType } from 'playwright-core';
import { errorMessage } from '../../core/shared/errors.ts';
import type { BrowserJob } from './job.ts';

export const NO_BACKGROUND_FLAGS: string[] = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  // Some components ask for updates despite the flags above.
  '--component-updater=url-source=about:blank',
];
/** Chromium's errors when the system, a container or pawl's sandbox forbids what Chromium's own sandbox needs. */
const NO_SANDBOX = /sandboxing failed|No usable sandbox|(SUID|setuid) sandbox|sandbox initialization|new namespace/i;

/** Starts Chromium with its own sandbox where that works. The sandbox never works for the root user. */
export async function launchChromium(job: BrowserJob): Promise<Browser> {
  const { chromium } = createRequire(import.meta.url)(job.playwright) as { chromium: BrowserType };
  const launch = (chromiumSandbox: boolean): Promise<Browser> =>
    chromium.launch({
      executablePath: job.chromium,
      chromiumSandbox,
      args: NO_BACKGROUND_FLAGS,
      handleSIGTERM: false,
      // Chromium's crash handler needs a writable folder, and the user's configuration folder may be read-only.
      env: { ...process.env, XDG_CONFIG_HOME: path.join(job.folder, 'config') },
    });
  if (process.getuid?.() === 0) return launch(false);
  return launch(true).catch((error) => {
    if (!NO_SANDBOX.test(errorMessage(error))) throw error;
    console.log('[Chromium’s own sandbox does not work here, so it runs without]');
    return launch(false);
  });
}
