import v8 from 'node:v8';
import { InputError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';
import { requireConfinement } from '../../loops/dispatch/confinement.ts';
import { type Project, withProject } from '../../loops/project.ts';
import { describeTriggers } from '../../loops/status.ts';
import { type ServerLinks, serve as serveProject } from '../../server/serve.ts';
import type { CommandOptions } from '../flags.ts';
import { logObserver } from '../observe.ts';
import { styleFor } from '../output.ts';
import { consentOnTerminal } from '../prompts/consent.ts';
import { plainAll, table } from '../view/layout.ts';

const LOOPS_SHOWN = 20;

export async function serve(options: CommandOptions): Promise<void> {
  const settings = {
    host: String(options.host),
    port: parsePort(options),
    publicUrl: parsePublicUrl(options),
    revoke: Boolean(options.revoke),
  };
  // The server runs for months and mostly waits, so low memory matters more than speed. This keeps V8's young
  // generation small.
  v8.setFlagsFromString('--semi-space-growth-factor=1');
  await withProject(process.cwd(), process.env, logObserver(), async (project) => {
    await requireConfinement(project, consentOnTerminal(options));
    await serveProject(project, settings, (links) => {
      process.stdout.write(
        options.json ? `${JSON.stringify(links)}\n` : `${startupLines(project, links).join('\n')}\n`,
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

function parsePublicUrl({ publicUrl }: CommandOptions): URL | undefined {
  if (publicUrl === undefined) return undefined;
  const text = String(publicUrl);
  if (/^https?:\/\/[^?#]+$/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new InputError(
    `--public-url: expected an address such as https://pawl.example.com, found "${oneLine(text, 80)}".`,
  );
}

function startupLines({ catalog, place }: Project, { url, link, viewerLink }: ServerLinks): string[] {
  const style = styleFor(process.stdout);
  const loops = catalog.definitions.map(({ loop }) => loop);
  return [
    `pawl serves ${count(loops.length, 'loop')} of ${oneLine(place.checkout, 200)} at ${url}`,
    '',
    `  The board   ${style.cyan(link)}`,
    style.dim(`  Read-only   ${viewerLink}`),
    '',
    style.dim('Whoever has the first link can run commands as you. Ctrl-C stops, and loops go on at the next start.'),
    '',
    ...(loops.length === 0 ? ['To make a loop: pawl init. It is picked up at once.'] : []),
    ...table(
      loops
        .slice(0, LOOPS_SHOWN)
        .map((loop) => plainAll([`  ${loop.name}`, loop.level, describeTriggers(loop).join(', ') || 'by hand'])),
    ),
    ...(loops.length > LOOPS_SHOWN ? ['  For the rest: pawl loops'] : []),
    '',
  ];
}
