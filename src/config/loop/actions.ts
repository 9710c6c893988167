// The validator of a loop's `actions`. Each entry is a kind of action, alone or with its settings.
import type { ActionKind, ActionPermission } from '../../core/journal/action.ts';
import { table } from '../parse/table.ts';
import {
  amount,
  command,
  described,
  duration,
  listOf,
  oneOf,
  refined,
  scalar,
  tableOr,
  text,
  type Validator,
  variableName,
  yesOrNo,
} from '../parse/values.ts';

const max = (): Validator<number> => described(amount('3'), 'How many such actions a run may perform. Default: 1.');
export const address = (): Validator<string> =>
  scalar('an http or https address', (url) => (/^https?:\/\//i.test(url) && URL.canParse(url) ? url : undefined));

const notifyKeys = table({
  url: address(),
  urlEnv: described(variableName(), 'The variable that holds the address. Default: PAWL_NOTIFY_URL.'),
  format: described(oneOf('slack', 'json'), 'Default: slack.'),
  max: max(),
});

const commandKeys = table({
  run: described(command(), 'Gets the action as JSON on stdin.'),
  lookup: described(command(), 'After a crash: exits 0 if the action on stdin has happened, and 1 if not.'),
  description: described(text('what the command does'), 'What the agent is told about the command.'),
  timeout: described(duration(), 'Default: 5m.'),
  max: max(),
});

const names = (): Validator<string[]> => listOf(text('a name'));

function withMaxOnly(kind: 'rebase' | 'comment' | 'rerun'): Validator<ActionPermission> {
  return refined(table({ max: max() }), ({ max = 1 }) => ({ kind, max }));
}

function withAllowedNames(kind: 'label' | 'assign'): Validator<ActionPermission> {
  const keys = table({
    only: described(names(), 'The only names that may be given, with * for any text.'),
    max: max(),
  });
  return refined(keys, ({ only, max = 1 }) => ({ kind, only, max }));
}

const KINDS: Record<ActionKind, Validator<ActionPermission>> = {
  push: refined(
    table({
      branch: described(
        text('the name of a branch, such as "fix/{{ item.id }}"'),
        'Push each item to a new branch of this name.',
      ),
      max: max(),
    }),
    ({ branch, max = 1 }) => ({ kind: 'push', max, branch }),
  ),
  rebase: withMaxOnly('rebase'),
  'open-pr': refined(table({ draft: yesOrNo() }), ({ draft = false }) => ({ kind: 'open-pr', max: 1, draft })),
  comment: withMaxOnly('comment'),
  label: withAllowedNames('label'),
  assign: withAllowedNames('assign'),
  close: refined(
    table({
      cites: described(text('a file, such as CONTRIBUTING.md'), 'The reason must quote a rule of this file.'),
      max: max(),
    }),
    ({ cites, max = 1 }) => ({ kind: 'close', cites, max }),
  ),
  'open-issue': refined(table({ labels: names(), max: max() }), ({ labels = [], max = 1 }) => ({
    kind: 'open-issue',
    labels,
    max,
  })),
  rerun: withMaxOnly('rerun'),
  merge: refined(
    table({ method: oneOf('merge', 'squash', 'rebase'), max: max() }),
    ({ method = 'merge', max = 1 }) => ({ kind: 'merge', method, max }),
  ),
  'hand-off': refined(
    tableOr(
      table({ loop: text('the name of a loop'), max: max() }),
      refined(text('the name of a loop'), (loop) => ({ loop })),
    ),
    ({ loop, max = 1 }, refuse) =>
      loop
        ? { kind: 'hand-off', loop, max }
        : refuse('the action "hand-off" needs its loop, as in: - hand-off: bug-fixer'),
  ),
  notify: refined(
    tableOr(
      notifyKeys,
      refined(address(), (url) => ({ url })),
    ),
    ({ url, urlEnv = 'PAWL_NOTIFY_URL', format = 'slack', max = 1 }) => ({
      kind: 'notify',
      format,
      max,
      ...(url ? { url } : { urlEnv }),
    }),
  ),
  command: refined(
    tableOr(
      commandKeys,
      refined(command(), (run) => ({ run })),
    ),
    ({ run, timeout = 300_000, max = 1, ...rest }, refuse) =>
      run
        ? { kind: 'command', run, max, timeoutMs: timeout, ...rest }
        : refuse('the action "command" needs its command, as in: - command: ./scripts/file-ticket.sh'),
  ),
};

/** A kind that is written without settings gets the defaults. */
const kindAlone = refined(oneOf(...(Object.keys(KINDS) as ActionKind[])), (kind, refuse) => {
  const { data, error } = KINDS[kind].safeParse({});
  return [data ?? refuse(error?.issues[0]?.message ?? '')];
});
const kindsWithSettings = refined(table(KINDS), (given) => Object.values(given));

export const actionPermissions = (): Validator<ActionPermission[]> =>
  refined(listOf(tableOr(kindsWithSettings, kindAlone)), (groups, refuse) => {
    const all = groups.flat();
    const repeated = all.find(({ kind }, index) => all.findIndex((other) => other.kind === kind) < index);
    return repeated ? refuse(`"${repeated.kind}" is listed twice`) : all;
  });
