// From what was proposed to what will be performed: kind, target and count are checked against the run's permits.
import type { Mask } from '../mask.ts';
import type { Order } from '../order.ts';
import type { RunState } from '../state.ts';
import { clip, oneLine, plain } from '../text.ts';
import type { Action, ActionKind, Permit, Proposal } from './action.ts';

const MOST_PROPOSALS = 200;
const BODY_CHARACTERS = 30_000;

interface Rule {
  /** It delivers a change, so pawl alone proposes it, and only for proven work. */
  delivers?: boolean;
  /** After proven work pawl proposes one, unless the agent did. */
  followsWork?: boolean;
  /** What an agent is told about it. */
  told(permit: Permit): string;
  fault(proposal: Proposal, order: Order): string | undefined;
}

const needsBody = ({ body }: Proposal): string | undefined => (body ? undefined : 'It has no body.');

export const RULES: Record<ActionKind, Rule> = {
  push: {
    delivers: true,
    followsWork: true,
    told: () => 'pawl pushes proven work by itself',
    fault: (_, { branch }) => (branch ? undefined : 'The item names no branch on origin, so the work stays here.'),
  },
  notify: { told: () => 'sends `body` to the team’s channel', fault: needsBody },
  command: {
    followsWork: true,
    told: (permit) =>
      `hands \`title\`, \`body\` and \`values\` to a program${'description' in permit && permit.description ? `: ${permit.description}` : ''}`,
    fault: () => undefined,
  },
};

/** The proposals in an agent's answer, as text and within bounds. Nothing is judged here. */
export function readProposals(answer: unknown, mask: Mask): Proposal[] {
  const { actions } = Object(answer) as Record<string, unknown>;
  const text = (value: unknown, limit: number): string | undefined =>
    ((typeof value === 'string' || typeof value === 'number') && clip(plain(mask(String(value))).trim(), limit)) ||
    undefined;
  return (Array.isArray(actions) ? actions : []).slice(0, MOST_PROPOSALS).map((entry): Proposal => {
    const { kind, target, item, title, body, values, labels, assignees } = Object(entry) as Record<string, unknown>;
    const list = [values ?? labels ?? assignees ?? []]
      .flat()
      .slice(0, 50)
      .flatMap((value) => text(value, 200) ?? []);
    return {
      kind: oneLine(text(kind, 60) ?? 'unnamed', 60),
      target: text(target ?? item, 500),
      title: text(title, 250),
      body: text(body, BODY_CHARACTERS),
      ...(list.length > 0 && { values: list }),
    };
  });
}

/** The actions for the work in `commit`, or for a report. `summary` is pawl's own account of that work. */
export function vet(state: RunState, order: Order, commit: string, summary: string): Action[] {
  const own = order.job === 'edit' ? ownProposals(state, order, summary) : [];
  const proposals = [...own, ...state.proposals].sort((a, b) => Number(delivers(b)) - Number(delivers(a)));
  const taken: Proposal[] = [];
  return proposals.map((given, at): Action => {
    const proposal = { ...given, target: given.target ?? (order.items.length === 1 ? order.items[0]?.id : undefined) };
    const action = { ...proposal, key: `pawl-${state.id}-${state.createdAt.toString(36)}-${at + 1}` };
    const note = refusalOf(proposal, order, own.includes(given), taken);
    if (!note) taken.push(proposal);
    if (order.level === 'report') return { ...action, status: 'kept', note };
    if (note) return { ...action, status: 'refused', note };
    return { ...action, status: 'pending', ...(delivers(proposal) && { branch: order.branch, commit }) };
  });
}

function ruleFor({ kind }: Proposal): Rule | undefined {
  return Object.hasOwn(RULES, kind) ? RULES[kind as ActionKind] : undefined;
}

function delivers(proposal: Proposal): boolean {
  return ruleFor(proposal)?.delivers ?? false;
}

function ownProposals({ proposals }: RunState, { permits }: Order, summary: string): Proposal[] {
  return permits
    .filter(({ kind }) => RULES[kind].followsWork)
    .filter(({ kind }) => RULES[kind].delivers || !proposals.some((proposal) => proposal.kind === kind))
    .map(({ kind }) => (RULES[kind].delivers ? { kind } : { kind, body: summary }));
}

function refusalOf(proposal: Proposal, order: Order, own: boolean, taken: readonly Proposal[]): string | undefined {
  const { kind, target } = proposal;
  const [permit, rule] = [order.permits.find((each) => each.kind === kind), ruleFor(proposal)];
  if (!permit || !rule) return 'It is not among the loop’s actions.';
  if (rule.delivers && !own) return 'pawl alone proposes this, for work that passed the proof.';
  if (target !== undefined && !order.items.some(({ id }) => id === target)) return 'Its target is not this run’s item.';
  if (taken.some((other) => JSON.stringify(other) === JSON.stringify(proposal))) return 'It was proposed twice.';
  if (taken.filter((other) => other.kind === kind).length >= permit.max)
    return `The loop allows ${permit.max} of this kind in a run.`;
  return rule.fault(proposal, order);
}
