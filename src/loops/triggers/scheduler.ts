// Keeps a repository's loops going for as long as `pawl serve` runs.

import { setTimeout as sleep } from 'node:timers/promises';
import { describeLacks } from '../../core/forge/lacks.ts';
import { errorMessage } from '../../core/shared/errors.ts';
import type { CatalogEntry } from '../catalog.ts';
import { fire } from '../dispatch/fire.ts';
import { followRuns } from '../follow-up/follow-pr.ts';
import { recordResults } from '../follow-up/record-result.ts';
import { onFleet, type Project } from '../project.ts';
import { type FileWatch, watchFiles } from './files.ts';
import { catchUpOnDeliveries, isPolled, pollForge } from './forge-events.ts';
import { advanceSchedule } from './schedule.ts';
import { listReadyLoops } from './tick.ts';

/** Timers stop while a machine sleeps, so the wall clock is read this often. */
const TICK_MS = 1000;
/** Loop files are checked every second, or after this long for each loop if there are hundreds. */
const RELOAD_MS_PER_LOOP = 10;
const MIN_WAIT_MS = 20;
const RECOVER_MS = 30_000;
/** A loop whose work cannot start waits this long, so that it does not fire again at every delivery. */
const BLOCKED_MS = 1000;

export class Scheduler {
  readonly #project: Project;
  /** The next slot of each loop that has a schedule. */
  readonly #due = new Map<string, number>();
  /** The time of the next poll, for each loop that polls the forge. */
  readonly #polls = new Map<string, number>();
  readonly #firing = new Map<string, Promise<void>>();
  readonly #files: FileWatch;
  #reloadedAt = performance.now();
  #recoveredAt = Number.NEGATIVE_INFINITY;
  #tickedAt = 0;
  #configError?: string;
  #woken = false;
  #wake?: () => void;

  constructor(project: Project) {
    this.#project = project;
    this.#files = watchFiles(project, () => this.wake());
  }

  /** Call this when a trigger has been stored. */
  wake(): void {
    this.#woken = true;
    this.#wake?.();
  }

  /** Returns once every trigger is listened for. */
  async prepare(): Promise<void> {
    const { observer, catalog } = this.#project;
    observer.signal?.addEventListener('abort', () => this.wake());
    if (onFleet(this.#project)) await (await import('./fleet.ts')).registerWithFleet(this.#project);
    await this.#applyChanges(catalog.all, false);
    await catchUpOnDeliveries(this.#project);
  }

  /** Returns once the signal has fired and every run has stopped. */
  async run(): Promise<void> {
    const { observer } = this.#project;
    while (!observer.signal?.aborted) {
      this.#woken = false;
      // An error of the disk or the store may be temporary, so it must not end the scheduler.
      await this.#tick().catch((error) => observer.onNote?.('pawl', { kind: 'failed', text: errorMessage(error) }));
      await this.#waitForNextTick();
    }
    await this.#files.close();
    await Promise.all(this.#firing.values());
  }

  async #tick(): Promise<void> {
    const project = this.#project;
    const now = Date.now();
    const clockWentBack = now < this.#tickedAt;
    this.#tickedAt = now;
    if (performance.now() - this.#reloadedAt >= Math.max(TICK_MS - 100, project.catalog.size * RELOAD_MS_PER_LOOP))
      await this.#reload();
    for (const [name, at] of this.#due) {
      const loop = at <= now || clockWentBack ? project.catalog.find(name)?.definition?.loop : undefined;
      if (loop?.on.schedule) this.#due.set(name, await advanceSchedule(project, loop, loop.on.schedule));
    }
    const recovering = performance.now() - this.#recoveredAt >= RECOVER_MS;
    if (recovering) {
      this.#recoveredAt = performance.now();
      this.#start('', () => followRuns(project).then(() => recordResults(project, project.id, project.observer)));
    }
    for (const [name, at] of this.#polls) {
      const loop = at <= now || clockWentBack ? project.catalog.find(name)?.definition?.loop : undefined;
      if (!loop) continue;
      this.#polls.set(name, now + (loop.on.github?.pollMs ?? 0));
      this.#start(`${name} (polling)`, () => pollForge(project, loop).then(() => this.wake()));
    }
    const ready = (await listReadyLoops(project, recovering)).filter(({ loop }) => !this.#firing.has(loop.name));
    if (!ready.every((definition) => project.catalog.isCurrent(definition))) {
      await this.#reload();
      this.wake();
      return;
    }
    for (const definition of ready) {
      this.#start(definition.loop.name, async () => {
        const { complete } = await fire(project, definition);
        if (complete) this.wake();
        else await sleep(BLOCKED_MS, undefined, { signal: project.observer.signal }).catch(() => {});
      });
    }
  }

  async #reload(): Promise<void> {
    const { catalog, observer } = this.#project;
    this.#reloadedAt = performance.now();
    await this.#applyChanges(await catalog.refresh(), true);
    if (catalog.configError && catalog.configError !== this.#configError)
      observer.onNote?.('pawl', {
        kind: 'failed',
        text: `${catalog.configError}\nIts last good version stays in force.`,
      });
    this.#configError = catalog.configError;
  }

  async #applyChanges(changed: readonly CatalogEntry[], announce: boolean): Promise<void> {
    const { observer, env } = this.#project;
    for (const { name, definition, error } of changed) {
      if (definition?.loop.on.schedule && !onFleet(this.#project)) this.#due.set(name, 0);
      else this.#due.delete(name);
      if (definition && isPolled(this.#project, definition.loop)) this.#polls.set(name, 0);
      else this.#polls.delete(name);
      const consequence = definition ? 'Its last good version stays in force.' : 'It does not run until that is fixed.';
      if (error) observer.onNote?.(name, { kind: 'failed', text: `${error}\n${consequence}` });
      else if (announce) observer.onReload?.(name, definition ? 'loaded' : 'removed');
      const lacks = definition && describeLacks(definition.loop, this.#project.forgeProvider);
      if (lacks) observer.onNote?.(name, { kind: 'notice', text: lacks });
      const secret = definition?.loop.on.webhook?.secretEnv;
      if (secret && !env[secret])
        observer.onNote?.(name, {
          kind: 'failed',
          text: `${secret} is not set, so its webhook refuses every delivery.`,
        });
    }
    if (changed.length > 0) await this.#files.update();
  }

  #start(name: string, work: () => Promise<void>): void {
    if (this.#firing.has(name)) return;
    const done = work()
      .catch((error) => this.#project.observer.onNote?.(name || 'pawl', { kind: 'failed', text: errorMessage(error) }))
      .finally(() => this.#firing.delete(name));
    this.#firing.set(name, done);
  }

  async #waitForNextTick(): Promise<void> {
    const untilSlot = Math.min(...this.#due.values()) - Date.now();
    // Always wait a little, so that a flood of deliveries does not block the rest of the process.
    const idleMs = untilSlot > 0 ? Math.min(TICK_MS, untilSlot) : TICK_MS;
    const ms = this.#woken ? MIN_WAIT_MS : Math.max(MIN_WAIT_MS, idleMs);
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.#wake = (): void => {
        this.#wake = undefined;
        clearTimeout(timer);
        setTimeout(resolve, MIN_WAIT_MS);
      };
    });
  }
}
