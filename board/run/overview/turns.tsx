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

function callBadges({ end }: CallDetail, checkpoint?: CheckpointDetail): [string, Tone][] {
  const { rank, proven, setback, failing, touched, best } = checkpoint ?? {};
  const badges: ([string, Tone] | false | undefined)[] = [
    end === null && ['at work', 'busy'],
    end !== null && CALL_END_LABELS[end] !== undefined && [CALL_END_LABELS[end], 'warn'],
    rank === 'refused' && ['refused', 'bad'],
    rank === 'worse' && !setback && ['regression', 'bad'],
    setback && [SETBACKS[setback].label, 'warn'],
    proven && ['proven', 'good'],
    touched?.length === 0 && ['no change', 'plain'],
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
  const checkpoint = commit ? run.checkpoints.find((each) => ofTurn(each) && each.commit === commit) : undefined;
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
        {callBadges(call, checkpoint).map(([text, tone]) => (
          <Pill key={text} tone={tone}>
            {text}
          </Pill>
        ))}
        {verdict && <Pill tone={verdict.verdict === 'approve' ? 'good' : 'bad'}>{verdict.verdict}s</Pill>}
        <span className="tally small">{usageText(usage)}</span>
      </summary>
      {open && (
        <div className="stack inside">
          {checkpoint?.refusal && <p className="error">{checkpoint.refusal}</p>}
          {verdict && <Reasons verdict={verdict} />}
          <Choice
            label="Part"
            value={part}
            onChange={setPart}
            options={checkpoint ? ['Transcript', 'Prompt', 'Failures', 'Diff'] : ['Transcript', 'Prompt']}
          />
          {part === 'Transcript' && <Log id={run.id} file={log} />}
          {part === 'Prompt' && <Log id={run.id} file={prompt} />}
          {part === 'Diff' && <Files id={run.id} commit={commit} turn={turn} narrow />}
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

export function Turns({ run }: { run: RunView }): ReactNode {
  if (run.calls.length === 0)
    return (
      <Empty>
        {run.children.length > 0
          ? 'Its turns were taken in the runs that are part of it.'
          : 'No agent has been called yet.'}
      </Empty>
    );
  return (
    <div className="stack tight">
      {keyed(run.calls).map(([key, call]) => (
        <Call key={key} run={run} call={call} latest={call === run.calls.at(-1)} />
      ))}
    </div>
  );
}
