// What stays the same each time that a run's services start: their ports, their variables and their paths.
import path from 'node:path';
import {
  commandsOf,
  declaredVariables,
  type Ports,
  portVariables,
  type Service,
  sharesPort,
} from '../../core/goal/services.ts';
import { type Port, reservePort } from '../../process/port.ts';
import { readJsonFile, writeJsonFile } from '../../workspace/files.ts';

export interface ServicePlan {
  list: readonly Service[];
  /** For every command of the run. They are never withheld, since the user wrote them for this purpose. */
  variables: Record<string, string>;
  /** Every command has the run's own port in `$PORT`, except where a lone service shares its port. */
  ownPort?: string;
  /** False on a machine where nothing can listen on loopback. */
  hasPorts: boolean;
  /** Every word in the services' commands and variables that may be a path, from the root. */
  named: readonly string[];
  /** The paths that the services write, from the root: those that the goal lists, and those that pawl has seen. */
  paths(): string[];
  /** Whether the services have been started before, so that `paths` has what they write at their start. */
  hasRun(): boolean;
  remember(paths: readonly string[]): void;
  /** The files that the first start changed or made, which was before any work. They do not follow from the change. */
  firstWrites(): string[] | undefined;
  rememberFirstWrites(files: readonly string[]): void;
  /** The agent's files that a start would replace with something else. They stay as the agent wrote them. */
  contested(): string[];
  rememberContested(files: readonly string[]): void;
  release(): void;
}

export interface PlanPlace {
  /** Names the Compose project, together with the run's port. */
  name: string;
  ownPort: Port;
  /** Where the checks run, relative to the root. */
  checksFolder: string;
  /** The run's folder. */
  folder: string;
}

export async function planServices(list: readonly Service[], place: PlanPlace): Promise<ServicePlan> {
  const names = portVariables(list);
  const reserved = await Promise.all(names.map(() => reservePort()));
  const ports: Ports = Object.fromEntries(names.map((name, at) => [name, String(reserved[at]?.number ?? '')]));
  const listed = list.flatMap(({ data }) => data).map((file) => path.posix.join(place.checksFolder, file));
  const words = list
    .flatMap((service) => [...commandsOf(service), ...Object.values(service.env)])
    .flatMap((text) => text.replace(/\$\{?PWD\}?/g, '.').match(/[\w./-]+/g) ?? []);
  const file = path.join(place.folder, 'service-paths.json');
  let seen = readJsonFile<string[]>(file);
  const firstWritesFile = path.join(place.folder, 'service-first-writes.json');
  const contestedFile = path.join(place.folder, 'service-contested.json');
  return {
    list,
    variables: {
      // Compose would name the project after the folder, and so act on the containers of the user's own checkout.
      COMPOSE_PROJECT_NAME: `pawl-${place.name}-${place.ownPort.number}`,
      ...declaredVariables(list, ports),
      ...ports,
      ...(sharesPort(list) && { PORT: Object.values(ports)[0] }),
    },
    ownPort: place.ownPort.number?.toString(),
    hasPorts: reserved.every(({ number }) => number !== undefined),
    named: words.map((word) => path.posix.join(place.checksFolder, word).replace(/\/$/, '')),
    paths: (): string[] => [...new Set([...listed, ...(seen ?? [])])],
    hasRun: (): boolean => seen !== undefined,
    remember(paths: readonly string[]): void {
      seen = [...new Set([...(seen ?? []), ...paths])];
      writeJsonFile(file, seen);
    },
    firstWrites: (): string[] | undefined => readJsonFile(firstWritesFile),
    rememberFirstWrites: (files): void => writeJsonFile(firstWritesFile, files),
    contested: (): string[] => readJsonFile(contestedFile) ?? [],
    rememberContested: (files): void => writeJsonFile(contestedFile, files),
    release(): void {
      for (const port of reserved) port.release();
    },
  };
}
