// A loop's `actions`: each is a kind, or a kind with its settings.
import type { ActionKind, ActionPermission } from '../../core/journal/action.ts';
import { command } from '../goal/schema.ts';
import { table } from '../parse/table.ts';
import {
  amount,
  described,
  duration,
  either,
  isTable,
  listOf,
  oneOf,
  refined,
  scalar,
  text,
  type Value,
  variableName,
  yesOrNo,
} from '../parse/values.ts';

const max = (): Value<number> => described(amount('3'), 'How many a run may perform. Default: 1.');
export const address = (): Value<string> =>
  scalar('an http or https address', (url) => (/^https?:\/\//i.test(url) && URL.canParse(url) ? url : undefined));

/** Settings, or in their place the one that matters most. */
function settings<Keys>(keys: Value<Keys>, short: Value<Keys>): Value<Keys> {
  return either([keys, short], (input) => (isTable(input) ? 0 : 1));
}

const notifyKeys = table({
  url: address(),
  urlEnv: described(variableName(), 'The variable that holds the address. Default: PAWL_NOTIFY_URL.'),
  format: described(oneOf('slack', 'json'), 'Default: slack.'),
  max: max(),
});

const commandKeys = table({
  run: described(command(), 'Gets the action as JSON on stdin.'),
  lookup: described(command(), 'After a crash: exits 0 if the action on stdin has happened, and 1 if not.'),
  description: described(text('what the command does'), 'What the agent is told about it.'),
  timeout: described(duration(), 'Default: 5m.'),
  max: max(),
});

const names = (): Value<string[]> => listOf(text('a name'));

function plainKind(kind: 'push' | 'rebase' | 'comment' | 'rerun'): Value<ActionPermission> {
  return refined(table({ max: max() }), ({ max = 1 }) => ({ kind, max }));
}

function choosing(kind: 'label' | 'assign'): Value<ActionPermission> {
  const keys = table({ only: described(names(), 'The only ones that may be given, with * for any text.'), max: max() });
  return refined(keys, ({ only, max = 1 }) => ({ kind, only, max }));
}

const KINDS: Record<ActionKind, Value<ActionPermission>> = {
  push: plainKind('push'),
  rebase: plainKind('rebase'),
  'open-pr': refined(table({ draft: yesOrNo() }), ({ draft = false }) => ({ kind: 'open-pr', max: 1, draft })),
  comment: plainKind('comment'),
  label: choosing('label'),
  assign: choosing('assign'),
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
  rerun: plainKind('rerun'),
  merge: refined(
    table({ method: oneOf('merge', 'squash', 'rebase'), max: max() }),
    ({ method = 'merge', max = 1 }) => ({ kind: 'merge', method, max }),
  ),
  'hand-off': refined(
    settings(
      table({ loop: text('the name of a loop'), max: max() }),
      refined(text('the name of a loop'), (loop) => ({ loop })),
    ),
    ({ loop, max = 1 }, refuse) =>
      loop
        ? { kind: 'hand-off', loop, max }
        : refuse('the action "hand-off" needs its loop, as in: - hand-off: bug-fixer'),
  ),
  notify: refined(
    settings(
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
    settings(
      commandKeys,
      refined(command(), (run) => ({ run })),
    ),
    ({ run, timeout = 300_000, max = 1, ...rest }, refuse) =>
      run
        ? { kind: 'command', run, max, timeoutMs: timeout, ...rest }
        : refuse('the action "command" needs its command, as in: - command: ./scripts/file-ticket.sh'),
  ),
};

const bare = refined(oneOf(...(Object.keys(KINDS) as ActionKind[])), (kind, refuse) => {
  const { data, error } = KINDS[kind].safeParse({});
  return [data ?? refuse(error?.issues[0]?.message ?? '')];
});
const withSettings = refined(table(KINDS), (given) => Object.values(given));

export const permits = (): Value<ActionPermission[]> =>
  refined(listOf(settings(withSettings, bare)), (groups, refuse) => {
    const all = groups.flat();
    const twice = all.find(({ kind }, at) => all.findIndex((other) => other.kind === kind) < at);
    return twice ? refuse(`"${twice.kind}" is listed twice`) : all;
  });
