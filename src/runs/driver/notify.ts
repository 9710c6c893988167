// Tells the user that a run has ended, wherever its goal's `notify` says.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel } from '../../core/journal/action.ts';
import type { Notice } from '../../core/loops/history/notice.ts';
import { channelFor, noticeOfEnding } from '../../core/run/notice.ts';
import { clip } from '../../core/shared/text.ts';
import { showOnDesktop } from '../../process/desktop-notice.ts';
import type { Env } from '../../process/which.ts';
import { sendNotice } from '../actions/notify.ts';
import type { Host } from '../host.ts';
import type { Journal } from '../journal.ts';

/** A webhook that refused a notice gets it again after each of these pauses. */
const RETRY_MS = [500, 2000];

export async function notifyOfEnding({ env, worker }: Host, journal: Journal): Promise<void> {
  const targets = journal.state.spec.goal.notify ?? [];
  const notice = noticeOfEnding(journal.state);
  if (!notice) return;
  const failures = await Promise.all(
    targets.map((target) => {
      if (target !== 'desktop') return post(channelFor(target, env), notice, env);
      // Nobody sits at a worker.
      return worker ? undefined : showOnDesktop(`pawl ${notice.run}`, clip(notice.text, 400), env);
    }),
  );
  const warnings = failures.flatMap((failure) => (failure ? `A notice was not delivered. ${failure}` : []));
  await journal.append(warnings.map((text) => ({ type: 'warned', text })));
}

/** A notice that may have arrived is not sent again. */
async function post(channel: Channel, notice: Notice, env: Env): Promise<string | undefined> {
  let sent = await sendNotice(channel, notice, env);
  for (const pause of RETRY_MS) {
    if (sent.status !== 'failed') break;
    await sleep(pause);
    sent = await sendNotice(channel, notice, env);
  }
  return sent.note;
}
