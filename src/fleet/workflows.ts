// The workflows. They hold no rule of a run: `decide` is asked in the activities, where the journal is, and this only
// keeps a run seated and stepping. Histories are replayed through this code, so test/fleet/replay guards every change.
import {
  ActivityCancellationType,
  CancellationScope,
  condition,
  continueAsNew,
  defineSignal,
  getExternalWorkflowHandle,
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
  taskTimeoutOf,
  workflowIdOf,
} from '../runs/backends/fleet/temporal/contract.ts';

/** A run's own budget ends it long before. */
const FOREVER = '3650 days';
const STEPS_A_HISTORY = 100;

function ignore(): undefined {}

/** False if there is one with this id already. */
async function launch(type: string, workflowId: string, input: RunInput | FireInput): Promise<boolean> {
  try {
    await startChild(type, {
      workflowId,
      args: [input],
      parentClosePolicy: 'ABANDON',
      workflowTaskTimeout: taskTimeoutOf(input),
    });
    return true;
  } catch (error) {
    if (error instanceof Error && error.name === 'WorkflowExecutionAlreadyStartedError') return false;
    throw error;
  }
}

/** Temporal never tries a step again by itself. Whoever has the run reads from the journal what became of it. */
function onWorker({ queue, step }: Seat, failoverMs: number): StepActivities {
  return proxyActivities<StepActivities>({
    taskQueue: queue,
    summary: step,
    retry: { maximumAttempts: 1 },
    // The seat's heartbeat is the one that finds a dead worker, so this one spares the server.
    scheduleToStartTimeout: failoverMs,
    heartbeatTimeout: 2 * failoverMs,
    startToCloseTimeout: FOREVER,
    cancellationType: ActivityCancellationType.ABANDON,
  });
}

/** What a run's workflow has been told. */
interface Heard {
  seat?: Seat;
  /** The seat's workflow has ended. */
  over: boolean;
  /** A person has sent the run on. */
  again: boolean;
}

function listen({ run: id, failoverMs, carried }: RunInput): Heard {
  const heard: Heard = { over: false, again: false, ...carried };
  const passOn = (): void => {
    if (heard.seat) onWorker(heard.seat, failoverMs).hear(id).catch(ignore);
  };
  const note = (news: Partial<Heard>): void => void Object.assign(heard, news);
  for (const word of ['stop', 'note']) setHandler(defineSignal(word), passOn);
  for (const word of ['approve', 'resume']) setHandler(defineSignal(word), () => note({ again: true }));
  setHandler(defineSignal<[Seat]>('seated'), (seat) => note({ seat }));
  setHandler(defineSignal('over'), () => note({ over: true, seat: undefined }));
  return heard;
}

/** Returns when the step has ended, or failed, or the run has turned up on another worker. */
async function takeStep({ run: id, failoverMs }: RunInput, heard: Heard, mine: Seat): Promise<void> {
  const scope = new CancellationScope();
  const answer: { given: boolean; next?: Seat } = { given: false };
  void scope
    .run(() => onWorker(mine, failoverMs).step(id))
    .catch(ignore)
    .then((next) => Object.assign(answer, { given: true, next: next ?? undefined }));
  await condition(() => answer.given || heard.seat?.queue !== mine.queue);
  if (heard.seat?.queue === mine.queue) heard.seat = answer.next;
  else if (!answer.given) scope.cancel();
}

async function askForSeat({ run: id, failoverMs }: RunInput, heard: Heard): Promise<void> {
  // A seat that has said that it is over may take a moment to close.
  const follows = heard.over;
  Object.assign(heard, { over: false, again: false });
  while (!(await launch('seat', `pawl-seat-${id}`, { run: id, failoverMs })) && follows) await sleep(200);
}

/** From being queued to an ending. A run that waits for a person has no workflow, and their answer starts another. */
export async function run(input: RunInput): Promise<void> {
  const heard = listen(input);
  let asked = input.carried !== undefined;
  // An answer that came while the run was ending needs a seat of its own.
  for (let steps = 0; !heard.over || heard.again; steps++) {
    if (heard.over || !asked) await askForSeat(input, heard);
    const long = steps >= (input.stepsAHistory ?? STEPS_A_HISTORY) || workflowInfo().continueAsNewSuggested;
    if (long && !heard.over)
      await continueAsNew<typeof run>({ ...input, carried: { seat: heard.seat, again: heard.again } });
    asked = heard.seat !== undefined || (await condition(() => heard.seat !== undefined || heard.over, '5 minutes'));
    if (heard.seat) await takeStep(input, heard, heard.seat);
  }
}

/** A run's place on a worker. It is a workflow of its own so that it lasts while the run's continues as new. */
export async function seat({ run: id, failoverMs }: RunInput): Promise<void> {
  const { hold } = proxyActivities<SeatActivities>({
    // A frozen worker's open poll may swallow one try. The lease in the store keeps the next from coming too early.
    taskQueue: SEAT_QUEUE,
    heartbeatTimeout: failoverMs / 2,
    startToCloseTimeout: FOREVER,
    retry: { initialInterval: 200, maximumInterval: failoverMs / 5 },
  });
  await hold(id);
  await getExternalWorkflowHandle(workflowIdOf(id)).signal('over').catch(ignore);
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
