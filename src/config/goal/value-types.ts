// The validators that a row of the table of goal keys (keys.ts) can use for its value.

import * as z from 'zod/mini';
import { parseCriterion } from '../../core/goal/criteria.ts';
import { type Criterion, DEFAULT_SANDBOX, type Metric, type SandboxSettings } from '../../core/goal/goal.ts';
import { isWebhookAddress } from '../../core/loops/history/notice.ts';
import { parseMetric, parseMetricName } from '../../core/metrics/rule.ts';
import { table } from '../parse/table.ts';
import {
  amount,
  command,
  described,
  dollars,
  duration,
  either,
  globs,
  listOf,
  oneOf,
  refined,
  scalar,
  tableOr,
  text,
  upTo,
  type Validator,
  variableName,
  yesOrNo,
} from '../parse/values.ts';
import { CLI_CHOICES, splitLadder } from './agent-spec.ts';
import { check, holdout } from './checks.ts';
import { mcpServers } from './mcp-servers.ts';
import { services } from './services.ts';

/** One agent, or several from the cheapest to the strongest. */
function ladder(): Validator<string[]> {
  const spec = text(`${CLI_CHOICES}, each with an optional :MODEL, acp:COMMAND or cmd:COMMAND`);
  return refined(listOf(spec), (specs, refuse) =>
    specs.length > 0 ? specs.flatMap(splitLadder) : refuse('it names no agent'),
  );
}

function metric(): Validator<Metric> {
  return scalar(
    'a name, a comparison and a number, such as "score >= 92", "ms <= 0.5x" or "count(TODO, src) == 0"',
    parseMetric,
  );
}

function metricName(): Validator<string> {
  return scalar('the name of a metric without a target, such as "ms" or "size(dist/app.js)"', parseMetricName);
}

/** Lines such as "AC-1: Empty input is an error", or tables from id to text. */
function criteria(): Validator<Criterion[]> {
  const asTable = refined(z.record(z.string(), text('what must be true')), (byId) =>
    Object.entries(byId).map(([id, words]): Criterion => ({ id, text: words })),
  );
  const asLine = refined(
    scalar('an id and its text, such as "AC-1: Empty input is an error"', parseCriterion),
    (criterion) => [criterion],
  );
  return refined(listOf(tableOr(asTable, asLine)), (groups) => groups.flat());
}

function planMode(): Validator<boolean | 'review'> {
  const review = scalar('true, false or review', (word) => (word === 'review' ? word : undefined));
  return either<boolean | 'review'>([review, yesOrNo()], (input) => (input === 'review' ? 0 : 1));
}

function noticeTarget(): Validator<string> {
  return scalar(
    'desktop, an http or https address without a login, or a variable such as $PAWL_NOTIFY_URL',
    (target) => {
      if (/^desktop$/i.test(target)) return 'desktop';
      const variable = /^\$(?:(\w+)|\{(\w+)\})$/.exec(target);
      if (variable) return `$${variable[1] ?? variable[2]}`;
      return isWebhookAddress(target) ? target : undefined;
    },
  );
}

function absolutePaths(): Validator<string[]> {
  return listOf(scalar('a path that starts with / or ~/', (path) => (/^(\/|~(\/|$))/.test(path) ? path : undefined)));
}

function sandbox(): Validator<Partial<SandboxSettings> | boolean> {
  const settings = table({
    network: described(yesOrNo(), `Whether checks may use the network. Default: ${DEFAULT_SANDBOX.network}.`),
    write: described(absolutePaths(), 'More folders that may be written.'),
    read: described(absolutePaths(), 'Files and folders that may be read, although the sandbox would hide them.'),
    hide: described(absolutePaths(), 'More files and folders to hide.'),
    env: described(listOf(text('the name of a variable')), 'Variables to pass on, although they look like secrets.'),
  } satisfies Record<keyof SandboxSettings, unknown>);
  return tableOr<Partial<SandboxSettings> | boolean>(settings, yesOrNo());
}

export const VALUE_TYPES = {
  absolutePaths,
  amount,
  check,
  command,
  criteria,
  described,
  dollars,
  duration,
  globs,
  holdout,
  ladder,
  listOf,
  mcpServers,
  metric,
  metricName,
  noticeTarget,
  oneOf,
  planMode,
  sandbox,
  services,
  table,
  text,
  upTo,
  variableName,
  yesOrNo,
};

export type ValueTypes = typeof VALUE_TYPES;
