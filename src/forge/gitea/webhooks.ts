// Gitea's webhooks. It sends GitHub's headers beside its own, and has other names for some events and actions.

import type { EventPayload, ForgeEvent } from '../../core/forge/events.ts';
import type { DeliveryHeaders, WebhookFormat } from '../forge.ts';
import { HUB_SIGNATURE } from '../hub-signature.ts';
import { toAuthored } from './convert.ts';
import type { CommentJson, IssueJson, LabelJson, PullJson, UserJson } from './types.ts';

const EVENT_NAMES: Record<string, string> = {
  pull_request_approved: 'pull_request_review',
  pull_request_rejected: 'pull_request_review',
  pull_request_comment: 'pull_request_review',
  status: 'workflow_run',
};

const ACTION_NAMES: Record<string, string> = {
  synchronized: 'synchronize',
  label_updated: 'labeled',
  label_cleared: 'unlabeled',
  reviewed: 'submitted',
};

/** The fields that pawl reads, from the payloads of all events. */
interface Payload {
  action?: string;
  after?: string;
  /** Of a commit status. */
  state?: string;
  sender?: UserJson;
  issue?: Partial<IssueJson>;
  pull_request?: Partial<PullJson>;
  comment?: Partial<CommentJson>;
  review?: { content?: string } | null;
  changes?: { added_labels?: LabelJson[] | null; removed_labels?: LabelJson[] | null };
}

export const webhooks: WebhookFormat = {
  ...HUB_SIGNATURE,
  sharedPath: 'gitea',
  sharedSecretEnv: 'GITEA_WEBHOOK_SECRET',

  readHeaders(headers: Headers): DeliveryHeaders {
    const event = headers.get('x-github-event') ?? undefined;
    return {
      id: headers.get('x-github-delivery') ?? undefined,
      event: event && (EVENT_NAMES[event] ?? event),
      isPing: false,
    };
  },

  readEvent(payload: EventPayload): ForgeEvent {
    const { after, sender, issue, pull_request: pull, comment, review, changes } = payload as Payload;
    const action = readAction(payload);
    const about = issue ?? pull;
    const reply = comment ?? (review ? { body: review.content, user: sender } : undefined);
    const post = reply ?? (action === 'opened' || action === 'edited' ? about : undefined);
    return {
      payload,
      action,
      about: about
        ? {
            number: about.number,
            isPull: Boolean(pull ?? issue?.pull_request),
            title: about.title,
            url: about.html_url,
          }
        : undefined,
      issueBody: issue?.body,
      comment: reply ? toAuthored(reply) : undefined,
      post: post ? toAuthored(post) : undefined,
      pushedCommit: after ?? (action === 'synchronize' ? pull?.head?.sha : undefined),
      label: (changes?.added_labels ?? about?.labels)?.at(-1)?.name,
      assignee: about?.assignees?.at(-1)?.login,
    };
  },
};

function readAction({ action, state, changes }: Payload): string | undefined {
  if (!action) return state && (state === 'pending' ? 'in_progress' : 'completed');
  const onlyRemoves = changes?.removed_labels?.length && !changes.added_labels?.length;
  return onlyRemoves ? 'unlabeled' : (ACTION_NAMES[action] ?? action);
}
