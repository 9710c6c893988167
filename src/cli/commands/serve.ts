import v8 from 'node:v8';
import { InputError } from '../../core/shared/errors.ts';
import { count, oneLine } from '../../core/shared/text.ts';
import { requireConfinement } from '../../loops/dispatch/confinement.ts';
import { type Project, withProject } from '../../loops/project.ts';
import { triggersOf } from '../../loops/status.ts';
import { type Entrance, serve as serveProject } from '../../server/serve.ts';
import type { Options } from '../flags.ts';
import { logObserver } from '../observe.ts';
import { styleFor } from '../output.ts';
import { consentOnTerminal } from '../prompts/consent.ts';
import { plainAll, table } from '../view/layout.ts';

const LOOPS_SHOWN = 20;

export async function serve(options: Options): Promise<void> {
  const port = options.port === undefined ? undefined : Number(options.port);
  if (port !== undefined && !(/^\d{1,5}$/.test(String(options.port)) && port < 65_536))
    throw new InputError(`--port: expected a number from 0 to 65535, found "${oneLine(String(options.port), 80)}".`);
  const settings = {
    host: String(options.host),
    port,
    publicUrl: publicUrlOf(options),
    revoke: Boolean(options.revoke),
  };
  // A process that runs for months and mostly waits is better small than quick.
  v8.setFlagsFromString('--semi-space-growth-factor=1');
  await withProject(process.cwd(), process.env, logObserver(), async (project) => {
    await requireConfinement(project, consentOnTerminal(options));
    await serveProject(project, settings, (at) => {
      process.stdout.write(options.json ? `${JSON.stringify(at)}\n` : `${greeting(project, at).join('\n')}\n`);
    });
  });
}

function publicUrlOf({ publicUrl }: Options): URL | undefined {
  if (publicUrl === undefined) return undefined;
  const text = String(publicUrl);
  if (/^https?:\/\/[^?#]+$/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new InputError(
    `--public-url: expected an address such as https://pawl.example.com, found "${oneLine(text, 80)}".`,
  );
}

function greeting({ catalog, place }: Project, { url, link, viewerLink }: Entrance): string[] {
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
        .map((loop) => plainAll([`  ${loop.name}`, loop.level, triggersOf(loop).join(', ') || 'by hand'])),
    ),
    ...(loops.length > LOOPS_SHOWN ? ['  For the rest: pawl loops'] : []),
    '',
  ];
}
