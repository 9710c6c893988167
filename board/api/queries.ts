import {
  keepPreviousData,
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { useEffect } from 'react';
import type { Board } from '../../src/loops/board.ts';
import type { BoardSession } from '../../src/server/api/board.ts';
import type { RunView } from '../../src/server/api/runs.ts';
import type { CardFilter } from '../../src/store/tables/cards.ts';
import { ApiError, get, post } from './client.ts';

/** A background tab has no stream. It polls this often, to keep the count in its title current. */
const BACKGROUND_MS = 30_000;

/** A command's buttons stay off for this long, so that the second click of a double click does nothing. */
export const SETTLE_MS = 700;

/** Gets the event `live` whenever the stream opens. */
export const reconnects = new EventTarget();

export type Filter = CardFilter & { done?: number };

/** Data is not refetched on focus, because the stream says what has changed. */
export const queries: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      refetchOnWindowFocus: false,
      networkMode: 'always',
      retry: (failures: number, error: Error): boolean =>
        failures < 2 && !(error instanceof ApiError && error.status >= 400),
    },
    mutations: { networkMode: 'always' },
  },
});

export function useSession(): UseQueryResult<BoardSession> {
  return useQuery({
    queryKey: ['session'],
    queryFn: (): Promise<BoardSession> => get('session'),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export function useMayAct(): boolean {
  return useSession().data?.access === 'operator';
}

export function useBoard(filter: Filter): UseQueryResult<Board> {
  return useQuery({
    queryKey: ['board', filter],
    queryFn: (): Promise<Board> => get('board', filter),
    placeholderData: keepPreviousData,
    refetchInterval: BACKGROUND_MS,
    refetchIntervalInBackground: true,
  });
}

export function useRun(id: string): UseQueryResult<RunView> {
  return useQuery({ queryKey: ['run', id], queryFn: (): Promise<RunView> => get(`runs/${encodeURIComponent(id)}`) });
}

export interface Sent {
  path: string;
  body?: object;
}

export type Command<T> = UseMutationResult<T, Error, Sent>;

/** Sends a POST, and then refetches the board's data, even if the server refused the request. */
export function useCommand<T = unknown>(onDone?: (value: T, path: string) => void): Command<T> {
  return useWork(async ({ path, body }: Sent) => {
    const value = await post<T>(path, body);
    onDone?.(value, path);
    return value;
  });
}

/** As `useCommand`, for work that makes its own requests. */
export function useWork<T, Input>(work: (input: Input) => Promise<T>): UseMutationResult<T, Error, Input> {
  const mutation = useMutation({
    async mutationFn(input: Input): Promise<T> {
      const refresh = (kind: string): Promise<void> => queries.invalidateQueries({ queryKey: [kind] });
      const settled = new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
      try {
        return await work(input);
      } finally {
        await Promise.all([...['board', 'run', 'loops'].map(refresh), settled]);
      }
    },
  });
  const { error, reset } = mutation;
  useEffect(() => {
    if (!(error instanceof ApiError) || error.status !== 0) return undefined;
    reconnects.addEventListener('live', reset);
    return (): void => reconnects.removeEventListener('live', reset);
  }, [error, reset]);
  return mutation;
}
