import fs from 'node:fs';
import { InputError } from '../../core/shared/errors.ts';
import { formatList, oneLine } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';
import { requireConfinement } from '../../loops/dispatch/confinement.ts';
import type { ServedProjects } from '../../loops/project.ts';
import { withProjects } from '../../loops/project.ts';
import { describeTriggers } from '../../loops/status.ts';
import { preferLowMemory } from '../../process/low-memory.ts';
import { type ServerLinks, serve as serveProjects } from '../../server/serve.ts';
import type { CommandOptions } from '../flags.ts';
import { logObserver } from '../observe.ts';
import { styleFor } from '../output.ts';
import { consentOnTerminal } from '../prompts/consent.ts';
import { plainAll, table } from '../view/layout.ts';

const LOOPS_SHOWN = 20;

export async function serve(folders: string[], options: CommandOptions): Promise<void> {
  const settings = {
    host: String(options.host),
    port: parsePort(options),
    publicUrl: parsePublicUrl(options),
    revoke: Boolean(options.revoke),
    names: parseNames(options),
  };
  // The server runs for months and mostly waits.
  preferLowMemory();
  const missing = folders.find((folder) => !fs.existsSync(folder));
  if (missing !== undefined) throw new InputError(`There is no folder "${oneLine(missing, 200)}".`);
  await withProjects(folders.length > 0 ? folders : [process.cwd()], process.env, logObserver(), async (projects) => {
    for (const project of projects) await requireConfinement(project, consentOnTerminal(options));
    await serveProjects(projects, settings, (links) => {
      process.stdout.write(
        options.json ? `${JSON.stringify(links)}\n` : `${startupLines(projects, links).join('\n')}\n`,
      );
    });
  });
}

function parsePort({ port }: CommandOptions): number | undefined {
  if (port === undefined) return undefined;
  const text = String(port);
  if (/^\d{1,5}$/.test(text) && Number(text) < 65_536) return Number(text);
  throw new InputError(`--port: expected a number from 0 to 65535, found "${oneLine(text, 80)}".`);
}

function parseNames({ token = [] }: CommandOptions): string[] {
  const names = [...new Set(token as string[])];
  const bad = names.find((name) => !/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._@'’-]{0,59}$/u.test(name));
  if (bad === undefined) return names;
  throw new InputError(
    `--token: expected a name of at most 60 letters, digits and spaces, found "${oneLine(bad, 80)}".`,
  );
}

function parsePublicUrl({ publicUrl }: CommandOptions): URL | undefined {
  if (publicUrl === undefined) return undefined;
  const text = String(publicUrl);
  if (/^https?:\/\/[^?#]+$/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new InputError(
    `--public-url: expected an address such as https://pawl.example.com, found "${oneLine(text, 80)}".`,
  );
}

function startupLines(projects: ServedProjects, { url, link, viewerLink, named }: ServerLinks): string[] {
  const style = styleFor(process.stdout);
  const loops = projects.flatMap(({ catalog, label }) => catalog.definitions.map(({ loop }) => ({ loop, label })));
  return [
    `pawl serves ${count(loops.length, 'loop')} of ${formatList(projects.map(({ place }) => oneLine(place.checkout, 200)))} at ${url}`,
    '',
    `  The board   ${style.cyan(link)}`,
    ...named.map(({ name, link: theirs }) => `  ${name.padEnd(11)} ${style.cyan(theirs)}`),
    style.dim(`  Read-only   ${viewerLink}`),
    '',
    style.dim(
      'Every link but the read-only one can run commands as you. Ctrl-C stops, and loops go on at the next start.',
    ),
    '',
    ...(loops.length === 0 ? ['To make a loop: pawl init. It is picked up at once.'] : []),
    ...table(
      loops
        .slice(0, LOOPS_SHOWN)
        .map(({ loop, label }) =>
          plainAll([
            `  ${label ? `${label}/` : ''}${loop.name}`,
            loop.level,
            describeTriggers(loop, label).join(', ') || 'by hand',
          ]),
        ),
    ),
    ...(loops.length > LOOPS_SHOWN ? ['  For the rest: pawl loops'] : []),
    '',
  ];
}
