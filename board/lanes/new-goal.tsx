import type { ReactNode, SubmitEvent } from 'react';
import type { RunResult } from '../../src/core/views/result.ts';
import { useCommand, useSession } from '../api/queries.ts';
import { Dialog } from '../parts/dialog.tsx';
import { ErrorMessage } from '../parts/error.tsx';
import { submitOnCtrlEnter } from '../parts/keys.ts';
import { toast } from '../parts/toast.tsx';
import { repositoryOptions } from './filters.tsx';

/** The form as the keys of a goal file. An empty field is left out, so that its default applies. */
function readGoalForm(form: FormData): object {
  const value = (name: string): string | undefined => String(form.get(name) ?? '').trim() || undefined;
  const lines = (name: string): string[] | undefined => value(name)?.split(/\s*\n\s*/);
  const flag = (name: string): true | undefined => form.has(name) || undefined;
  return {
    text: value('text'),
    checks: lines('checks'),
    repository: value('repository'),
    agent: value('agent'),
    verifier: value('verifier'),
    allow: lines('allow'),
    fanout: value('fanout'),
    issue: value('issue')?.replace(/^#/, ''),
    plan: flag('plan'),
    sandbox: flag('sandbox'),
    openPr: flag('openPr'),
    queue: flag('queue'),
    budget: { turns: value('turns'), cost: value('cost') },
  };
}

function Field({ name, label, hint }: { name: string; label: string; hint?: string }): ReactNode {
  return (
    <label>
      {label}
      <input name={name} placeholder={hint} autoComplete="off" autoCapitalize="off" spellCheck={false} />
    </label>
  );
}

function Checkbox({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <label className="box">
      <input type="checkbox" name={name} /> {children}
    </label>
  );
}

export function NewGoal({ repositories, onClose }: { repositories: string[]; onClose(): void }): ReactNode {
  const { checks = [], configured, agent } = useSession().data ?? {};
  const start = useCommand<RunResult>(({ id, state }) => {
    toast(state === 'queued' ? `Run ${id} is in To do.` : `Run ${id} has started.`);
    onClose();
  });
  const submit = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    if (!start.isPending)
      start.mutate({
        path: 'runs',
        body: readGoalForm(new FormData(event.currentTarget, event.nativeEvent.submitter)),
      });
  };
  return (
    <Dialog title="New goal" onClose={onClose}>
      <form className="stack" onSubmit={submit} onKeyDown={submitOnCtrlEnter}>
        <label>
          Goal
          <textarea name="text" rows={3} placeholder="Make the parser tests pass" />
        </label>
        <label>
          Checks, one command a line
          <textarea
            name="checks"
            required={!configured && repositories.length < 2}
            rows={2}
            className="mono"
            spellCheck={false}
            autoCapitalize="off"
            {...(configured ? { placeholder: checks.join('\n') } : { defaultValue: checks.join('\n') })}
          />
        </label>
        <div className="fields">
          {repositories.length > 1 && (
            <label>
              Repository
              <select name="repository">
                {repositoryOptions(repositories).map(([value, name]) => (
                  <option key={value} value={value}>
                    {name}
                  </option>
                ))}
              </select>
            </label>
          )}
          <Field name="agent" label="Agent" hint={agent ?? 'claude, codex, cmd:…'} />
          <Field name="issue" label="From a GitHub issue" hint="#12" />
        </div>
        <details>
          <summary>Budget and more</summary>
          <div className="fields">
            <Field name="turns" label="Most turns" />
            <Field name="cost" label="Most dollars" />
            <Field name="verifier" label="Verifier" />
            <Field name="fanout" label="Candidates" hint="1" />
            <Field name="allow" label="May only change" hint="src/" />
          </div>
          <Checkbox name="plan">Split it into features first</Checkbox>
          <Checkbox name="sandbox">Confine it in the sandbox</Checkbox>
          <Checkbox name="openPr">Open a pull request for proven work</Checkbox>
        </details>
        <ErrorMessage error={start.error} />
        <div className="row end">
          <button type="submit" className="primary" disabled={start.isPending}>
            Start
          </button>
          <button type="submit" name="queue" disabled={start.isPending}>
            Add to To do
          </button>
        </div>
      </form>
    </Dialog>
  );
}
