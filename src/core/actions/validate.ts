// Turns proposals into an action plan. Their kind, target and count are checked against the run's permissions.

import { describeChangeForReview, describeUnpushedChange } from '../forge/pr-body.ts';
import { sanitize, sanitizeTitle } from '../forge/sanitize.ts';
import { commitMessageOf, firstLine, messageFromText } from '../git/message.ts';
import type { Action, ActionProposal } from '../journal/action.ts';
import { newBranchOf } from '../journal/action.ts';
import type { Assignment } from '../journal/assignment.ts';
import type { Checkpoint } from '../journal/checkpoint.ts';
import type { RunState } from '../journal/state.ts';
import type { Mask } from '../security/redact.ts';
import { clip, oneLine, stripControlCharacters } from '../shared/text.ts';
import { ACTION_RULES, ruleFor } from './rules.ts';

const MAX_PROPOSALS = 200;
const BODY_CHARACTERS = 30_000;

/** Reads the proposals from an agent's answer, as text of limited length. They are validated later. */
export function readProposals(answer: unknown, mask: Mask): ActionProposal[] {
  const { actions } = Object(answer) as Record<string, unknown>;
  const text = (value: unknown, limit: number): string | undefined => {
    if (typeof value !== 'string' && typeof value !== 'number') return undefined;
    return clip(stripControlCharacters(mask(String(value))).trim(), limit) || undefined;
  };
  return (Array.isArray(actions) ? actions : []).slice(0, MAX_PROPOSALS).map((entry): ActionProposal => {
    const { kind, target, item, issue, number, title, body, values, labels, assignees } = Object(entry) as Record<
      string,
      unknown
    >;
    const list = [values ?? labels ?? assignees ?? []]
      .flat()
      .slice(0, 50)
      .flatMap((value) => text(value, 200) ?? []);
    return {
      kind: oneLine(text(kind, 60) ?? 'unnamed', 60),
      target: text(target ?? item ?? issue ?? number, 500),
      title: text(title, 250),
      body: text(body, BODY_CHARACTERS),
      ...(list.length > 0 && { values: list }),
    };
  });
}

/** The actions for the work in `checkpoint`, with pawl's own `summary` of it, or for a report if `summary` is undefined. */
export function validateActions(
  state: RunState,
  assignment: Assignment,
  checkpoint: Checkpoint,
  summary: string | undefined,
): Action[] {
  const own = makeOwnProposals(state, assignment, checkpoint, summary);
  const proposals = [...own, ...state.delivery.proposals].sort((a, b) => sortPosition(a) - sortPosition(b));
  const accepted: ActionProposal[] = [];
  // The actions of a revision are not repeats of the earlier ones.
  const round = state.steering.revision ? `-r${state.steering.revision.number}` : '';
  const newBranch = newBranchOf(assignment.permits);
  return proposals.map((given, at): Action => {
    const proposal = {
      ...(own.includes(given) ? given : sanitizeProposal(given)),
      target: resolveTarget(given, assignment),
    };
    const action = { ...proposal, key: `pawl-${state.id}-${state.time.createdAt.toString(36)}${round}-${at + 1}` };
    const note = whyRefused(proposal, assignment, own.includes(given), accepted);
    if (!note) accepted.push(proposal);
    if (assignment.level === 'report') return { ...action, status: 'kept', note };
    if (note) return { ...action, status: 'refused', note };
    return {
      ...action,
      status: 'pending',
      ...(ruleFor(proposal)?.delivers && { branch: assignment.branch, commit: checkpoint.commit }),
      ...(proposal.kind === 'push' && newBranch && { newBranch }),
    };
  });
}

/** Actions that deliver the work come first, and those that close their target come last. */
function sortPosition(proposal: ActionProposal): number {
  const rule = ruleFor(proposal);
  if (rule?.delivers) return -1;
  return rule?.last ? 1 : 0;
}

/** A proposal may name an issue or a pull request by its number, as well as by the item's id. */
function resolveTarget({ target }: ActionProposal, { items }: Assignment): string | undefined {
  if (target === undefined) return items.length === 1 ? items[0]?.id : undefined;
  const named =
    items.find(({ id }) => id === target) ??
    items.find(({ subject }) => String(subject?.number) === target.replace(/^#/, ''));
  return named?.id ?? target;
}

function sanitizeProposal(proposal: ActionProposal): ActionProposal {
  const { title, body } = proposal;
  return ruleFor(proposal)?.onForge
    ? { ...proposal, title: title && sanitizeTitle(title), body: body && sanitize(body) }
    : proposal;
}

function makeOwnProposals(
  state: RunState,
  assignment: Assignment,
  checkpoint: Checkpoint,
  summary: string | undefined,
): ActionProposal[] {
  if (assignment.job === 'report') return [];
  // A rebase on which the checks pass is delivered even if the run ends with only a report.
  const rebase: ActionProposal[] = assignment.rebase ? [{ kind: 'rebase' }] : [];
  if (summary === undefined) return checkpoint.judgement?.green ? rebase : [];
  const description = describeChangeForReview(state, checkpoint, summary);
  const isPushed =
    assignment.branch !== undefined && assignment.permits.some(({ kind }) => ACTION_RULES[kind].delivers);
  const [item] = assignment.items;
  const closes =
    assignment.items.length === 1 && item?.subject?.type === 'issue' ? `\n\nCloses #${item.subject.number}` : '';
  const proposals = assignment.permits.flatMap(({ kind }): ActionProposal[] => {
    if (kind === 'push') return assignment.rebase ? [] : [{ kind }];
    if (kind === 'open-pr')
      return [{ kind, title: sanitizeTitle(oneLine(titleOf(state), 250)), body: description + closes }];
    if (!ACTION_RULES[kind].followsWork || state.delivery.proposals.some((proposal) => proposal.kind === kind))
      return [];
    if (kind !== 'comment') return [{ kind, body: summary }];
    if (assignment.items.length !== 1 || !item?.subject?.number) return [];
    return [{ kind, body: isPushed ? description : describeUnpushedChange(state) }];
  });
  return [...rebase, ...proposals];
}

function whyRefused(
  proposal: ActionProposal,
  assignment: Assignment,
  own: boolean,
  accepted: readonly ActionProposal[],
): string | undefined {
  const { kind, target } = proposal;
  const permission = assignment.permits.find((each) => each.kind === kind);
  const rule = ruleFor(proposal);
  const item = assignment.items.find(({ id }) => id === target);
  if (!permission || !rule) return 'It is not among the loop’s actions.';
  if (rule.delivers && !own) return 'pawl alone proposes this, for work that passed the proof.';
  if (target !== undefined && !item) return 'Its target is not this run’s item.';
  if (accepted.some((other) => JSON.stringify(other) === JSON.stringify(proposal))) return 'It was proposed twice.';
  if (accepted.filter((other) => other.kind === kind).length >= permission.max)
    return `The loop allows ${permission.max} of this kind in a run.`;
  return rule.whyInvalid({ proposal, permission, assignment, item }) || undefined;
}

/** A plan has a message for each feature, so its title comes from the goal. */
function titleOf(state: RunState): string {
  return firstLine(state.subruns.plan ? messageFromText(state.spec.goal.text) : commitMessageOf(state));
}
