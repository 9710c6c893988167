// Rate limits, and the failures that a test asks for.
import { STATUS_CODES } from 'node:http';
import { refusal } from './replies.ts';

const LIMIT = 5000;
const SECONDARY = 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.';
const inSeconds = (seconds) => Math.ceil(Date.now() / 1000 + seconds);

export function faults() {
  const planned = [];
  let quota = { remaining: LIMIT, reset: inSeconds(3600) };

  const controls = {
    rateLimit({ remaining = 0, resetInSeconds = 3600 } = {}) {
      quota = { remaining, reset: inSeconds(resetInSeconds) };
    },
    secondaryLimit({ times = 1, retryAfterSeconds = 1, ...where } = {}) {
      planned.push({ ...where, times, reply: refusal(403, SECONDARY, { 'retry-after': retryAfterSeconds }) });
    },
    /** GraphQL has a limit of its own, and reports it with the status 200. */
    limitGraphql() {
      const headers = { 'x-ratelimit-remaining': 0, 'x-ratelimit-resource': 'graphql' };
      const body = { errors: [{ type: 'RATE_LIMITED', message: 'API rate limit exceeded for user ID 1.' }] };
      planned.push({ path: /graphql/, times: Number.POSITIVE_INFINITY, reply: { status: 200, headers, body } });
    },
    fail({ status = 500, message = STATUS_CODES[status], times = 1, ...where } = {}) {
      planned.push({ ...where, times, reply: refusal(status, message) });
    },
    hang(where = {}) {
      planned.push({ ...where, times: 1, after: true, reply: null });
    },
  };

  function afflicted(request, act) {
    const fault = planned.find(
      ({ times, method = request.method, path = /^/ }) =>
        times > 0 && method.toUpperCase() === request.method && request.path.search(path) >= 0,
    );
    if (!fault) return act();
    fault.times--;
    if (fault.after) act();
    return fault.reply;
  }

  /** Answers with `act` unless a rate limit or a planned failure applies. Null means that no answer is ever sent. */
  function guard(request, act) {
    if (Date.now() >= quota.reset * 1000) quota = { remaining: LIMIT, reset: inSeconds(3600) };
    if (quota.remaining === 0) return refusal(403, 'API rate limit exceeded for user ID 1.');
    const reply = afflicted(request, act);
    if (reply?.status !== 304) quota.remaining--;
    return reply;
  }

  const headers = () => ({
    'x-ratelimit-limit': LIMIT,
    'x-ratelimit-remaining': quota.remaining,
    'x-ratelimit-reset': quota.reset,
    'x-ratelimit-used': LIMIT - quota.remaining,
    'x-ratelimit-resource': 'core',
  });

  return { controls, guard, headers };
}
