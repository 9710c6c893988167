// The properties of each kind of action, and what makes a proposal of that kind valid.

import type { Action, ActionKind, ActionProposal, PermissionFor } from '../journal/action.ts';
import type { Assignment } from '../journal/assignment.ts';
import type { ItemRef } from '../loops/item.ts';
import { matchesName } from '../shared/globs.ts';
import { formatList, oneLine } from '../shared/text.ts';

interface ProposalContext<Kind extends ActionKind = ActionKind> {
  proposal: ActionProposal;
  permission: PermissionFor<Kind>;
  assignment: Assignment;
  /** The proposal's target. */
  item?: ItemRef;
}

export interface ActionRule<Kind extends ActionKind = ActionKind> {
  /** The action delivers a change to the code, so only pawl proposes it, and only for proven work. */
  delivers?: boolean;
  /** After proven work, pawl proposes this action itself, unless the agent already has. */
  followsWork?: boolean;
  /** The action closes its target, so it is performed after the other actions. */
  last?: boolean;
  /** The action is performed on the forge, where text can mention people and close issues, so its text is sanitized. */
  onForge?: boolean;
  /** The description of the action in an agent's prompt. */
  describeForAgent?(permission: PermissionFor<Kind>): string;
  /** Completes a sentence such as "pawl could not …". */
  verb(action: Action): string;
  /** Why the proposal is refused. Falsy if it is valid. */
  whyInvalid(context: ProposalContext<Kind>): string | false | undefined;
}

const noBody = ({ proposal }: Pick<ProposalContext, 'proposal'>): string | false => !proposal.body && 'It has no body.';
const noNumber = ({ item }: Pick<ProposalContext, 'item'>): string | false =>
  !item?.subject?.number && 'Its target is no issue or pull request.';
const noBranch = ({ assignment }: Pick<ProposalContext, 'assignment'>): string | false =>
  !assignment.branch &&
  `The item ${assignment.foreign ? 'is from a fork' : 'names no branch on origin'}, so the work stays here.`;

function badValues({
  proposal: { values = [] },
  permission: { only },
}: ProposalContext<'label'> | ProposalContext<'assign'>): string | false {
  const forbidden = values.filter(
    (value) => only && !only.some((glob) => matchesName(glob.toLowerCase(), value.toLowerCase())),
  );
  if (values.length === 0) return 'It has no values.';
  return forbidden.length > 0 && `The loop does not allow ${formatList(forbidden)}.`;
}

const describeAllowed = ({ only }: { only?: string[] }): string => (only ? `, from ${only.join(', ')}` : '');
const shortCommit = ({ commit }: Action): string => commit?.slice(0, 8) ?? 'the work';
const describeTarget = ({ target }: Action): string => oneLine(target ?? 'the item', 60);

export const ACTION_RULES: { [Kind in ActionKind]: ActionRule<Kind> } = {
  push: {
    delivers: true,
    verb: (action) =>
      `push ${shortCommit(action)} to ${action.newBranch ? `the new branch ${action.newBranch}` : (action.branch ?? 'a branch')}`,
    whyInvalid: noBranch,
  },
  rebase: {
    delivers: true,
    verb: (action) => `replace ${action.branch ?? 'a branch'} with its rebase, ${shortCommit(action)}`,
    whyInvalid: noBranch,
  },
  'open-pr': {
    delivers: true,
    onForge: true,
    whyInvalid: noBranch,
    verb: (action) => `open a pull request of ${shortCommit(action)} into ${action.branch ?? 'a branch'}`,
  },
  comment: {
    followsWork: true,
    onForge: true,
    describeForAgent: () => 'posts `body` on the item, in place of this loop’s earlier comment',
    verb: (action) => `comment on ${describeTarget(action)}`,
    whyInvalid: (context) => noNumber(context) || noBody(context),
  },
  label: {
    onForge: true,
    describeForAgent: (permission) =>
      `adds the labels in \`values\`${describeAllowed(permission) || ', from those that the repository has'}`,
    verb: (action) => `label ${describeTarget(action)}`,
    whyInvalid: (context) => noNumber(context) || badValues(context),
  },
  assign: {
    onForge: true,
    describeForAgent: (permission) => `assigns the logins in \`values\`${describeAllowed(permission)}`,
    verb: (action) => `assign ${describeTarget(action)}`,
    whyInvalid: (context) => noNumber(context) || badValues(context),
  },
  close: {
    onForge: true,
    last: true,
    describeForAgent: ({ cites }) =>
      `closes the item and posts \`body\` as the reason${cites ? `. \`title\` must quote, word for word and as a whole sentence, the rule of ${cites} that it breaks` : ''}`,
    verb: (action) => `close ${describeTarget(action)}`,
    whyInvalid: (context) =>
      noNumber(context) ||
      noBody(context) ||
      (Boolean(context.permission.cites) && !context.proposal.title && 'It names no rule.'),
  },
  'open-issue': {
    onForge: true,
    describeForAgent: () =>
      'opens an issue with `title` and `body`, or rewrites the one that this loop has open for the item',
    verb: () => 'open an issue',
    whyInvalid: (context) => (!context.proposal.title && 'It has no title.') || noBody(context),
  },
  rerun: {
    onForge: true,
    describeForAgent: () =>
      're-runs the item’s failed jobs, for a flake or a fault of the runner. A job is re-run once',
    verb: (action) => `re-run the failed jobs of ${describeTarget(action)}`,
    whyInvalid: ({ item }) =>
      !item?.subject?.reruns?.length && 'Its target has no failed job that has not been re-run already.',
  },
  merge: {
    onForge: true,
    last: true,
    describeForAgent: () => 'merges the pull request, if its CI is green and nothing blocks it',
    verb: (action) => `merge ${describeTarget(action)}`,
    whyInvalid: ({ item }) => item?.subject?.type !== 'pull' && 'Its target is no open pull request.',
  },
  'hand-off': {
    describeForAgent: ({ loop }) => `gives the item to the loop ${loop}, with \`body\` as a note`,
    verb: (action) => `hand ${describeTarget(action)} to another loop`,
    whyInvalid: ({ item }) => !item && 'It has no target.',
  },
  notify: {
    describeForAgent: () => 'sends `body` to the team’s channel',
    verb: () => 'send a notice',
    whyInvalid: noBody,
  },
  command: {
    followsWork: true,
    describeForAgent: ({ description }) =>
      `hands \`title\`, \`body\` and \`values\` to a program${description ? `: ${description}` : ''}`,
    verb: (action) => `run the loop’s command${action.target ? ` for ${describeTarget(action)}` : ''}`,
    whyInvalid: () => undefined,
  },
};

export function ruleFor({ kind }: { kind: string }): ActionRule | undefined {
  return Object.hasOwn(ACTION_RULES, kind) ? (ACTION_RULES[kind as ActionKind] as ActionRule) : undefined;
}

export function describeAction(action: Action): string {
  return ruleFor(action)?.verb(action) ?? action.kind;
}
