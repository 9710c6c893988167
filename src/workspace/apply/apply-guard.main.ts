// The guard process, which outlives the pawl that started it. If its stdin closes while the work folder still exists,
// it finishes or undoes that apply.
import { errorMessage } from '../../core/shared/errors.ts';
import { stripControlCharacters } from '../../core/shared/text.ts';
import { recoverWorkFolder } from './work-folder.ts';

const [checkout = '', folder = ''] = process.argv.slice(2);

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
// pawl may have died, and then nothing reads these streams.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

process.stdin.resume().on('close', () => {
  try {
    recoverWorkFolder({ checkout, folder });
  } catch (error) {
    process.stderr.write(`pawl: ${stripControlCharacters(errorMessage(error))}\n`);
  }
});
process.stdout.write('ready\n');
