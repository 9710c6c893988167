import { InputError } from '../../core/errors.ts';
import { plain } from '../../core/text.ts';
import { withProject } from '../../loops/project.ts';
import { SERVICES, serviceFor } from '../../loops/service.ts';
import { writeNewFile } from '../../workspace/files.ts';
import type { Options } from '../flags.ts';
import { answer } from '../output.ts';

export async function init(options: Options): Promise<void> {
  const kind = SERVICES.find((name) => name === options.service);
  if (!kind) throw new InputError(`--service: expected ${SERVICES.join(' or ')}.`);
  const pawl = [process.execPath, process.argv[1] ?? ''];
  const { file, text, next } = await withProject(process.cwd(), process.env, {}, async (project) =>
    serviceFor(project, kind, pawl),
  );
  if (!options.print) writeNewFile(file, text, Boolean(options.force));
  answer(options, { file, text, next, written: !options.print }, () =>
    options.print ? [text.trimEnd()] : [`Wrote ${plain(file)}.`, '', ...next.map(plain)],
  );
}
