// Starts all of a goal's services in a worktree, in order, and later removes every trace of them.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { portVariables, type Service } from '../../core/goal/services.ts';
import { claimOwnWrites } from '../../core/services/claims.ts';
import { runIfPawlDies } from '../../process/background.ts';
import { markedEnv, newMark } from '../../process/cleanup/mark.ts';
import { awakeMs } from '../../process/clock.ts';
import { isListening, isPortFree } from '../../process/port.ts';
import { hasOwnNetwork, inNetwork, openSharedNetwork, type SharedNetwork } from '../../process/shared-network.ts';
import { shellArgv } from '../../process/shell.ts';
import { openLog } from '../../store/log-file.ts';
import { removeTree } from '../../workspace/files.ts';
import { ignoreClaimed, possibleData, saveFiles } from '../../workspace/worktrees/service-files.ts';
import { listFilesNow } from '../../workspace/worktrees/service-listing.ts';
import type { PreparedWorktree } from '../context.ts';
import { settleFiles } from './files.ts';
import { type ServicesRecord, servicesFolder, writeRecord } from './record.ts';
import { runStop, type StartedService, startService, titleOf } from './service.ts';
import { launchOf, logNameOf, type ServiceSite } from './site.ts';

/** How long a port may stay open after its service has been stopped. Docker closes its ports a moment later. */
const PORT_CLOSING_MS = 3000;
/** The system keeps a closed connection's port for a minute, unless the server has set SO_REUSEADDR. */
const PORT_KEPT_MS = 70_000;
const PORT_POLL_MS = 50;

export interface ServiceUse {
  /** Checks may be offline, and then their services are too. An agent or a person always has the network. */
  by: 'checks' | 'agent';
  /** The mark of the process that holds the services, if it is not the run's owner. */
  holder?: string;
}

/** The services of one use. Those before a service that fails stay up, so that an agent can look into the failure. */
export class RunningServices {
  /** Why a service did not start. */
  failure?: string;
  /** Set after `stop` if a service is still there, so that no later start would be fresh. */
  leftover?: string;
  /** Set after `stop`: what the user should know about the services' files and the change. */
  notes: string[] = [];
  /** The network that the checks must join. */
  network?: SharedNetwork;
  /** The services that were started, and whether each became ready. */
  readonly started: { service: Service; log: string; process: StartedService; isReady: boolean }[] = [];
  readonly #site: ServiceSite;
  readonly #prepared: PreparedWorktree;
  readonly #use: ServiceUse;
  readonly #folder: string;
  /** Run from the last to the first. */
  readonly #cleanUps: (() => void | Promise<void>)[] = [];
  #record?: ServicesRecord;

  constructor(site: ServiceSite, prepared: PreparedWorktree, use: ServiceUse) {
    this.#site = site;
    this.#prepared = prepared;
    this.#use = use;
    this.#folder = servicesFolder(site.exec.folder);
  }

  /** The paths that are put back when the services stop. */
  get paths(): readonly string[] {
    return this.#record?.files.owned ?? [];
  }

  /** The other files that the start made. They are removed unless they change again. */
  get madeFiles(): readonly string[] {
    return Object.keys(this.#record?.files.made ?? {});
  }

  /** Says how a service has ended by itself since it was ready, if one has. */
  async death(signal: AbortSignal): Promise<string | undefined> {
    for (const { process } of this.started.filter(({ isReady }) => isReady)) {
      const death = await process.death(signal);
      if (death) return this.#site.mask(death);
    }
    return undefined;
  }

  /** Call `stop` however this ends. */
  async start(signal: AbortSignal): Promise<void> {
    const { plan, exec, mask } = this.#site;
    const { worktree } = this.#prepared;
    if (!plan.hasPorts) {
      this.failure = 'There is no free port on loopback for the services.';
      return;
    }
    await removeTree(this.#folder);
    fs.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const before = await listFilesNow(worktree, plan.named);
    const files = await saveFiles(worktree, this.#folder, plan.paths(), possibleData(before, plan.hasRun()));
    const marks = this.#use.holder ? [this.#use.holder] : [];
    const record: ServicesRecord = { slot: worktree.slot, marks, variables: plan.variables, started: 0, files, before };
    this.#record = record;
    try {
      for (const service of plan.list) {
        const failure = await this.#startOne(service, record, signal);
        this.failure = failure && mask(failure);
        if (failure) break;
      }
    } finally {
      record.whenReady = await listFilesNow(worktree, plan.named);
      claimOwnWrites(files, { before, now: record.whenReady }, 'start');
      ignoreClaimed(worktree, files);
      record.before = undefined;
      writeRecord(exec.folder, record);
    }
    if (!this.failure && !plan.firstWrites())
      plan.rememberFirstWrites([...Object.keys(files.rewritten), ...this.madeFiles]);
  }

  async #startOne(service: Service, record: ServicesRecord, signal: AbortSignal): Promise<string | undefined> {
    const { plan, scope, mask, setupMs } = this.#site;
    this.#site.onActivity?.(mask(`starting a service: $ ${service.run}`));
    const scratch = path.join(this.#folder, `scratch-${service.name}`);
    const own = await launchOf(this.#site, this.#prepared, service, plan.variables, scratch);
    const isOffline = this.#use.by === 'checks' && hasOwnNetwork(own.confine);
    const noNetwork = isOffline && !this.network && (await this.#openNetwork(record));
    if (noNetwork) return noNetwork;
    if (!isOffline && !(await this.#awaitFreePorts(service, signal)))
      return `${titleOf(service)} cannot start, because another program has taken its port.`;

    const launch = { ...own, confine: inNetwork(own.confine, this.network) };
    const file = this.#site.logFile(logNameOf(service));
    const log = openLog(file, mask);
    this.#cleanUps.push(() => log.close());
    record.started++;
    const mark = this.#newMark(record);
    const call = { service, launch, scope, mark, log, setupMs, enterNetwork: this.network?.enter };
    const started = { service, log: file, process: startService(call), isReady: false };
    this.started.push(started);
    this.#cleanUps.push(() => started.process.end());
    if (service.stop) {
      const argv = [...(own.confine ?? []), ...shellArgv(service.stop)];
      const guardMark = newMark();
      this.#recordMark(record, guardMark);
      this.#cleanUps.push(runIfPawlDies(argv, own.cwd, markedEnv(own.env, guardMark)), async () => {
        const failure = await runStop(call);
        if (failure) this.#site.warn(failure);
      });
    }
    const failure = await started.process.prepare(signal);
    started.isReady = failure === undefined;
    return failure;
  }

  #portsOf(service: Service): number[] {
    return portVariables([service]).map((name) => Number(this.#site.plan.variables[name]));
  }

  /** False if a port stays in use. Another listener there would be taken for the service. */
  async #awaitFreePorts(service: Service, signal: AbortSignal): Promise<boolean> {
    const deadline = awakeMs() + PORT_KEPT_MS;
    for (const port of this.#portsOf(service)) {
      while (!(await isPortFree(port))) {
        if (awakeMs() > deadline || (await isListening(port))) return false;
        this.#site.warn(`${titleOf(service)} does not set SO_REUSEADDR, so each start waits for its port.`);
        await sleep(PORT_POLL_MS, undefined, { signal });
      }
    }
    return true;
  }

  /** Returns why it failed, if it did. */
  async #openNetwork(record: ServicesRecord): Promise<string | undefined> {
    const { sandbox } = await this.#site.exec.confiner();
    const { env } = this.#site.host;
    const network = await openSharedNetwork(sandbox?.program ?? '', env, this.#newMark(record));
    if ('error' in network) return `Offline checks and their services cannot get a network to share. ${network.error}`;
    this.network = network;
    this.#cleanUps.push(network.close);
    return undefined;
  }

  #newMark(record: ServicesRecord): string {
    const mark = newMark();
    this.#recordMark(record, mark);
    const release = this.#site.adopt?.(mark);
    if (release) this.#cleanUps.push(release);
    return mark;
  }

  #recordMark(record: ServicesRecord, mark: string): void {
    record.marks.unshift(mark);
    writeRecord(this.#site.exec.folder, record);
  }

  async stop(): Promise<void> {
    const record = this.#record;
    if (!record) return;
    const { worktree } = this.#prepared;
    const { plan } = this.#site;
    const beforeStop = await listFilesNow(worktree, plan.named).finally(() => this.#endProcesses());
    this.leftover = await this.#findLeftover();
    const { files, whenReady } = record;
    this.notes = await settleFiles(this.#site, worktree, { by: this.#use.by, files, whenReady, beforeStop });
    // A start that failed may not have reached the files that a later one changes.
    if (this.started.filter(({ isReady }) => isReady).length === plan.list.length) plan.remember(files.lasting);
    await removeTree(this.#folder);
  }

  /** One failure does not keep the other services running. */
  async #endProcesses(): Promise<void> {
    const errors: unknown[] = [];
    for (const cleanUp of this.#cleanUps.toReversed()) {
      try {
        await cleanUp();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }

  async #findLeftover(): Promise<string | undefined> {
    const deadline = awakeMs() + PORT_CLOSING_MS;
    for (const { service } of this.started) {
      for (const port of this.#portsOf(service)) {
        while (await isListening(port)) {
          if (awakeMs() > deadline)
            return `${titleOf(service)} still listens after pawl has stopped it, so it cannot start afresh. It needs a "stop" command that ends what it starts, such as: docker compose down --volumes`;
          await sleep(PORT_POLL_MS);
        }
      }
    }
    return undefined;
  }
}
