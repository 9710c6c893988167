import type { JournalEntry } from '../../journal/events.ts';
import type { RunState, RunStatus } from '../../journal/state.ts';
import { approvalOf } from './resume.ts';

export function nextStatus(state: RunState, entry: JournalEntry): RunStatus {
  const { status } = state;
  switch (entry.type) {
    case 'ended':
      return { kind: 'ended', ending: entry.ending };
    case 'handed-over': {
      const reason = `A person has taken it over, in ${entry.worktree}. To hand it back: pawl resume ${state.id}`;
      return { kind: 'handed-over', ending: { outcome: 'needs-human', reason } };
    }
    case 'awaiting-work':
      return { kind: 'awaiting-work' };
    case 'submitted':
    case 'pull-requested':
      return { kind: 'running' };
    case 'approved':
      return approvalOf(state, entry.commit) ? { kind: 'running' } : status;
    default:
      if ('ending' in status) return entry.type === 'resumed' ? { kind: 'running' } : status;
      return whileActive(status, entry);
  }
}

function whileActive(
  status: Extract<RunStatus, { kind: 'queued' | 'running' | 'awaiting-work' }>,
  entry: JournalEntry,
): RunStatus {
  const { open } = status;
  switch (entry.type) {
    case 'queued':
      return { kind: 'queued', open, reason: entry.reason };
    case 'dequeued':
    case 'seated':
    case 'resumed':
    case 'stop-requested':
      return { kind: 'running', open };
    case 'step-started':
      return { ...status, open: { step: entry.step } };
    case 'halted':
      return { ...status, open: open && { ...open, halted: true } };
    case 'step-ended':
      return { ...status, open: undefined };
    default:
      return status;
  }
}
