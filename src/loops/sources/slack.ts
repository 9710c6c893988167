import { LogLevel, WebClient } from '@slack/web-api';
import { ITEM_LIMITS, type Item, truncateMiddle } from '../../core/loops/item.ts';
import type { SourceOf } from '../../core/loops/source.ts';
import { errorMessage, InputError, OutsideError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import type { SourceContext } from './types.ts';

const HINTS: Record<string, string> = {
  not_in_channel: 'Invite the app to the channel.',
  missing_scope: 'The token needs channels:history, or groups:history for a private channel.',
};

/** Lists what people wrote in a channel. Replies in threads and messages from apps, such as pawl's notices, are left out. */
export async function listSlackItems(
  { project, omissions }: SourceContext,
  { channel, tokenEnv, sinceMs }: SourceOf<'slack'>,
): Promise<Item[]> {
  const { env } = project;
  if (!env[tokenEnv]) throw new InputError(`The Slack source needs a token in ${tokenEnv}.`);
  const quiet = (): void => {};
  const client = new WebClient(env[tokenEnv], {
    slackApiUrl: env.SLACK_API_URL?.replace(/\/*$/, '/'),
    timeout: 60_000,
    retryConfig: { retries: 2 },
    logger: {
      debug: quiet,
      info: quiet,
      warn: quiet,
      error: quiet,
      setLevel: quiet,
      setName: quiet,
      getLevel: (): LogLevel => LogLevel.ERROR,
    },
  });
  const items: Item[] = [];
  const oldest = String(Math.floor((Date.now() - sinceMs) / 1000));
  try {
    let cursor: string | undefined;
    do {
      const page = await client.conversations.history({ channel, oldest, limit: 200, cursor });
      for (const { ts, user, text, bot_id: bot, subtype } of page.messages ?? []) {
        const isFromPerson = !bot && (!subtype || subtype === 'file_share');
        if (isFromPerson && text)
          items.push({
            id: `slack-${channel}-${ts}`,
            title: `${user} in Slack: ${oneLine(text, 80)}`,
            revision: '',
            body: truncateMiddle(text, 8000),
            outside: true,
          });
      }
      cursor = page.response_metadata?.next_cursor;
    } while (cursor && items.length < ITEM_LIMITS.items);
    if (cursor) omissions.push({ item: channel, reason: `pawl read only the latest ${items.length} messages.` });
  } catch (error) {
    const code = (error as { data?: { error?: string } }).data?.error;
    throw new OutsideError(
      `Slack would not list ${channel}: ${code ?? oneLine(errorMessage(error), 200)}. ${HINTS[code ?? ''] ?? ''}`.trim(),
    );
  }
  return items.reverse();
}
