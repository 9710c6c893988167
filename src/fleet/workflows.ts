// Temporal's workflows. They only keep a run on a worker and ask for one step after another. The run's rules (`decide`)
// are applied in the activities, which can read the journal.
// Temporal replays stored histories through this code, so every change must pass test/fleet/replay.test.ts.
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
  runWorkflowId,
  SEAT_QUEUE,
  type Seat,
  type SeatActivities,
  type StepActivities,
  workflowTaskTimeoutMs,
} from '../runs/backends/fleet/temporal/contract.ts';

/** Temporal requires a timeout. A run's own budget ends the run long before this one. */
const FOREVER = '3650 days';
const STEPS_PER_HISTORY = 100;

function ignore(): undefined {}

/** Starts a workflow that outlives this one. False if a workflow with this id is already running. */
async function startDetached(type: string, workflowId: string, input: RunInput | FireInput): Promise<boolean> {
  try {
    await startChild(type, {
      workflowId,
      args: [input],
      parentClosePolicy: 'ABANDON',
      workflowTaskTimeout: workflowTaskTimeoutMs(input),
    });
    return true;
  } catch (error) {
    if (error instanceof Error && error.name === 'WorkflowExecutionAlreadyStartedError') return false;
    throw error;
  }
}

/**
 * The activities of the worker that has the run. Temporal never retries a step: the next driver reads from the journal
 * how far the step got.
 */
function workerActivities({ queue, step }: Seat, failoverMs: number): StepActivities {
  return proxyActivities<StepActivities>({
    taskQueue: queue,
    summary: step,
    retry: { maximumAttempts: 1 },
    // The heartbeat of `hold` detects a dead worker. This heartbeat can be slower, which saves load on the server.
    scheduleToStartTimeout: failoverMs,
    heartbeatTimeout: 2 * failoverMs,
    startToCloseTimeout: FOREVER,
    cancellationType: ActivityCancellationType.ABANDON,
  });
}

/** What a run's workflow knows from the signals that it has received. */
interface Signals {
  seat?: Seat;
  /** The `seat` workflow has ended. */
  over: boolean;
  /** A person has approved or resumed the run. */
  again: boolean;
}

function listenForSignals({ run: id, failoverMs, carried }: RunInput): Signals {
  const signals: Signals = { over: false, again: false, ...carried };
  const notifyWorker = (): void => {
    if (signals.seat) workerActivities(signals.seat, failoverMs).hear(id).catch(ignore);
  };
  const runAgain = (): void => {
    signals.again = true;
  };
  for (const name of ['stop', 'note']) setHandler(defineSignal(name), notifyWorker);
  for (const name of ['approve', 'resume']) setHandler(defineSignal(name), runAgain);
  setHandler(defineSignal<[Seat]>('seated'), (seat) => {
    signals.seat = seat;
  });
  setHandler(defineSignal('over'), () => {
    signals.over = true;
    signals.seat = undefined;
  });
  return signals;
}

/** Returns when the step has ended or failed, or when another worker has taken the run. */
async function takeStep({ run: id, failoverMs }: RunInput, signals: Signals, current: Seat): Promise<void> {
  const scope = new CancellationScope();
  const answer: { given: boolean; next?: Seat } = { given: false };
  void scope
    .run(() => workerActivities(current, failoverMs).step(id))
    .catch(ignore)
    .then((next) => {
      answer.given = true;
      answer.next = next ?? undefined;
    });
  await condition(() => answer.given || signals.seat?.queue !== current.queue);
  if (signals.seat?.queue === current.queue) signals.seat = answer.next;
  else if (!answer.given) scope.cancel();
}

async function askForSeat({ run: id, failoverMs }: RunInput, signals: Signals): Promise<void> {
  // After its `over` signal, the previous `seat` workflow may take a moment to close. Retry until its id is free.
  const hadSeat = signals.over;
  signals.over = false;
  signals.again = false;
  while (!(await startDetached('seat', `pawl-seat-${id}`, { run: id, failoverMs })) && hadSeat) await sleep(200);
}

/**
 * Lasts from when a run is queued until it ends. A run that waits for a person has no workflow: the person's answer
 * starts a new one.
 */
export async function run(input: RunInput): Promise<void> {
  const signals = listenForSignals(input);
  let asked = input.carried !== undefined;
  // An approval or resume that came while the run was ending needs a new `seat` workflow.
  for (let steps = 0; !signals.over || signals.again; steps++) {
    if (signals.over || !asked) await askForSeat(input, signals);
    const historyIsLong = steps >= (input.stepsAHistory ?? STEPS_PER_HISTORY) || workflowInfo().continueAsNewSuggested;
    if (historyIsLong && !signals.over)
      await continueAsNew<typeof run>({ ...input, carried: { seat: signals.seat, again: signals.again } });
    asked =
      signals.seat !== undefined || (await condition(() => signals.seat !== undefined || signals.over, '5 minutes'));
    if (signals.seat) await takeStep(input, signals, signals.seat);
  }
}

/**
 * Keeps a run on one worker. This is a separate workflow so that it keeps running when the `run` workflow continues as
 * new.
 */
export async function seat({ run: id, failoverMs }: RunInput): Promise<void> {
  const { hold } = proxyActivities<SeatActivities>({
    // One attempt may be lost in a frozen worker's open poll. The lease in the store keeps the next attempt from taking
    // the run too early.
    taskQueue: SEAT_QUEUE,
    heartbeatTimeout: failoverMs / 2,
    startToCloseTimeout: FOREVER,
    retry: { initialInterval: 200, maximumInterval: failoverMs / 5 },
  });
  await hold(id);
  await getExternalWorkflowHandle(runWorkflowId(id)).signal('over').catch(ignore);
}

function loopActivities({ failoverMs }: FireInput): LoopActivities {
  return proxyActivities<LoopActivities>({
    heartbeatTimeout: failoverMs,
    startToCloseTimeout: FOREVER,
    retry: { maximumAttempts: 3 },
  });
}

/**
 * Fires one loop. The loop's Schedule starts this at each scheduled time, and `tend` starts it for triggers that wait
 * in the store.
 */
export async function fire(input: FireInput): Promise<void> {
  const [slot] = workflowInfo().searchAttributes.TemporalScheduledStartTime ?? [];
  await loopActivities(input).fire(input, slot instanceof Date ? slot.getTime() : 0);
}

export async function tend(input: FireInput): Promise<void> {
  for (const loop of await loopActivities(input).tend(input))
    await startDetached('fire', `pawl-fire-${input.remote}-${loop}`, { ...input, loop });
}
