// The validator of a goal's `services` key.
import path from 'node:path';
import * as z from 'zod/mini';
import { composeCommands, portVariables, type Service, variablesIn } from '../../core/goal/services.ts';
import { table } from '../parse/table.ts';
import {
  command,
  described,
  duration,
  either,
  isTable,
  listOf,
  refined,
  scalar,
  tableOr,
  text,
  type Validator,
} from '../parse/values.ts';
import type { ServiceInput } from './input.ts';

const MOST_PORTS = 50;
const NAME = 'a name of letters, digits, dashes and underscores that starts with a letter, such as db';

type Refuse = (message: string, key?: string) => never;
type WrittenService = Omit<Service, 'name'> & { name?: string };

function parseName(name: string): string | undefined {
  return /^[a-z][\w-]{0,40}$/i.test(name) ? name : undefined;
}

function parseDataPath(written: string): string | undefined {
  const file = path.posix.normalize(written).replace(/\/$/, '');
  return /^($|[/~]|\.\.?(\/|$)|\.git(\/|$))|[*$]/.test(file) ? undefined : file;
}

const textOrEmpty = either([text('text'), z.literal('')], (input) => Number(input === ''));

const variables = refined(
  z.record(z.string(), textOrEmpty, { error: 'expected a value for each name, as in: PGPORT: $PORT' }),
  (values, refuse) => {
    const wrong = Object.keys(values).find((name) => !/^(?!PAWL_|PORT$)[A-Za-z_]\w*$/.test(name));
    if (wrong === undefined) return values;
    return refuse('expected the name of a variable. pawl itself sets PORT, and those that start with PAWL_', wrong);
  },
);

const SERVICE_KEYS = {
  run: described(command(), 'Starts the service on $PORT.'),
  ready: described(command(), 'Exits 0 once the service can be used. Default: its port accepts a connection.'),
  name: described(scalar(NAME, parseName), 'Names the service’s log and its port: db gives $DB_PORT.'),
  readyTimeout: described(duration(), 'The longest wait for the service to be ready. Default: 1m.'),
  setup: described(command(), 'Runs each time that the service has become ready, such as migrations.'),
  stop: described(command(), 'Ends what is no process of the service, such as containers.'),
  ports: described(
    listOf(scalar('a name for a port, such as redis for $REDIS_PORT. pawl chooses the number', parseName)),
    'Names for more ports: redis gives $REDIS_PORT.',
  ),
  env: described(variables, 'Variables for agents, checks and services. A value may contain the variable of a port.'),
  data: described(
    listOf(scalar('a file or folder below where the checks run, with no wildcard or variable', parseDataPath)),
    'Files and folders that the service writes only while it is used.',
  ),
} satisfies Record<keyof ServiceInput, unknown>;

const serviceKeys = table(SERVICE_KEYS);

function withDefaults(keys: z.output<typeof serviceKeys>, refuse: Refuse): WrittenService {
  const { run, readyTimeout = 60_000, ports = [], env = {}, data = [], ...rest } = keys;
  if (run === undefined) return refuse('a service needs the key "run", with the command that starts it');
  // Stopped containers keep their data, and the next start would find it.
  if (!rest.stop && composeCommands(run).some((words) => words.includes('up')))
    return refuse('containers outlive their command, so it needs a "stop", such as: docker compose down --volumes');
  return { ...rest, run, readyMs: readyTimeout, ports, env, data };
}

const service = tableOr(
  refined(serviceKeys, withDefaults),
  refined(command(), (run, refuse) => withDefaults({ run }, refuse)),
);

const servicesByName = refined(z.record(z.string(), service), (byName, refuse) =>
  Object.entries(byName).map(([name, written]): WrittenService => {
    if (!parseName(name)) return refuse(`expected ${NAME}`, name);
    return written.name === undefined ? { ...written, name } : refuse('this key is the name, so remove "name"', name);
  }),
);

/** Whether the services are written as in a Compose file, each below its name. */
function isByName(input: unknown): boolean {
  return (
    isTable(input) && !('run' in input) && Object.entries(input).some(([key, value]) => key !== 'env' && isTable(value))
  );
}

function completed(written: WrittenService[], refuse: Refuse): Service[] {
  const defaultName = (at: number): string => (written.length === 1 ? 'service' : `service${at + 1}`);
  const all = written.map((each, at): Service => ({ ...each, name: each.name ?? defaultName(at) }));
  const ports = portVariables(all);
  if (ports.length > MOST_PORTS) return refuse(`they have ${ports.length} ports, and the limit is ${MOST_PORTS}`);
  const names = [...ports, ...all.flatMap(({ env }) => Object.keys(env))];
  const repeated = names.find((name, at) => names.indexOf(name) !== at);
  if (repeated) return refuse(`$${repeated} would have two values. Give each service, port and variable its own name`);
  const known = ['PORT', ...ports];
  const used = all.flatMap(({ env }) => Object.values(env)).flatMap(variablesIn);
  const unknown = used.find((name) => !known.includes(name));
  if (unknown === undefined) return all;
  const choices = known.map((name) => `$${name}`).join(', ');
  return refuse(`"env" uses $${unknown}, but only ports are filled in: ${choices}. Write $$ for a dollar sign`);
}

export function services(): Validator<Service[]> {
  const written = either([listOf(service), servicesByName], (input) => Number(isByName(input)));
  return refined(written, completed);
}
