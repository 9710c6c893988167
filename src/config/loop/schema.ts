import type * as z from 'zod/mini';
import { isBranchName } from '../../core/loops/item.ts';
import { GOAL_KEYS } from '../goal/schema.ts';
import { table } from '../parse/table.ts';
import { amount, described, either, listOf, oneOf, scalar, text, yesOrNo } from '../parse/values.ts';
import { permits } from './actions.ts';
import { tune } from './experiment.ts';
import { sources } from './sources.ts';
import { daily, expiry, level, passedVariable, triggers } from './values.ts';

const flag = yesOrNo();

/** The keys that a loop has beside a goal's. */
export const LOOP_KEYS = {
  description: described(text('a line about the loop'), 'What pawl loops says about it.'),
  on: described(triggers(), 'When it fires. Default: only with pawl fire.'),
  missed: described(oneOf('once', 'skip'), 'Whether slots that went by unseen are caught up once. Default: once.'),
  expires: described(expiry(), 'When it stops firing. A duration counts from when pawl first saw it.'),
  source: described(sources(), 'What lists its items. With none, the trigger is the item.'),
  digest: described(yesOrNo(), 'All new items go into one run.'),
  level: described(level(), 'report, assist or auto. Default: report.'),
  edits: described(
    yesOrNo(),
    'Whether it changes code. Default: if this file has checks, or an action that delivers code.',
  ),
  branch: described(
    scalar('the name of a branch', (name) => (isBranchName(name) ? name : undefined)),
    'The branch of items that name none.',
  ),
  branches: described(listOf(text('a branch, with * for any text')), 'The only branches that it may work on.'),
  actions: described(permits(), 'The only actions that it may perform.'),
  priority: described(
    scalar('a whole number, such as 1', (written) => (/^\d{1,6}$/.test(written) ? Number(written) : undefined)),
    '1 goes first. Default: 10.',
  ),
  hold: described(
    either<boolean | string[]>([yesOrNo(), listOf(text('the name of a loop'))], (input) =>
      flag.safeParse(input).success ? 0 : 1,
    ),
    'The lesser loops that wait while this one has work open: true for all, or their names.',
  ),
  daily: described(
    daily(),
    'What it may use in a day. Default: 1M tokens, 500 runs and $20, with no cap in dollars under a subscription.',
  ),
  concurrency: described(amount('2'), 'Its runs at once. Default: 1.'),
  maxWaiting: described(amount('5'), 'Its results that may wait for a person. Default: 5.'),
  attempts: described(amount('3'), 'Runs on one revision of an item. Default: 3.'),
  optional: described(yesOrNo(), 'A run may find nothing to change, and then ends as reported.'),
  owners: described(yesOrNo(), 'A report gets the CODEOWNERS of the files that it names.'),
  tune: described(tune(), 'Each run is a tuning: true, or its settings.'),
  env: described(
    listOf(passedVariable()),
    'Variables to pass on to its agents and checks, though they look like secrets.',
  ),
};

export const loopSchema = table({ ...GOAL_KEYS, ...LOOP_KEYS });

export type LoopKeys = z.output<typeof loopSchema>;
