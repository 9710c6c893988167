/** A check that opens a page in Chromium. */
export interface BrowserCheck {
  /** The command that serves the app on `$PORT`. Absent for a page that is already served. */
  start?: string;
  /** A path of the started app, or a whole address. */
  url: string;
  /** The path of the user's module with Playwright steps, relative to the folder where the checks run. */
  steps?: string;
  readyMs: number;
  stepMs: number;
  viewport: { width: number; height: number };
  /** An error that contains one of these texts does not count. */
  ignore: string[];
}

export const PORT_VARIABLE = /\$PORT\b|\$\{PORT\}/g;

export function resolvePageUrl(url: string, port: string): string {
  return url.startsWith('/') ? `http://localhost:${port}${url}` : url.replace(PORT_VARIABLE, port);
}

/** Says what the check does, because an agent cannot run a browser check as a command. */
export function describeBrowserCheck({ start, url, steps }: BrowserCheck): string {
  const parts = [
    start && `starts \`${start}\`, which must serve on $PORT`,
    `opens ${url} in Chromium`,
    steps && `runs the Playwright steps in \`${steps}\``,
    'and fails on any console error, uncaught error or failed request',
  ];
  return `pawl ${parts.filter(Boolean).join(', ')}`;
}
