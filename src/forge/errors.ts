import { OutsideError } from '../core/shared/errors.ts';

export class ForgeError extends OutsideError {
  /** The HTTP status. Absent if no usable answer came. */
  readonly status?: number;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

export class RateLimited extends ForgeError {
  readonly until: number;

  /** With `isReserve`, some requests are left, but they are reserved for actions. */
  constructor(forgeName: string, until: number, isReserve: boolean) {
    const what = isReserve ? 'nearly used up, and pawl keeps the rest for actions' : 'used up';
    const time = new Date(until).toISOString().replace(/\.\d+/, '');
    super(`${forgeName}’s rate limit is ${what}. pawl asks again after ${time}.`, 429);
    this.until = until;
  }
}

/** The caller needs every entry of a list, and the list has more entries than pawl reads. */
export class ListTooLong extends ForgeError {}

/** Whether the request failed because of the one thing that it asked for. Other requests may work, but a retry will not. */
export function isRefusal(error: unknown): error is ForgeError {
  return error instanceof ListTooLong || hasStatus(error, [403, 404, 410, 422]);
}

/** Whether the forge failed or did not answer. A write may then have happened or not. */
export function isServerFailure(error: unknown): boolean {
  if (error instanceof ListTooLong) return false;
  return error instanceof ForgeError && (error.status ?? 500) >= 500;
}

export function hasStatus(error: unknown, statuses: readonly number[]): error is ForgeError {
  return error instanceof ForgeError && statuses.includes(error.status ?? 0);
}

/** A handler for `catch`. It returns `fallback` for these statuses, and throws any other error again. */
export function fallbackOn<T>(statuses: readonly number[], fallback: T): (error: unknown) => T {
  return (error: unknown): T => {
    if (hasStatus(error, statuses)) return fallback;
    throw error;
  };
}
