import { LogLevel, WebClient } from '@slack/web-api';
import { ITEM_LIMITS, type Item, shortened } from '../../core/loops/item.ts';
import type { SourceOf } from '../../core/loops/source.ts';
import { errorMessage, InputError, OutsideError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import type { Env } from '../../process/which.ts';

const HINTS: Record<string, string> = {
  not_in_channel: 'Invite the app to the channel.',
  missing_scope: 'The token needs channels:history, or groups:history for a private channel.',
};

/** What people have written in a channel. Apps' messages, pawl's own notices among them, and replies in threads are left out. */
export async function slackItems(env: Env, { channel, tokenEnv, sinceMs }: SourceOf<'slack'>): Promise<Item[]> {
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
      for (const { ts, user, text } of (page.messages ?? []).filter(
        (each) => !each.bot_id && (!each.subtype || each.subtype === 'file_share'),
      )) {
        if (text)
          items.push({
            id: `slack-${channel}-${ts}`,
            title: `${user} in Slack: ${oneLine(text, 80)}`,
            revision: '',
            body: shortened(text, 8000),
            outside: true,
          });
      }
      cursor = page.response_metadata?.next_cursor;
    } while (cursor && items.length < ITEM_LIMITS.items);
  } catch (error) {
    const code = (error as { data?: { error?: string } }).data?.error;
    throw new OutsideError(
      `Slack would not list ${channel}: ${code ?? oneLine(errorMessage(error), 200)}. ${HINTS[code ?? ''] ?? ''}`.trim(),
    );
  }
  return items.reverse();
}
