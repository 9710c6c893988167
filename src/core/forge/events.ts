// A forge's events, which come by webhook or by polling, and how pawl recognizes the events that it caused itself.
import { ITEM_LIMITS, type Item, truncateMiddle } from '../loops/item.ts';
import { readMarkerKey } from './markers.ts';
import type { Authored } from './types.ts';

/** The events that a loop file may name. Each can also be found by polling. */
export const FORGE_EVENTS: readonly string[] = [
  'issues',
  'pull_request',
  'push',
  'workflow_run',
  'issue_comment',
  'pull_request_review',
  'pull_request_review_comment',
  'check_suite',
  'check_run',
  'deployment',
  'deployment_status',
  'release',
];

/** An event's JSON, in the forge's own shape. Only that forge's code looks inside it. */
export type EventPayload = Record<string, unknown>;

/** What pawl reads from an event's payload. */
export interface ForgeEvent {
  payload: EventPayload;
  /** Such as `opened`, `labeled`, `assigned` or `closed`. */
  action?: string;
  /** The issue or pull request that the event is about. */
  about?: { number?: number; isPull: boolean; title?: string; url?: string };
  /** The text of the issue, if the event is about an issue. */
  issueBody?: string;
  /** The comment or review that the event reports. */
  comment?: Authored;
  /** The post that was written or edited: `comment`, or else an issue or a pull request. */
  post?: Authored;
  pushedCommit?: string;
  label?: string;
  assignee?: string;
  /** The event is about a run of the workflow in which pawl itself runs. */
  isFromOwnWorkflow?: boolean;
  /** For an event about a check of the forge's own CI, whose payload does not name the workflow. */
  checkSuite?: number;
}

/** `wanted` holds names such as `issues` and `issues.opened`. */
export function isWantedEvent(wanted: readonly string[], name: string | undefined, { action }: ForgeEvent): boolean {
  return wanted.includes(name ?? '') || wanted.includes(`${name}.${action}`);
}

/** For a loop without a source, each event is an item. */
export function eventToItem(id: string, name: string, { payload, action, about }: ForgeEvent): Item {
  let title = [name, action].filter(Boolean).join('.');
  if (about?.number) title += ` on #${about.number}`;
  if (about?.title) title += `: ${about.title}`;
  return {
    id,
    title,
    revision: '',
    body: truncateMiddle(JSON.stringify(payload), ITEM_LIMITS.body),
    data: { ...payload },
    url: about?.url,
    outside: true,
    subject: { type: 'other', number: about?.number, isPull: about?.isPull },
  };
}

/**
 * The key under which pawl records an action that has no text to carry a marker. The record is written before the
 * action, so that pawl can recognize the event that follows.
 */
export function ownActionKey(
  what: 'pushed' | 'labeled' | 'assigned' | 'closed',
  ...parts: (string | number | undefined)[]
): string {
  return ['did', what, ...parts].join(' ').toLowerCase();
}

/** If pawl caused the event, it has recorded one of these keys. */
export function possibleOwnActionKeys(event: ForgeEvent): string[] {
  const { action, pushedCommit } = event;
  const number = event.about?.number;
  if (pushedCommit) return [ownActionKey('pushed', pushedCommit)];
  if (action === 'labeled') {
    // An issue that pawl opens with labels has no number before that, so it is recorded under the key in its marker.
    const targets = [number, readMarkerKey(event.issueBody)].filter(Boolean);
    return targets.map((target) => ownActionKey(action, target, event.label));
  }
  if (action === 'assigned') return [ownActionKey(action, number, event.assignee)];
  if (action === 'closed') return [ownActionKey(action, number)];
  return [];
}
