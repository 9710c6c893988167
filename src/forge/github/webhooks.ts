// The headers, the signature and the payloads of GitHub's webhooks.

import type { EventPayload, ForgeEvent } from '../../core/forge/events.ts';
import type { DeliveryHeaders, WebhookFormat } from '../forge.ts';
import { HUB_SIGNATURE } from '../hub-signature.ts';
import { toAuthored } from './convert.ts';
import { isOwnWorkflow } from './own-workflow.ts';
import type { CommentJson, IssueJson, Label, PullJson, ReviewJson } from './types.ts';

/** The fields that pawl reads, from the payloads of all events. */
interface Payload {
  action?: string;
  after?: string;
  issue?: Partial<IssueJson>;
  pull_request?: Partial<PullJson>;
  comment?: Partial<CommentJson>;
  review?: Partial<ReviewJson>;
  label?: Partial<Label>;
  assignee?: IssueJson['user'];
  workflow?: { path?: string } | null;
  workflow_run?: { path?: string } | null;
  check_suite?: { id?: number; app?: { slug?: string } };
  check_run?: { check_suite?: { id?: number }; app?: { slug?: string } };
}

export const webhooks: WebhookFormat = {
  sharedPath: 'github',
  sharedSecretEnv: 'GITHUB_WEBHOOK_SECRET',
  ...HUB_SIGNATURE,

  readHeaders(headers: Headers): DeliveryHeaders {
    const event = headers.get('x-github-event') ?? undefined;
    return { id: headers.get('x-github-delivery') ?? undefined, event, isPing: event === 'ping' };
  },

  readEvent(payload: EventPayload): ForgeEvent {
    const { action, after, issue, pull_request: pull, comment, review, label, assignee } = payload as Payload;
    const about = issue ?? pull;
    const reply = comment ?? review;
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
      issueBody: issue?.body ?? undefined,
      comment: reply ? toAuthored(reply) : undefined,
      post: post ? toAuthored(post) : undefined,
      pushedCommit: after,
      label: label?.name,
      assignee: assignee?.login,
      ...readWorkflow(payload),
    };
  },
};

function readWorkflow(payload: Payload): Pick<ForgeEvent, 'isFromOwnWorkflow' | 'checkSuite'> {
  const { workflow, workflow_run: run, check_suite: suite, check_run: check } = payload;
  const id = (check?.check_suite ?? suite)?.id;
  const isFromActions = (check ?? suite)?.app?.slug === 'github-actions';
  return {
    isFromOwnWorkflow: isOwnWorkflow(run ?? {}) || isOwnWorkflow(workflow ?? {}),
    checkSuite: isFromActions && Number.isSafeInteger(id) ? id : undefined,
  };
}
