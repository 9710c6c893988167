// The notices that a loop sends to people, and when it sends none.

import type { ActionPermission, Channel } from '../../journal/action.ts';
import { endingOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { clip, oneLine } from '../../shared/text.ts';
import { count } from '../../shared/units.ts';
import type { ItemRef } from '../item.ts';
import type { Level } from '../loop.ts';

export interface Notice {
  /** Identifies the event, so that the same notice is sent only once. */
  key: string;
  event: 'ended' | 'needs-human' | 'message' | 'loop';
  loop?: string;
  run?: string;
  outcome?: string;
  items?: ItemRef[];
  text: string;
}

const TEXT_CHARACTERS = 12_000;

/** Where a loop's notices go. At the level `report`, none is sent. */
export function channelOf(permits: readonly ActionPermission[], level: Level): Channel | undefined {
  const permit = permits.find((each) => each.kind === 'notify');
  return permit && level !== 'report' ? { url: permit.url, urlEnv: permit.urlEnv, format: permit.format } : undefined;
}

/**
 * The notice for a run's ending. There is none if a person stopped the run, it found nothing, or its agent has already
 * sent one.
 */
export function endingNotice(state: RunState): Notice | undefined {
  const { id } = state;
  const { assignment } = state.spec;
  const { report, actionPlan } = state.delivery;
  const ending = endingOf(state);
  if (!ending || !assignment?.loop || ending.outcome === 'stopped' || ending.outcome === 'already-met')
    return undefined;
  const told = actionPlan?.actions.some(({ kind, status }) => kind === 'notify' && status === 'done');
  if (ending.cause === 'login' || (ending.outcome === 'reported' && (report?.quiet || told))) return undefined;
  const { items, loop, level } = assignment;
  const waits = ending.outcome === 'needs-human';
  const lines = [
    `${loop.name}: ${items.length === 1 ? oneLine(items[0]?.title ?? '', 200) : count(items.length, 'item')}`,
    actionPlan?.actions.find(({ url, commit }) => url && commit)?.url ?? (items.length === 1 && items[0]?.url),
    // Below `auto`, an agent's report is not sent anywhere without approval.
    report && level === 'auto' && !waits ? report.text : `${ending.outcome}: ${ending.reason}`,
    `pawl show ${id}${ending.approval ? `, then pawl approve ${id} or pawl reject ${id}` : ''}`,
  ];
  return {
    key: `${id}-${state.time.endedAt}`,
    event: waits ? 'needs-human' : 'ended',
    loop: loop.name,
    run: id,
    outcome: ending.outcome,
    items,
    text: lines.filter(Boolean).join('\n'),
  };
}

/**
 * The body of the request. For Slack, the text is escaped so that it cannot become a mention, a disguised link or
 * markup.
 */
export function noticePayload({ format }: Channel, notice: Notice): object {
  const text = clip(notice.text, TEXT_CHARACTERS);
  if (format === 'json') return { ...notice, text };
  return { text: text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'), mrkdwn: false };
}

/** `fetch` refuses an address with a login in it. */
export function isWebhookAddress(url: string): boolean {
  return /^https?:\/\/[^@/]+(\/|$)/i.test(url) && URL.canParse(url);
}
