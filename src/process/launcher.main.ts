// The other side of launcher.ts.
import { errorCode, errorMessage } from '../core/shared/errors.ts';
import type { Answer, Order } from './launcher.ts';
import { spawnProgram } from './program.ts';

const tell = (answer: Answer): void => void process.send?.(answer, () => {});

// A supervisor may signal all of a service's processes at once, and a worker that drains still needs git.
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => {});
process.on('disconnect', () => process.exit());
process.on('message', ({ id, call }: Order) =>
  spawnProgram(call, (pid) => tell({ id, pid })).then(
    (output) => tell({ id, output }),
    (error) => tell({ id, message: errorMessage(error), code: errorCode(error) }),
  ),
);
