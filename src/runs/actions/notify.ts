import type { ActionResult, Channel } from '../../core/journal/action.ts';
import { isWebhookAddress, type Notice, noticePayload } from '../../core/loops/history/notice.ts';
import { createMask, secretValues } from '../../core/security/redact.ts';
import { errorCode, errorMessage } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import type { Env } from '../../process/which.ts';
import type { ActionContext, Performer } from './performer.ts';

const TIMEOUT_MS = 15_000;
/** Error codes which show that nothing was sent. */
const UNSENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|TLS|SSL/;

export const notify: Performer<'notify'> = {
  perform({
    action: { key, title, body },
    permission,
    assignment,
    state,
    repository,
  }: ActionContext<'notify'>): Promise<ActionResult> {
    const text = [title, body].filter(Boolean).join('\n');
    const notice: Notice = {
      key,
      event: 'message',
      loop: assignment.loop?.name,
      run: state.id,
      items: assignment.items,
      text,
    };
    return sendNotice(permission, notice, repository.env);
  },
  happened: async (): Promise<undefined> => undefined,
};

/** The address is a secret, so it never appears in the effect's note. */
export async function sendNotice(channel: Channel, notice: Notice, env: Env): Promise<ActionResult> {
  const url = channel.url ?? env[channel.urlEnv ?? ''];
  if (!url || !isWebhookAddress(url))
    return { status: 'failed', note: `The variable ${channel.urlEnv} holds no http or https address.` };
  const mask = createMask(secretValues(env));
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'idempotency-key': notice.key },
      body: JSON.stringify(noticePayload(channel, notice), (_, value) =>
        typeof value === 'string' ? mask(value) : value,
      ),
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    return response.ok ? { status: 'done' } : { status: 'failed', note: `The webhook answered ${response.status}.` };
  } catch (error) {
    const cause = (error as Error).cause ?? error;
    const why = errorCode(cause) ?? oneLine(errorMessage(cause), 200);
    return UNSENT.test(why)
      ? { status: 'failed', note: `The webhook could not be reached (${why}).` }
      : { status: 'unknown', note: `The webhook gave no answer (${why}).` };
  }
}
