// The validator of a loop file's keys.
import type * as z from 'zod/mini';
import { isBranchName } from '../../core/loops/item.ts';
import { GOAL_SHAPE } from '../goal/schema.ts';
import { table } from '../parse/table.ts';
import { amount, described, listOf, oneOf, scalar, text, yesOrNo, yesOrNoOr } from '../parse/values.ts';
import { actionPermissions } from './actions.ts';
import { tune } from './experiment.ts';
import { sources } from './sources.ts';
import { daily, expiry, level, passedVariable, triggers } from './values.ts';

/** The keys that a loop has in addition to a goal's. */
export const LOOP_KEYS = {
  description: described(text('a line about the loop'), 'Shown by pawl loops.'),
  on: described(triggers(), 'When the loop fires. Default: only with pawl fire.'),
  missed: described(
    oneOf('once', 'skip'),
    'Whether the loop fires once for scheduled times that it missed. Default: once.',
  ),
  expires: described(expiry(), 'When the loop stops firing. A duration counts from when pawl first saw the loop.'),
  source: described(sources(), 'Where the loop finds its items. Without a source, the trigger is the item.'),
  digest: described(yesOrNo(), 'All new items go into one run.'),
  level: described(level(), 'report, assist or auto. Default: report.'),
  edits: described(
    yesOrNo(),
    'Whether the loop changes code. Default: if this file has checks, or an action that delivers code.',
  ),
  branch: described(
    scalar('the name of a branch', (name) => (isBranchName(name) ? name : undefined)),
    'The branch for items that name no branch.',
  ),
  branches: described(listOf(text('a branch, with * for any text')), 'The only branches that the loop may work on.'),
  actions: described(actionPermissions(), 'The only actions that the loop may perform.'),
  priority: described(
    scalar('a whole number, such as 1', (written) => (/^\d{1,6}$/.test(written) ? Number(written) : undefined)),
    '1 goes first. Default: 10.',
  ),
  hold: described(
    yesOrNoOr(listOf(text('the name of a loop'))),
    'The loops of lower priority that wait while this loop has open work: true for all, or their names.',
  ),
  daily: described(
    daily(),
    'What the loop may use in a day. Default: 1M tokens, 500 runs and $20, with no cap in dollars under a subscription.',
  ),
  concurrency: described(amount('2'), 'How many runs the loop may have at once. Default: 1.'),
  maxWaiting: described(amount('5'), 'How many of the loop’s results may wait for a person. Default: 5.'),
  attempts: described(amount('3'), 'Runs on one revision of an item. Default: 3.'),
  optional: described(yesOrNo(), 'A run may find nothing to change, and then ends as reported.'),
  acceptChangedTests: described(
    yesOrNo(),
    'At auto, a changed expectation that the verifier accepts does not wait for a person.',
  ),
  owners: described(yesOrNo(), 'A report gets the CODEOWNERS of the files that it names.'),
  tune: described(tune(), 'Each run is a tuning: true, or its settings.'),
  env: described(
    listOf(passedVariable()),
    'Variables to pass to the loop’s agents and checks, although they look like secrets.',
  ),
};

export const loopSchema = table({ ...GOAL_SHAPE, ...LOOP_KEYS });

export type LoopKeys = z.output<typeof loopSchema>;
