import type { AgentError } from '../../core/journal/agent.ts';
import { oneLine } from '../../core/shared/text.ts';
import type { AgentEvent } from '../adapter.ts';
import type { ClaudeResult, ClaudeRetry } from './protocol.ts';

/** pawl lets the CLI wait this long by itself, because ending the CLI loses a context that has been paid for. */
const LONGEST_WAIT_MS = 60_000;
const LOGIN_HINT = 'Check the key, or run `claude auth login`.';
/** Anthropic has announced that bare mode will become the default for `--print`. */
const BARE_HINT =
  'If `claude auth status` shows your plan, Claude Code ran in bare mode, which ignores that login. ' +
  'Remove CLAUDE_CODE_SIMPLE from its settings, go back to an earlier version, or set ANTHROPIC_API_KEY.';

export interface ErrorTracker {
  /** A request of the main agent has ended. `cause` is the CLI's name for the error, or undefined after a success. */
  replied(cause: string | undefined): void;
  /** A subscription's limit is reached until this time, in epoch seconds. Undefined clears the limit. */
  limitedUntil(resetsAt: number | undefined): void;
  retrying(retry: ClaudeRetry): AgentEvent;
  failed(result: ClaudeResult): AgentError;
}

export function errorTracker(): ErrorTracker {
  let cause: string | undefined;
  let resetsAt: number | undefined;
  let waitedMs = 0;
  let refusals = 0;
  const limit = (message: string, delayMs?: number): AgentError => {
    const untilResetMs = resetsAt ? resetsAt * 1000 - Date.now() : 0;
    const retryAfterMs = untilResetMs > 0 ? untilResetMs : delayMs;
    if (retryAfterMs === undefined) return { kind: 'rate-limit', message };
    return { kind: 'rate-limit', message, retryAfterMs };
  };
  return {
    replied(named: string | undefined): void {
      cause = named;
      waitedMs = 0;
      refusals = 0;
    },
    limitedUntil(time: number | undefined): void {
      resetsAt = time;
    },
    retrying({ error, error_status, retry_delay_ms }: ClaudeRetry): AgentEvent {
      const kind = errorKind(error, error_status);
      const why = error_status ? `${error}, HTTP ${error_status}` : error;
      // The first refusal may be caused by an expired token, which the CLI renews before it tries again.
      if (kind === 'auth' && ++refusals > 1) {
        return { type: 'error', error: { kind, message: `Claude Code was refused (${why}). ${LOGIN_HINT}` } };
      }
      if (kind === 'rate-limit') waitedMs += retry_delay_ms;
      if (waitedMs > LONGEST_WAIT_MS) {
        return { type: 'error', error: limit('Claude Code is rate limited.', Math.ceil(retry_delay_ms)) };
      }
      return { type: 'doing', text: `Trying again in ${Math.ceil(retry_delay_ms / 1000)}s (${why})` };
    },
    failed(result: ClaudeResult): AgentError {
      const message = oneLine(result.result || result.errors.join(' ') || result.subtype, 500);
      const kind = errorKind(cause, result.api_error_status);
      if (kind === 'auth' && message.startsWith('Not logged in')) return { kind, message: `${message}. ${BARE_HINT}` };
      return kind === 'rate-limit' ? limit(message) : { kind, message };
    },
  };
}

function errorKind(cause: string | undefined, status: number | null | undefined): AgentError['kind'] {
  if (cause === 'authentication_failed' || cause === 'billing_error' || status === 401 || status === 402) return 'auth';
  // With a subscription, the CLI also reports an overloaded server (HTTP 529) as a rate limit.
  return status === 429 || (cause === 'rate_limit' && status !== 529) ? 'rate-limit' : 'other';
}
