import fs from 'node:fs';
import type { Client, ConnectionOptions } from '@temporalio/client';
import type { FleetSettings } from '../../../../core/run/failover.ts';
import { errorMessage, InputError, OutsideError } from '../../../../core/shared/errors.ts';
import { loadOptionalDependency } from '../../../../process/optional-deps.ts';
import {
  COMMON_QUEUE,
  type RunInput,
  type RunSignal,
  runWorkflowId,
  type Seat,
  workflowTaskTimeoutMs,
} from './contract.ts';

const TIMEOUT_MS = 10_000;

export function connectionOptions({
  address,
  apiKey,
  tls,
}: FleetSettings): Pick<ConnectionOptions, 'address' | 'tls'> & { apiKey?: string } {
  const read = (file: string): Buffer => {
    try {
      return fs.readFileSync(file);
    } catch (error) {
      throw new InputError(`Could not read a file that a PAWL_TEMPORAL_TLS variable names: ${errorMessage(error)}`);
    }
  };
  if (!tls) return { address, apiKey, tls: false };
  const { ca, cert, key, serverName } = tls;
  return {
    address,
    apiKey,
    tls: {
      serverNameOverride: serverName,
      serverRootCACertificate: ca === undefined ? undefined : read(ca),
      clientCertPair: cert && key ? { crt: read(cert), key: read(key) } : undefined,
    },
  };
}

export function temporalError({ address, namespace }: FleetSettings, error: unknown): OutsideError {
  const cause = error instanceof Error && error.cause ? errorMessage(error.cause) : errorMessage(error);
  const why = cause.replace(/ Resolution note: $/, '');
  return new OutsideError(`Could not use Temporal at ${address}, in the namespace ${namespace}: ${why}`, {
    cause: error,
  });
}

/** Returns once the server has confirmed that the namespace exists. */
export async function connectToTemporal(settings: FleetSettings): Promise<Client> {
  const { Client, Connection, defaultGrpcRetryOptions, makeGrpcRetryInterceptor } =
    loadOptionalDependency<typeof import('@temporalio/client')>('@temporalio/client');
  const { namespace } = settings;
  const connection = Connection.lazy({
    ...connectionOptions(settings),
    metadata: { 'temporal-namespace': namespace },
    // With more attempts, the deadline would pass, and its error would hide the real cause.
    interceptors: [makeGrpcRetryInterceptor(defaultGrpcRetryOptions({ maxAttempts: 3 }))],
    // A short backoff, so that work continues soon after an outage of any length.
    channelArgs: { 'grpc.initial_reconnect_backoff_ms': 200, 'grpc.max_reconnect_backoff_ms': 1000 },
  });
  const client = new Client({ connection, namespace });
  try {
    await ping(client, TIMEOUT_MS / 2);
    return client;
  } catch (error) {
    await connection.close();
    throw temporalError(settings, error);
  }
}

export async function ping({ connection, options: { namespace } }: Client, ms: number): Promise<void> {
  await connection.withDeadline(Date.now() + ms, () => connection.workflowService.describeNamespace({ namespace }));
}

export async function withTemporal<T>(settings: FleetSettings, work: (client: Client) => Promise<T>): Promise<T> {
  const client = await connectToTemporal(settings);
  try {
    return await work(client);
  } finally {
    await client.connection.close();
  }
}

/** Signals a run's workflow, and first starts the workflow if there is none. */
export async function signalRun(
  client: Client,
  settings: FleetSettings,
  run: string,
  signal: RunSignal,
): Promise<void> {
  const input: RunInput = { run, failoverMs: settings.failoverMs, stepsAHistory: settings.stepsAHistory };
  const options = {
    workflowId: runWorkflowId(run),
    taskQueue: COMMON_QUEUE,
    workflowTaskTimeout: workflowTaskTimeoutMs(input),
    args: [input],
    signal,
    signalArgs: [],
  };
  await client
    .withDeadline(Date.now() + TIMEOUT_MS, () => client.workflow.signalWithStart('run', options))
    .catch((error) => Promise.reject(temporalError(settings, error)));
}

/**
 * Tells a run's workflow which worker has the run. If Temporal has lost the workflow, this starts a new one, which gets
 * the next signal.
 */
export async function signalSeat(
  client: Client,
  settings: FleetSettings,
  run: string,
  seat: Seat,
  ms: number,
): Promise<void> {
  const handle = client.workflow.getHandle(runWorkflowId(run));
  await client
    .withDeadline(Date.now() + ms, () => handle.signal('seated', seat))
    .catch((error: Error) =>
      error.name === 'WorkflowNotFoundError' ? signalRun(client, settings, run, 'resume') : Promise.reject(error),
    );
}
