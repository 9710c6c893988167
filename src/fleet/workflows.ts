// The workflows. They hold no rule of a run: `decide` is asked in the activities, where the journal is, and this only
// keeps a run seated and stepping. Histories are replayed through this code, so test/fleet/replay guards every change.
import {
  ActivityCancellationType,
  CancellationScope,
  condition,
  continueAsNew,
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  proxyActivities,
  setHandler,
  sleep,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import {
  type FireInput,
  type LoopActivities,
  type RunInput,
  SEAT_QUEUE,
  type Seat,
  type SeatActivities,
  type StepActivities,
  workflowIdOf,
} from '../temporal/contract.ts';

/** A run's own budget ends it long before. */
const FOREVER = '3650 days';
const STEPS_A_HISTORY = 100;

/** False if there is one with this id already. */
async function launch(type: string, workflowId: string, input: unknown): Promise<boolean> {
  try {
    await startChild(type, { workflowId, args: [input], parentClosePolicy: 'ABANDON' });
    return true;
  } catch (error) {
    if (error instanceof Error && error.name === 'WorkflowExecutionAlreadyStartedError') return false;
    throw error;
  }
}

/** Temporal never tries a step again by itself. Whoever has the run reads from the journal what became of it. */
function onWorker({ queue, step }: Seat, failoverMs: number): StepActivities {
  return proxyActivities<StepActivities>({
    ...{ taskQueue: queue, summary: step, retry: { maximumAttempts: 1 } },
    ...{ scheduleToStartTimeout: failoverMs, heartbeatTimeout: failoverMs, startToCloseTimeout: FOREVER },
    cancellationType: ActivityCancellationType.ABANDON,
  });
}

/** From being queued to an ending. A run that waits for a person has no workflow, and their answer starts another. */
export async function run(input: RunInput): Promise<void> {
  const { run: id, failoverMs, carried, stepsAHistory = STEPS_A_HISTORY } = input;
  let { seat, again = false } = carried ?? {};
  let [over, seeking] = [false, carried !== undefined];
  const hear = (): void =>
    void (
      seat &&
      onWorker(seat, failoverMs)
        .hear(id)
        .catch(() => {})
    );
  for (const word of ['stop', 'note']) setHandler(defineSignal(word), hear);
  for (const word of ['approve', 'resume'])
    setHandler(defineSignal(word), () => {
      again = true;
    });
  setHandler(defineSignal<[Seat]>('seated'), (given) => {
    seat = given;
  });
  setHandler(defineSignal('over'), () => {
    [over, seat] = [true, undefined];
  });

  for (let steps = 0; ; steps++) {
    // An answer that came while the run was ending needs a seat of its own.
    if (over && !again) return;
    if (over || !seeking) {
      const follows = over;
      [over, again, seeking] = [false, false, true];
      while (!(await launch('seat', `pawl-seat-${id}`, { run: id, failoverMs })) && follows) await sleep(200);
    }
    if (!over && (steps >= stepsAHistory || workflowInfo().continueAsNewSuggested))
      await continueAsNew<typeof run>({ ...input, carried: { seat, again } });
    if (!seat && !over) seeking = await condition(() => seat !== undefined || over, '5 minutes');
    const mine = seat;
    if (!mine) continue;
    const scope = new CancellationScope();
    let next: { seat?: Seat } | undefined;
    scope
      .run(() => onWorker(mine, failoverMs).step(id))
      .then(
        (given) => {
          next = { seat: given ?? undefined };
        },
        (error) => {
          if (!isCancellation(error)) next = {};
        },
      );
    await condition(() => next !== undefined || seat?.queue !== mine.queue);
    if (seat?.queue === mine.queue) seat = next?.seat;
    else if (!next) scope.cancel();
  }
}

/** A run's place on a worker. It is a workflow of its own so that it lasts while the run's continues as new. */
export async function seat({ run: id, failoverMs }: RunInput): Promise<void> {
  const { hold } = proxyActivities<SeatActivities>({
    ...{ taskQueue: SEAT_QUEUE, heartbeatTimeout: failoverMs, startToCloseTimeout: FOREVER },
    retry: { initialInterval: 200, maximumInterval: 2000 },
  });
  await hold(id);
  await getExternalWorkflowHandle(workflowIdOf(id))
    .signal('over')
    .catch(() => {});
}

function loopActivities({ failoverMs }: FireInput): LoopActivities {
  return proxyActivities<LoopActivities>({
    heartbeatTimeout: failoverMs,
    startToCloseTimeout: FOREVER,
    retry: { maximumAttempts: 3 },
  });
}

/** A loop's Schedule starts it for a slot, and `tend` for the triggers that the loop has in the store. */
export async function fire(input: FireInput): Promise<void> {
  const [slot] = workflowInfo().searchAttributes.TemporalScheduledStartTime ?? [];
  await loopActivities(input).fire(input, slot instanceof Date ? slot.getTime() : 0);
}

export async function tend(input: FireInput): Promise<void> {
  for (const loop of await loopActivities(input).tend(input))
    await launch('fire', `pawl-fire-${input.remote}-${loop}`, { ...input, loop });
}
