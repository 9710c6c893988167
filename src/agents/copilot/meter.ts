// Copilot CLI prints no tokens. Its session file records them after every response, and has the totals at its end.
import fs from 'node:fs';
import path from 'node:path';
import type { AgentEvent } from '../adapter.ts';
import { LINE_BYTES, parseLine } from '../shared/json-line.ts';
import { combineTokens, NO_TOKENS, type PriceLookup, spendReporter, type TokenUse } from '../shared/prices.ts';
import { followFiles } from '../shared/tail-file.ts';
import { type SavedLine, savedLine, toTokenUse } from './protocol.ts';

const NO_LIVE_USAGE_WARNING =
  "Copilot CLI's usage could not be read while it worked, so budgets apply only between its turns.";

/** Returns a function that gives the spend since its last call. `home` is the call's own. */
export function copilotMeter(home: string, priceOf: PriceLookup): () => AgentEvent[] {
  const report = spendReporter(priceOf);
  const counted = new Map<string, TokenUse>();
  const events: AgentEvent[] = [];

  const spend = (model: string, use: TokenUse): AgentEvent[] => {
    counted.set(model, combineTokens(counted.get(model) ?? NO_TOKENS, use, 1));
    return report(model, use);
  };

  const toEvents = (saved: SavedLine): AgentEvent[] => {
    if (saved.type === 'session.usage_record') return spend(saved.data.usage.model, toTokenUse(saved.data.usage));
    const noLiveUsage = counted.size === 0;
    const unseen = Object.entries(saved.data.modelMetrics).flatMap(([model, { usage }]) =>
      spend(model, combineTokens(toTokenUse(usage), counted.get(model) ?? NO_TOKENS, -1)),
    );
    return noLiveUsage && unseen.length > 0 ? [...unseen, { type: 'warning', text: NO_LIVE_USAGE_WARNING }] : unseen;
  };

  const onLine = (line: Buffer): void => {
    const saved = line.includes('"usage"') ? savedLine.safeParse(parseLine(line).message).data : undefined;
    if (saved) events.push(...toEvents(saved));
  };

  const readNew = followFiles(() => sessionFiles(home), LINE_BYTES, onLine);
  return (): AgentEvent[] => {
    readNew();
    return events.splice(0);
  };
}

function sessionFiles(home: string): string[] {
  const folder = path.join(home, 'session-state');
  try {
    return fs.readdirSync(folder).map((session) => path.join(folder, session, 'events.jsonl'));
  } catch {
    return [];
  }
}
