// Services, and the variables through which commands find them.

import { allCommands } from '../shared/shell.ts';

/** A program that is up while an agent or a check works, such as a database or a development server. */
export interface Service {
  name: string;
  run: string;
  /** Exits 0 once the service can be used. Without it, pawl waits for the service's ports. */
  ready?: string;
  readyMs: number;
  /** Runs each time that the service has become ready, as migrations must. */
  setup?: string;
  /** Ends what is no process of the service, such as containers. */
  stop?: string;
  /** The names of more ports, for a service that listens on several. */
  ports: string[];
  /** Variables for every command of the run. Their values may name ports. */
  env: Record<string, string>;
  /** Paths that the service writes, relative to the folder in which the checks run. */
  data: string[];
}

/** Port numbers by the name of their variable. */
export type Ports = Record<string, string>;

const VARIABLE = /\$(?:\$|([A-Za-z_]\w*)|\{([^}]*)\})/g;

/** The variable for the port of a service, or for one of its other ports: `DB_PORT` for `db`. */
export function portVariable(name: string): string {
  return `${name.toUpperCase().replaceAll('-', '_')}_PORT`;
}

export function portVariables(services: readonly Pick<Service, 'name' | 'ports'>[]): string[] {
  return services.flatMap(({ name, ports }) => [name, ...ports]).map(portVariable);
}

/** The names that `text` refers to, as `$NAME` or `${NAME}`. */
export function variablesIn(text: string): string[] {
  return [...text.matchAll(VARIABLE)].flatMap(([, bare, braced]) => bare ?? braced ?? []);
}

/** The variables of a service's own commands, in which `$PORT` is that service's port. */
export function withOwnPort(variables: Record<string, string>, { name }: Service): Record<string, string> {
  return { ...variables, PORT: variables[portVariable(name)] ?? '' };
}

/** Whether agents and checks find the service at `$PORT`. If `env` gives its address, `$PORT` is free for their own app. */
export function sharesPort(services: readonly Service[]): boolean {
  const values = services.flatMap(({ env }) => Object.values(env));
  return services.length === 1 && values.flatMap(variablesIn).length === 0;
}

/** What the services' `env` gives, with the ports filled in. `$$` stands for a dollar sign. */
export function declaredVariables(services: readonly Service[], ports: Ports): Record<string, string> {
  const entries = services.flatMap((service) => {
    const known = withOwnPort(ports, service);
    const fill = (_: string, bare?: string, braced?: string): string => known[bare ?? braced ?? ''] ?? '$';
    return Object.entries(service.env).map(([name, value]) => [name, value.replace(VARIABLE, fill)]);
  });
  return Object.fromEntries(entries);
}

/** The words of each Compose command in a script. */
export function composeCommands(script: string): string[][] {
  return allCommands(script)
    .map(({ words }) => words)
    .filter((words) => /\b(docker|podman)[ -]compose /.test(words.join(' ')));
}

export function commandsOf({ run, ready, setup, stop }: Service): string[] {
  return [run, ready, setup, stop].filter((command) => command !== undefined);
}
