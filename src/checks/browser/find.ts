import path from 'node:path';
import { type Env, which } from '../../process/which.ts';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome', 'microsoft-edge'];
/** On macOS a browser is not on PATH. */
const APPLICATIONS = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
const INSTALL = process.platform === 'darwin' ? 'brew install --cask google-chrome' : 'sudo apt install chromium';

/** `env` must be pawl's own environment, so that a change in a worktree cannot put another program first on PATH. */
export function findBrowser(env: Env): { program: string } | { missing: string } {
  const named = env.PAWL_BROWSER;
  const program = (named ? [named] : [...PROGRAMS, ...APPLICATIONS])
    .map((name) => (name.includes('/') ? which(path.basename(name), { PATH: path.dirname(name) }) : which(name, env)))
    .find(Boolean);
  if (program) return { program };
  return {
    missing: named
      ? `PAWL_BROWSER is "${named}", which is neither the full path of a program nor one on PATH.`
      : `A browser check needs Chromium or Chrome, and neither is on PATH. Install one (${INSTALL}), or set PAWL_BROWSER to its full path.`,
  };
}
