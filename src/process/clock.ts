const TICK_MS = 1000;
/** A gap this long between two ticks means that the machine slept or the process was suspended. */
const ASLEEP_MS = 4000;

let awake = 0;
let last = performance.now();
let ticking = false;

/** A monotonic clock that does not count the time in which the machine sleeps. Budgets and timeouts use it. */
export function awakeMs(): number {
  if (!ticking) setInterval(awakeMs, TICK_MS).unref();
  ticking = true;
  const now = performance.now();
  awake += now - last > ASLEEP_MS ? TICK_MS : now - last;
  last = now;
  return awake;
}

/**
 * Calls `fire` once `awakeMs()` reaches `deadline()`, which may move later meanwhile. Returns a function that cancels.
 */
export function atAwakeDeadline(deadline: () => number, fire: () => void): () => void {
  const schedule = (): NodeJS.Timeout => setTimeout(check, Math.min(TICK_MS, Math.max(0, deadline() - awakeMs())));
  const check = (): void => {
    if (awakeMs() >= deadline()) fire();
    else timer = schedule();
  };
  let timer = schedule();
  return () => clearTimeout(timer);
}

export function setAwakeTimeout(ms: number, fire: () => void): () => void {
  const deadline = awakeMs() + ms;
  return atAwakeDeadline(() => deadline, fire);
}
