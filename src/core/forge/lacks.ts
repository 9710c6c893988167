// What a loop asks for that its forge does not have.

import type { ActionPermission } from '../journal/action.ts';
import type { Loop } from '../loops/loop.ts';
import { formatList } from '../shared/text.ts';

export interface ForgeLacks {
  actions: readonly ActionPermission['kind'][];
  /** Names from `FORGE_EVENTS`. */
  events: readonly string[];
}

/** The loop still runs, so that one file serves on every forge. Undefined if the forge has all that the loop names. */
export function describeLacks(
  { permits, on }: Loop,
  { name, lacks }: { name: string; lacks?: ForgeLacks },
): string | undefined {
  const actions = permits.map(({ kind }) => kind).filter((kind) => lacks?.actions.includes(kind));
  const events = (on.github?.events ?? []).filter((event) => lacks?.events.includes(event.replace(/\..*/, '')));
  const sentences = [
    actions.length > 0 && `${name} has no way to perform ${formatList(actions)}, so that is refused.`,
    events.length > 0 && `${name} has no event ${formatList(events)}, so the loop never fires on that.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}
