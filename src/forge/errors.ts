import { OutsideError } from '../core/shared/errors.ts';

/** `status` is absent where no answer came. */
export class ForgeError extends OutsideError {
  readonly status?: number;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

export class RateLimited extends ForgeError {
  readonly until: number;

  constructor(until: number, reserve: boolean) {
    const what = reserve ? 'nearly used up, and pawl keeps the rest for actions' : 'used up';
    super(
      `GitHub’s rate limit is ${what}. pawl asks again after ${new Date(until).toISOString().replace(/\.\d+/, '')}.`,
      429,
    );
    this.until = until;
  }
}

/** For `catch`: these answers mean `fallback`, and every other fault stays one. */
export function orElse<T>(statuses: readonly number[], fallback: T): (error: unknown) => T {
  return (error: unknown): T => {
    if (error instanceof ForgeError && statuses.includes(error.status ?? 0)) return fallback;
    throw error;
  };
}
