import { type ReactNode, useState } from 'react';
import { SETBACKS } from '../../../src/core/proof/setbacks.ts';
import { count } from '../../../src/core/shared/units.ts';
import type { CallDetail } from '../../../src/core/views/detail.ts';
import type { CheckpointDetail } from '../../../src/core/views/history.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { Empty } from '../../parts/error.tsx';
import { Choice, keyed } from '../../parts/panel.tsx';
import { agentName, usageText } from '../../parts/phrases.ts';
import { Pill, type Tone } from '../../parts/status.tsx';
import { Files } from '../changes/change.tsx';
import { Log } from '../log.tsx';
import { Failures } from './failures.tsx';
import { Reasons } from './proof.tsx';

type Badge = [text: string, tone: Tone];

const ROLE_LABELS: Partial<Record<CallDetail['role'], string>> = {
  verify: 'Verifier',
  report: 'Report',
  plan: 'Planner',
  judge: 'Judge',
};
const CALL_END_LABELS: Partial<Record<NonNullable<CallDetail['end']>, string>> = {
  cut: 'cut short',
  aborted: 'broken off',
  other: 'failed',
  auth: 'could not sign in',
  'rate-limit': 'rate-limited',
};

function endBadges({ end }: CallDetail, { state }: RunView): Badge[] {
  if (end === null) return [state === 'running' || state === 'waiting' ? ['at work', 'busy'] : ['interrupted', 'bad']];
  return CALL_END_LABELS[end] ? [[CALL_END_LABELS[end], 'warn']] : [];
}

function checkpointBadges(checkpoint?: CheckpointDetail): Badge[] {
  const { rank, proven, setback, failing, touched, best, dropped } = checkpoint ?? {};
  const isOutside = Boolean(dropped?.outOfScope.length);
  const badges: (Badge | false | undefined)[] = [
    rank === 'refused' && ['refused', 'bad'],
    rank === 'worse' && !setback && ['regression', 'bad'],
    setback && [SETBACKS[setback].label, 'warn'],
    proven && ['proven', 'good'],
    isOutside && ['edits outside the scope undone', 'warn'],
    touched?.length === 0 && !isOutside && ['no change', 'plain'],
    checkpoint && !rank && ['not ranked yet', 'plain'],
    Boolean(failing) && !setback && [`${failing} failing`, 'plain'],
    best && !proven && ['best', 'good'],
  ];
  return badges.filter((mark) => Array.isArray(mark));
}

function Call({ run, call, latest }: { run: RunView; call: CallDetail; latest: boolean }): ReactNode {
  const { turn, role, agent, usage, commit } = call;
  const [open, setOpen] = useState(latest);
  const [part, setPart] = useState<'Transcript' | 'Prompt' | 'Failures' | 'Diff'>('Transcript');
  const ofTurn = (each: CheckpointDetail): boolean => each.cause === 'turn' && each.turn === turn;
  const checkpoint = call.checkpoint === undefined ? undefined : run.checkpoints[call.checkpoint];
  const verdict = role === 'verify' ? run.checkpoints.findLast(ofTurn)?.verdict : undefined;
  // An interrupted call is repeated with the same turn number. Files are numbered, and a call's log follows its prompt.
  const attempt = run.calls.filter((other) => other.turn === turn && other.role === role).indexOf(call);
  const prompt = run.logs.filter(({ name }) => name.endsWith(`-turn-${turn}-${role}.prompt.md`))[attempt];
  const log = prompt && run.logs.find(({ name }) => Number.parseInt(name, 10) === Number.parseInt(prompt.name, 10) + 1);
  return (
    <details
      className="file call"
      open={open}
      onToggle={({ currentTarget, target }): void => setOpen(target === currentTarget ? currentTarget.open : open)}
    >
      <summary>
        <strong>{ROLE_LABELS[role] ?? `Turn ${turn}`}</strong>
        <span className="muted" title={agent}>
          {ROLE_LABELS[role] ? agentName(agent) : `${role} · ${agentName(agent)}`}
        </span>
        <Badges badges={[...endBadges(call, run), ...checkpointBadges(checkpoint)]} />
        {verdict && <Pill tone={verdict.verdict === 'approve' ? 'good' : 'bad'}>{verdict.verdict}s</Pill>}
        <span className="tally small">{usageText(usage)}</span>
      </summary>
      {open && (
        <div className="stack inside">
          {checkpoint && <Undone checkpoint={checkpoint} />}
          {verdict && <Reasons verdict={verdict} />}
          <Choice
            label="Part"
            value={part}
            onChange={setPart}
            options={checkpoint ? ['Transcript', 'Prompt', 'Failures', 'Diff'] : ['Transcript', 'Prompt']}
          />
          {part === 'Transcript' && <Log id={run.id} file={log} />}
          {part === 'Prompt' && <Log id={run.id} file={prompt} />}
          {part === 'Diff' && <Files id={run.id} commit={commit} checkpoint={call.checkpoint} narrow />}
          {part === 'Failures' && checkpoint && <TurnFailures checkpoint={checkpoint} />}
        </div>
      )}
    </details>
  );
}

function TurnFailures({ checkpoint: { failures, failing } }: { checkpoint: CheckpointDetail }): ReactNode {
  if (!failing) return <Empty>{failing === 0 ? 'Nothing fails.' : 'The checks have not judged it.'}</Empty>;
  return (
    <>
      <Failures failures={failures} />
      {failing > failures.length && <p className="small">These are the first of {count(failing, 'failure')}.</p>}
    </>
  );
}

function Badges({ badges }: { badges: Badge[] }): ReactNode {
  return badges.map(([text, tone]) => (
    <Pill key={text} tone={tone}>
      {text}
    </Pill>
  ));
}

function Undone({ checkpoint: { refusal, dropped } }: { checkpoint: CheckpointDetail }): ReactNode {
  return (
    <>
      {refusal && <p className="error">{refusal}</p>}
      {dropped.outOfScope.length > 0 && (
        <p className="caution">Outside the scope, and undone: {dropped.outOfScope.join(', ')}</p>
      )}
    </>
  );
}

/** Undefined for the start, and for an agent's turn, which has the row of its call. */
function changeTitle({ cause, by, turn }: CheckpointDetail): string | undefined {
  if (cause === 'turn') return by && CHANGES_BY[by];
  if (cause === 'rollback') return `Rolled back to ${turn > 0 ? `turn ${turn}` : 'the start'}`;
  return cause === 'start' ? undefined : CHANGES_BY[cause];
}

const CHANGES_BY = {
  person: 'A person’s edit',
  candidate: 'The winning candidate’s work',
  features: 'The features’ work',
  outside: 'The given change',
  rebase: 'Put on the branch’s new tip',
  restore: 'Edits to protected files undone',
  approval: 'Approved by a person',
  unprotect: 'Brought back, with a protection lifted',
};

/** A change to the work that was not an agent's turn. */
function OtherChange({ run, index }: { run: RunView; index: number }): ReactNode {
  const [open, setOpen] = useState(false);
  const checkpoint = run.checkpoints[index] as CheckpointDetail;
  return (
    <details
      className="file call"
      open={open}
      onToggle={({ currentTarget, target }): void => setOpen(target === currentTarget ? currentTarget.open : open)}
    >
      <summary>
        <strong>{changeTitle(checkpoint)}</strong>
        {checkpoint.cause === 'turn' && <Badges badges={checkpointBadges(checkpoint)} />}
      </summary>
      {open && (
        <div className="stack inside">
          <Undone checkpoint={checkpoint} />
          <Files id={run.id} commit={checkpoint.commit} checkpoint={index} narrow />
        </div>
      )}
    </details>
  );
}

export function Turns({ run }: { run: RunView }): ReactNode {
  const { calls, checkpoints, children } = run;
  // A call goes between the checkpoints that came before it and the next one.
  const rows = [
    ...keyed(calls).map(([key, call]) => ({
      place: call.checkpointsBefore - 0.5,
      row: <Call key={key} run={run} call={call} latest={call === calls.at(-1)} />,
    })),
    ...[...checkpoints.keys()]
      .filter((index) => changeTitle(checkpoints[index] as CheckpointDetail))
      .map((index) => ({ place: index, row: <OtherChange key={`change ${index}`} run={run} index={index} /> })),
  ];
  if (rows.length === 0)
    return (
      <Empty>
        {children.length > 0
          ? 'Its turns were taken in the runs that are part of it.'
          : 'No agent has been called yet.'}
      </Empty>
    );
  return <div className="stack tight">{rows.sort((a, b) => a.place - b.place).map(({ row }) => row)}</div>;
}
