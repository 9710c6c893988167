// pawl's own description of proven work, for a pull request or a comment.

import { isEditingRole } from '../journal/agent.ts';
import type { Checkpoint } from '../journal/checkpoint.ts';
import type { RunState } from '../journal/state.ts';
import { EVIDENCE_LABELS, evidenceFor } from '../proof/evidence.ts';
import { formatList, oneLine } from '../shared/text.ts';
import { count, formatCost, formatCount } from '../shared/units.ts';
import { sanitize } from './sanitize.ts';

export function describeChangeForReview(state: RunState, checkpoint: Checkpoint, summary: string): string {
  const { id } = state;
  const { assignment, goal } = state.spec;
  const { usage, calls } = state.agents;
  const cell = (text: string): string => oneLine(text, 600).replaceAll('|', '\\|');
  const evidence = checkpoint.changes.length > 0 ? evidenceFor(state, checkpoint) : [];
  const rows = evidence.map(({ part, status, detail }) => `| ${EVIDENCE_LABELS[part]} | ${status} | ${cell(detail)} |`);
  const agentSummary = calls.findLast(({ role, summary }) => isEditingRole(role) && summary)?.summary;
  const links = (assignment?.items ?? []).flatMap(({ url }) => (url && /^https?:\/\/[^\s<>]+$/.test(url) ? url : []));
  const spend = [
    usage.tokens !== null && `${formatCount(usage.tokens)} tokens`,
    usage.costUsd !== null && formatCost(usage),
  ].filter((part) => part !== false);
  const before = [oneLine(summary, 4000), links.length > 0 && `For ${formatList(links, 20)}`];
  const after = [
    `Checks: ${goal.checks.map(({ name }) => `\`${oneLine(name, 100).replaceAll('`', "'")}\``).join(', ')}`,
    rows.length > 0 && [`| The proof of ${checkpoint.commit.slice(0, 8)} | | |`, '|---|---|---|', ...rows].join('\n'),
    `pawl run ${id}${assignment?.loop ? ` of the loop ${assignment.loop.name}` : ''}: ${[count(checkpoint.changes.length, 'file'), ...spend].join(', ')}.`,
  ];
  const post = [...before, agentSummary, ...after].join('\n');
  const safe = (paragraph: string | false): string | false => paragraph && sanitize(paragraph, post);
  // The end of the block quote also ends any code fence that the agent left open.
  const quotation =
    agentSummary &&
    `The agent says, and pawl has not checked:\n\n> ${sanitize(agentSummary, post).replaceAll('\n', '\n> ')}`;
  return [...before.map(safe), quotation, ...after.map(safe)].filter(Boolean).join('\n\n');
}

/** For work that is not pushed. The proof is left out, because it is about a commit that no reader can see. */
export function describeUnpushedChange(state: RunState): string {
  const why = state.spec.assignment?.foreign ? 'it does not push to a fork' : 'this loop does not deliver it';
  return `pawl has prepared a change, but ${why}, so nothing here has changed. Whoever runs the loop can get it with \`pawl show ${state.id}\`.`;
}
