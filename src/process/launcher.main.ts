// The other side of launcher.ts.
import { errorCode, errorMessage } from '../core/errors.ts';
import { signalProcess } from './end.ts';
import type { Answer, Order } from './launcher.ts';
import { spawnProgram } from './program.ts';

/** Process ids, by order. */
const running = new Map<number, number>();
const tell = (answer: Answer): void => void process.send?.(answer, () => {});

// A supervisor may signal all of a service's processes at once, and a worker that drains still needs git.
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => {});
process.on('disconnect', () => {
  for (const pid of running.values()) signalProcess(-pid, 'SIGTERM');
  process.exit();
});
process.on('message', ({ id, call }: Order) =>
  spawnProgram(call, (pid) => {
    running.set(id, pid);
    tell({ id, pid });
  })
    .finally(() => running.delete(id))
    .then(
      (output) => tell({ id, output }),
      (error) => tell({ id, message: errorMessage(error), code: errorCode(error) }),
    ),
);
