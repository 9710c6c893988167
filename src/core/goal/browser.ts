/** A check that opens a page in Chromium. */
export interface BrowserCheck {
  /** The command that serves the app on `$PORT`. Absent for a page that a service serves, or that is already served. */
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

const PORT_VARIABLE = /\$((?:\w+_)?PORT)\b|\$\{((?:\w+_)?PORT)\}/g;

function wholeUrl(url: string): string {
  return url.startsWith('/') ? `http://localhost:$PORT${url}` : url;
}

/** The variables of the ports that a page's address needs: `PORT`, or that of a service. */
export function portsOfPage(url: string): string[] {
  return [...wholeUrl(url).matchAll(PORT_VARIABLE)].map(([, bare, braced = '']) => bare ?? braced);
}

export function resolvePageUrl(url: string, portOf: (variable: string) => string): string {
  return wholeUrl(url).replace(PORT_VARIABLE, (_, bare, braced) => portOf(bare ?? braced));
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
