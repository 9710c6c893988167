// From what was proposed to what will be performed: kind, target and count are checked against the run's permits.

import { describeChangeForReview, describeUnpushedChange, subjectLine } from '../forge/pr-body.ts';
import { sanitize, sanitizeTitle } from '../forge/sanitize.ts';
import type { Action, Proposal } from '../journal/action.ts';
import type { Assignment } from '../journal/assignment.ts';
import type { Checkpoint } from '../journal/checkpoint.ts';
import type { RunState } from '../journal/state.ts';
import type { Mask } from '../security/redact.ts';
import { clip, oneLine, plain } from '../shared/text.ts';
import { RULES, ruleFor } from './rules.ts';

const MOST_PROPOSALS = 200;
const BODY_CHARACTERS = 30_000;

/** The proposals in an agent's answer, as text and within bounds. Nothing is judged here. */
export function readProposals(answer: unknown, mask: Mask): Proposal[] {
  const { actions } = Object(answer) as Record<string, unknown>;
  const text = (value: unknown, limit: number): string | undefined =>
    ((typeof value === 'string' || typeof value === 'number') && clip(plain(mask(String(value))).trim(), limit)) ||
    undefined;
  return (Array.isArray(actions) ? actions : []).slice(0, MOST_PROPOSALS).map((entry): Proposal => {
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

/** The actions for a report, or for the work in `checkpoint`, of which `summary` is then pawl's own word. */
export function validateActions(
  state: RunState,
  assignment: Assignment,
  checkpoint: Checkpoint,
  summary: string | undefined,
): Action[] {
  const own = ownProposals(state, assignment, checkpoint, summary);
  const place = (proposal: Proposal): number =>
    Number(ruleFor(proposal)?.last ?? false) - Number(ruleFor(proposal)?.delivers ?? false);
  const proposals = [...own, ...state.delivery.proposals].sort((a, b) => place(a) - place(b));
  const taken: Proposal[] = [];
  return proposals.map((given, at): Action => {
    const proposal = { ...(own.includes(given) ? given : madeSafe(given)), target: targetOf(given, assignment) };
    const action = { ...proposal, key: `pawl-${state.id}-${state.time.createdAt.toString(36)}-${at + 1}` };
    const note = refusalOf(proposal, assignment, own.includes(given), taken);
    if (!note) taken.push(proposal);
    if (assignment.level === 'report') return { ...action, status: 'kept', note };
    if (note) return { ...action, status: 'refused', note };
    return {
      ...action,
      status: 'pending',
      ...(ruleFor(proposal)?.delivers && { branch: assignment.branch, commit: checkpoint.commit }),
    };
  });
}

/** An item on GitHub may be named by its number too. */
function targetOf({ target }: Proposal, { items }: Assignment): string | undefined {
  if (target === undefined) return items.length === 1 ? items[0]?.id : undefined;
  const named =
    items.find(({ id }) => id === target) ??
    items.find(({ subject }) => String(subject?.number) === target.replace(/^#/, ''));
  return named?.id ?? target;
}

function madeSafe(proposal: Proposal): Proposal {
  const { title, body } = proposal;
  return ruleFor(proposal)?.onGitHub
    ? { ...proposal, title: title && sanitizeTitle(title), body: body && sanitize(body) }
    : proposal;
}

function ownProposals(
  state: RunState,
  assignment: Assignment,
  checkpoint: Checkpoint,
  summary: string | undefined,
): Proposal[] {
  if (assignment.job === 'report') return [];
  // A rebase on which the checks pass stands by itself, whatever else there was to do.
  const rebase: Proposal[] = assignment.rebase ? [{ kind: 'rebase' }] : [];
  if (summary === undefined) return checkpoint.judgement?.green ? rebase : [];
  const account = describeChangeForReview(state, checkpoint, summary);
  const sent = assignment.branch !== undefined && assignment.permits.some(({ kind }) => RULES[kind].delivers);
  const [item] = assignment.items;
  const closes =
    assignment.items.length === 1 && item?.subject?.type === 'issue' ? `\n\nCloses #${item.subject.number}` : '';
  const proposals = assignment.permits.flatMap(({ kind }): Proposal[] => {
    if (kind === 'push') return assignment.rebase ? [] : [{ kind }];
    if (kind === 'open-pr') return [{ kind, title: subjectLine(state), body: account + closes }];
    if (!RULES[kind].followsWork || state.delivery.proposals.some((proposal) => proposal.kind === kind)) return [];
    if (kind !== 'comment') return [{ kind, body: summary }];
    return assignment.items.length === 1 && item?.subject?.number
      ? [{ kind, body: sent ? account : describeUnpushedChange(state) }]
      : [];
  });
  return [...rebase, ...proposals];
}

function refusalOf(
  proposal: Proposal,
  assignment: Assignment,
  own: boolean,
  taken: readonly Proposal[],
): string | undefined {
  const { kind, target } = proposal;
  const permit = assignment.permits.find((each) => each.kind === kind);
  const rule = ruleFor(proposal);
  const item = assignment.items.find(({ id }) => id === target);
  if (!permit || !rule) return 'It is not among the loop’s actions.';
  if (rule.delivers && !own) return 'pawl alone proposes this, for work that passed the proof.';
  if (target !== undefined && !item) return 'Its target is not this run’s item.';
  if (taken.some((other) => JSON.stringify(other) === JSON.stringify(proposal))) return 'It was proposed twice.';
  if (taken.filter((other) => other.kind === kind).length >= permit.max)
    return `The loop allows ${permit.max} of this kind in a run.`;
  return rule.fault({ proposal, permit, order: assignment, item }) || undefined;
}
