// The validator of a loop's `source`, which is one source or a list of them.
import { FORGE_SOURCES, type Source } from '../../core/loops/source.ts';
import { parseDuration } from '../../core/shared/units.ts';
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
import { address } from './actions.ts';

const DAY_MS = 86_400_000;
const names = (): Validator<string[]> => listOf(text('a name'));

const endpoint = tableOr(
  table({ url: address(), status: amount('200'), contains: listOf(text('text that the response must contain')) }),
  refined(address(), (url) => ({ url })),
);

const keys = table({
  command: described(command(), 'Prints one JSON item a line. It runs in your checkout.'),
  github: described(oneOf(...FORGE_SOURCES), 'What to list from the repository on GitHub.'),
  slack: described(
    scalar('the id of a channel, such as C0123ABCD', (id) => /^[CGD][A-Z\d]{4,}$/.exec(id)?.[0]),
    'A channel’s messages.',
  ),
  http: described(listOf(endpoint), 'Endpoints. Those that do not answer as they should are the items.'),
  packages: described(oneOf('npm'), 'The dependencies in package.json that have a newer version.'),
  timeout: described(duration(), 'The longest that a command may take. Default: 2m.'),
  labels: described(names(), 'Only issues or pull requests with all of these.'),
  since: described(
    scalar('a duration such as 7d, or "tag"', (written) =>
      written === 'tag' ? written : parseDuration(written) || undefined,
    ),
    'Only what has changed within this time, or for merged pull requests since the last "tag".',
  ),
  related: described(yesOrNo(), 'An issue comes with the repository’s labels and latest issues.'),
  needsWork: described(yesOrNo(), 'Only pull requests with failed CI, a conflict or a new review comment.'),
  branch: described(text('the name of a branch'), 'Only the failed runs of this branch.'),
  workflows: described(names(), 'Only the failed runs of these, by name or file. * is any text, and ! excludes.'),
  tokenEnv: described(variableName(), 'The variable that holds Slack’s token. Default: SLACK_BOT_TOKEN.'),
  retryFor: described(duration(), 'How long an endpoint is tried again before it counts as failing. Default: one try.'),
  ignore: described(names(), 'Packages to leave out, with * for any text.'),
});

/** The settings that each kind of source takes. */
const SETTINGS: Record<Source['kind'], string[]> = {
  command: ['timeout'],
  issues: ['labels', 'since', 'related'],
  pulls: ['labels', 'since', 'needsWork'],
  'failed-runs': ['branch', 'since', 'workflows'],
  merged: ['since'],
  comments: ['since'],
  slack: ['since', 'tokenEnv'],
  http: ['retryFor'],
  packages: ['ignore'],
};
const KINDS = ['command', 'github', 'slack', 'http', 'packages'] as const;

const source = refined(keys, (given, refuse): Source => {
  const [key, second] = KINDS.filter((each) => given[each] !== undefined);
  if (!key) return refuse(`it needs one of ${KINDS.join(', ')}`);
  if (second) return refuse(`it needs one of ${KINDS.join(', ')}. For several, make it a list`);
  const kind = given.github ?? (key as Exclude<typeof key, 'github'>);
  const unsupported = Object.keys(given).find((each) => each !== key && !SETTINGS[kind].includes(each));
  if (unsupported) return refuse(`the source ${kind} takes only ${SETTINGS[kind].join(', ')}`, unsupported);
  if (given.since === 'tag' && kind !== 'merged')
    return refuse('only merged pull requests can be listed since a tag', 'since');
  const endpoints = (given.http ?? []).map((each) => ({ url: '', status: 200, contains: [], ...each }));
  if (endpoints.some(({ url }) => !url)) return refuse('an endpoint needs its "url"', 'http');

  const {
    labels = [],
    related = false,
    needsWork = false,
    tokenEnv = 'SLACK_BOT_TOKEN',
    retryFor = 0,
    ignore = [],
  } = given;
  const sinceMs = given.since === 'tag' ? undefined : given.since;
  const sinceOrWeekMs = sinceMs ?? 7 * DAY_MS;
  const all: { [Kind in Source['kind']]: Extract<Source, { kind: Kind }> } = {
    command: { kind: 'command', run: given.command ?? '', timeoutMs: given.timeout ?? 120_000 },
    issues: { kind: 'issues', labels, sinceMs, related },
    pulls: { kind: 'pulls', labels, sinceMs, needsWork },
    'failed-runs': {
      kind: 'failed-runs',
      branch: given.branch,
      sinceMs: sinceOrWeekMs,
      workflows: given.workflows ?? [],
    },
    merged: { kind: 'merged', sinceMs: given.since === 'tag' ? undefined : sinceOrWeekMs },
    comments: { kind: 'comments', sinceMs: sinceOrWeekMs },
    slack: { kind: 'slack', channel: given.slack ?? '', tokenEnv, sinceMs: sinceOrWeekMs },
    http: { kind: 'http', endpoints, retryMs: retryFor },
    packages: { kind: 'packages', ignore },
  };
  return all[kind];
});

export const sources = (): Validator<Source[]> =>
  refined(listOf(source), (list, refuse) => (list.length > 0 ? list : refuse('it lists no source')));
