import { useQuery } from '@tanstack/react-query';
import type { ChangeEvent, ReactNode, SubmitEvent } from 'react';
import type { RunResult } from '../../src/core/views/result.ts';
import type { BoardSession } from '../../src/server/api/board.ts';
import { get } from '../api/client.ts';
import { useCommand } from '../api/queries.ts';
import { Dialog } from '../parts/dialog.tsx';
import { useDraft } from '../parts/draft.ts';
import { ErrorMessage } from '../parts/error.tsx';
import { submitOnCtrlEnter } from '../parts/keys.ts';
import { toast } from '../parts/toast.tsx';
import { repositoryOptions } from './filters.tsx';

/** What is typed in each field. A box that is ticked has the value "on". */
type Form = Record<string, string | undefined>;

/** A comma inside braces is part of a glob. */
const PATH_SEPARATOR = /\s*,\s*(?![^{]*\})/;

/** The form as the keys of a goal file. An empty field is left out, so that its default applies. */
function readGoalForm(form: Form): object {
  const value = (name: string): string | undefined => form[name]?.trim() || undefined;
  const list = (name: string, separator: RegExp): string[] | undefined => value(name)?.split(separator).filter(Boolean);
  const flag = (name: string): true | undefined => value(name) !== undefined || undefined;
  return {
    text: value('text'),
    checks: list('checks', /\s*\n\s*/),
    repository: value('repository'),
    agent: value('agent'),
    verifier: value('verifier'),
    allow: list('allow', PATH_SEPARATOR),
    fanout: value('fanout'),
    issue: value('issue')?.replace(/^#/, ''),
    plan: flag('plan'),
    sandbox: flag('sandbox'),
    openPr: flag('openPr'),
    queue: flag('queue'),
    budget: { turns: value('turns'), cost: value('cost') },
  };
}

const MORE = ['turns', 'cost', 'verifier', 'fanout', 'allow', 'plan', 'sandbox', 'openPr'];

export function NewGoal({ repositories, onClose }: { repositories: string[]; onClose(): void }): ReactNode {
  const [draft = {}, setDraft] = useDraft<Form>('goal');
  const repository = repositories.find((each) => each === draft.repository) ?? repositories[0];
  const defaults = useQuery({
    queryKey: ['defaults', repository],
    queryFn: (): Promise<BoardSession> => get('session', { repository }),
  });
  const { checks = [], configured, agent } = defaults.data ?? {};
  const form: Form = { ...draft, repository, checks: draft.checks ?? (configured ? '' : checks.join('\n')) };
  const start = useCommand<RunResult>(({ id, state }) => {
    toast(state === 'queued' ? `Run ${id} is in To do.` : `Run ${id} has started.`);
    setDraft(undefined);
    onClose();
  });
  const submit = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const queue = event.nativeEvent.submitter?.getAttribute('name') ?? undefined;
    if (!start.isPending) start.mutate({ path: 'runs', body: readGoalForm({ ...form, queue }) });
  };
  const bind = (name: string): object => ({
    name,
    value: form[name] ?? '',
    onChange: ({ target }: ChangeEvent<HTMLInputElement>): void => setDraft({ ...draft, [name]: target.value }),
  });
  const field = (name: string, label: string, hint?: string): ReactNode => (
    <label>
      {label}
      <input {...bind(name)} placeholder={hint} autoComplete="off" autoCapitalize="off" spellCheck={false} />
    </label>
  );
  const checkbox = (name: string, label: string): ReactNode => (
    <label className="box">
      <input
        type="checkbox"
        checked={Boolean(form[name])}
        onChange={({ target }): void => setDraft({ ...draft, [name]: target.checked ? 'on' : '' })}
      />
      {label}
    </label>
  );
  return (
    <Dialog title="New goal" onClose={onClose}>
      <form className="stack" onSubmit={submit} onKeyDown={submitOnCtrlEnter}>
        <label>
          Goal
          <textarea {...bind('text')} rows={3} placeholder="Make the parser tests pass" />
        </label>
        <label>
          Checks, one command a line
          <textarea
            {...bind('checks')}
            rows={2}
            className="mono"
            spellCheck={false}
            autoCapitalize="off"
            placeholder={checks.join('\n')}
          />
        </label>
        <div className="fields">
          {repositories.length > 1 && (
            <label>
              Repository
              <select {...bind('repository')}>
                {repositoryOptions(repositories).map(([value, name]) => (
                  <option key={value} value={value}>
                    {name}
                  </option>
                ))}
              </select>
            </label>
          )}
          {field('agent', 'Agent', agent ?? 'claude, codex, cmd:…')}
          {field('issue', 'From an issue', '#12')}
        </div>
        <details open={MORE.some((name) => name in draft) || undefined}>
          <summary>Budget and more</summary>
          <div className="fields">
            {field('turns', 'Most turns')}
            {field('cost', 'Most dollars')}
            {field('verifier', 'Verifier')}
            {field('fanout', 'Candidates', '1')}
            {field('allow', 'May only change', 'src/, test/')}
          </div>
          {checkbox('plan', 'Split it into features first')}
          {checkbox('sandbox', 'Confine it in the sandbox')}
          {checkbox('openPr', 'Open a pull request for proven work')}
        </details>
        <ErrorMessage error={start.error ?? defaults.error} />
        <div className="row end">
          <button type="submit" className="primary" disabled={start.isPending}>
            Start
          </button>
          <button type="submit" name="queue" disabled={start.isPending}>
            Add to To do
          </button>
          {Object.values(draft).some(Boolean) && (
            <button type="button" className="quiet" onClick={(): void => setDraft(undefined)}>
              Clear
            </button>
          )}
        </div>
      </form>
    </Dialog>
  );
}
