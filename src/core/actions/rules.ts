// What each kind of action is, and what a proposal of it must have.

import type { Action, ActionKind, PermissionFor, Proposal } from '../journal/action.ts';
import type { Assignment } from '../journal/assignment.ts';
import type { ItemRef } from '../loops/item.ts';
import { matchesName } from '../shared/globs.ts';
import { listOf, oneLine } from '../shared/text.ts';

export interface Case<Kind extends ActionKind = ActionKind> {
  proposal: Proposal;
  permit: PermissionFor<Kind>;
  order: Assignment;
  /** Its target. */
  item?: ItemRef;
}

export interface Rule<Kind extends ActionKind = ActionKind> {
  /** It delivers a change, so pawl alone proposes it, and only for proven work. */
  delivers?: boolean;
  /** After proven work pawl proposes one, unless the agent did. */
  followsWork?: boolean;
  /** It ends its target, and so comes after the others. */
  last?: boolean;
  /** It is performed on GitHub, where text can mention people and close issues. */
  onGitHub?: boolean;
  /** What an agent is told about it. */
  told?(permit: PermissionFor<Kind>): string;
  /** As in "pawl could not …". */
  verb(action: Action): string;
  fault(given: Case<Kind>): string | false | undefined;
}

const noBody = ({ proposal }: Pick<Case, 'proposal'>): string | false => !proposal.body && 'It has no body.';
const noNumber = ({ item }: Pick<Case, 'item'>): string | false =>
  !item?.subject?.number && 'Its target is no issue or pull request.';
const noBranch = ({ order }: Pick<Case, 'order'>): string | false =>
  !order.branch &&
  `The item ${order.foreign ? 'is from a fork' : 'names no branch on origin'}, so the work stays here.`;

function badValues({ proposal: { values = [] }, permit: { only } }: Case<'label'> | Case<'assign'>): string | false {
  const stray = values.filter(
    (value) => only && !only.some((glob) => matchesName(glob.toLowerCase(), value.toLowerCase())),
  );
  return values.length === 0 ? 'It has no values.' : stray.length > 0 && `The loop does not allow ${listOf(stray)}.`;
}

const among = ({ only }: { only?: string[] }): string => (only ? `, from ${only.join(', ')}` : '');
const short = ({ commit }: Action): string => commit?.slice(0, 8) ?? 'the work';
const of = ({ target }: Action): string => oneLine(target ?? 'the item', 60);

export const RULES: { [Kind in ActionKind]: Rule<Kind> } = {
  push: {
    delivers: true,
    verb: (action) => `push ${short(action)} to ${action.branch ?? 'a branch'}`,
    fault: noBranch,
  },
  rebase: {
    delivers: true,
    verb: (action) => `replace ${action.branch ?? 'a branch'} with its rebase, ${short(action)}`,
    fault: noBranch,
  },
  'open-pr': {
    delivers: true,
    onGitHub: true,
    fault: noBranch,
    verb: (action) => `open a pull request of ${short(action)} into ${action.branch ?? 'a branch'}`,
  },
  comment: {
    followsWork: true,
    onGitHub: true,
    told: () => 'posts `body` on the item, in place of this loop’s earlier comment',
    verb: (action) => `comment on ${of(action)}`,
    fault: (given) => noNumber(given) || noBody(given),
  },
  label: {
    onGitHub: true,
    told: (permit) => `adds the labels in \`values\`${among(permit) || ', from those that the repository has'}`,
    verb: (action) => `label ${of(action)}`,
    fault: (given) => noNumber(given) || badValues(given),
  },
  assign: {
    onGitHub: true,
    told: (permit) => `assigns the logins in \`values\`${among(permit)}`,
    verb: (action) => `assign ${of(action)}`,
    fault: (given) => noNumber(given) || badValues(given),
  },
  close: {
    onGitHub: true,
    last: true,
    told: ({ cites }) =>
      `closes the item and posts \`body\` as the reason${cites ? `. \`title\` must quote, word for word and as a whole sentence, the rule of ${cites} that it breaks` : ''}`,
    verb: (action) => `close ${of(action)}`,
    fault: (given) =>
      noNumber(given) || noBody(given) || (Boolean(given.permit.cites) && !given.proposal.title && 'It names no rule.'),
  },
  'open-issue': {
    onGitHub: true,
    told: () => 'opens an issue with `title` and `body`, or rewrites the one that this loop has open for the item',
    verb: () => 'open an issue',
    fault: (given) => (!given.proposal.title && 'It has no title.') || noBody(given),
  },
  rerun: {
    onGitHub: true,
    told: () => 're-runs the item’s failed jobs, for a flake or a fault of the runner. A job is re-run once',
    verb: (action) => `re-run the failed jobs of ${of(action)}`,
    fault: ({ item }) =>
      !item?.subject?.reruns?.length && 'Its target has no failed job that has not been re-run already.',
  },
  merge: {
    onGitHub: true,
    last: true,
    told: () => 'merges the pull request, if its CI is green and nothing blocks it',
    verb: (action) => `merge ${of(action)}`,
    fault: ({ item }) => item?.subject?.type !== 'pull' && 'Its target is no open pull request.',
  },
  'hand-off': {
    told: ({ loop }) => `gives the item to the loop ${loop}, with \`body\` as a note`,
    verb: (action) => `hand ${of(action)} to another loop`,
    fault: ({ item }) => !item && 'It has no target.',
  },
  notify: { told: () => 'sends `body` to the team’s channel', verb: () => 'send a notice', fault: noBody },
  command: {
    followsWork: true,
    told: ({ description }) =>
      `hands \`title\`, \`body\` and \`values\` to a program${description ? `: ${description}` : ''}`,
    verb: (action) => `run the loop’s command${action.target ? ` for ${of(action)}` : ''}`,
    fault: () => undefined,
  },
};

export function ruleFor({ kind }: { kind: string }): Rule | undefined {
  return Object.hasOwn(RULES, kind) ? (RULES[kind as ActionKind] as Rule) : undefined;
}

export function describeAction(action: Action): string {
  return ruleFor(action)?.verb(action) ?? action.kind;
}
