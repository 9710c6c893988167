const TICK_MS = 1000;
/** A gap between ticks this long means that the machine slept or the process was suspended. */
const ASLEEP_MS = 4000;

let awake = 0;
let last = performance.now();
let ticking = false;

/** A monotonic time that stands still while the machine sleeps. Budgets and timeouts are measured with it. */
export function awakeMs(): number {
  if (!ticking) setInterval(awakeMs, TICK_MS).unref();
  ticking = true;
  const now = performance.now();
  awake += now - last > ASLEEP_MS ? TICK_MS : now - last;
  last = now;
  return awake;
}

/** Calls `fire` once `awakeMs()` reaches `deadline()`, which may move later meanwhile. Returns the way to cancel. */
export function atAwake(deadline: () => number, fire: () => void): () => void {
  const later = (): NodeJS.Timeout => setTimeout(look, Math.min(TICK_MS, Math.max(0, deadline() - awakeMs())));
  const look = (): void => {
    if (awakeMs() >= deadline()) fire();
    else timer = later();
  };
  let timer = later();
  return () => clearTimeout(timer);
}

export function afterAwake(ms: number, fire: () => void): () => void {
  const deadline = awakeMs() + ms;
  return atAwake(() => deadline, fire);
}
