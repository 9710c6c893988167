// opencode's events do not name the model, and do not show that it is waiting to retry a request. Its log on stderr has
// both facts, in lines of `key=value`.
import { oneLine } from '../../core/shared/text.ts';
import { awakeMs } from '../../process/clock.ts';
import type { AgentEvent } from '../adapter.ts';

/** opencode's own pauses between retries are shorter than this, so a longer pause comes from a server's Retry-After. */
const LONGEST_WAIT_MS = 60_000;

export interface OpencodeLog {
  /** The model of the latest request. */
  model(): string | undefined;
  readError(line: string): AgentEvent[] | undefined;
  poll(): AgentEvent[];
}

export function logReader(): OpencodeLog {
  let model: string | undefined;
  let waiting: { since: number; cause: string } | undefined;
  return {
    model: (): string | undefined => model,
    readError(line: string): AgentEvent[] | undefined {
      if (!line.startsWith('timestamp=')) return undefined;
      const fields = parseFields(line);
      if (fields.message === 'stream') {
        model = fields.modelID;
        waiting = undefined;
      }
      if (fields.message !== 'stream error') return fields.level === 'INFO' ? [] : undefined;
      waiting = { since: awakeMs(), cause: (fields['error.error'] ?? '').replace(/^AI_\w+: /, '') };
      return [{ type: 'doing', text: oneLine(`A request failed: ${waiting.cause}`, 200) }];
    },
    poll(): AgentEvent[] {
      if (!waiting || awakeMs() - waiting.since < LONGEST_WAIT_MS) return [];
      const message = `opencode was told to wait: ${waiting.cause}`;
      waiting = undefined;
      return [{ type: 'error', error: { kind: 'rate-limit', message } }];
    },
  };
}

function parseFields(line: string): Record<string, string | undefined> {
  const pairs = [...line.matchAll(/(?:^| )([\w.]+)=(?:"((?:\\.|[^"\\])*)"|(\S*))/g)];
  return Object.fromEntries(pairs.map(([, key, quoted, bare]) => [key, quoted?.replace(/\\(["\\])/g, '$1') ?? bare]));
}
