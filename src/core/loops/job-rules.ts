// What one job of a loop may do, and how it is confined.

import { failureFromSummary } from '../forge/ci/status.ts';
import type { SandboxSettings } from '../goal/goal.ts';
import type { ActionPermission } from '../journal/action.ts';
import { newBranchOf } from '../journal/action.ts';
import type { Assignment } from '../journal/assignment.ts';
import type { Item } from './item.ts';
import { toBranchName } from './item.ts';
import type { Level, Loop } from './loop.ts';
import { render } from './template.ts';

/** A job that may not edit only writes a report. `item` is absent for a digest. */
export function jobMayEdit(loop: Loop, level: Level, item: Item | undefined): boolean {
  return loop.edits && level !== 'report' && !item?.forPerson && !isOnlyInfrastructure(item);
}

function isOnlyInfrastructure({ failures, subject }: Partial<Item> = {}): boolean {
  return Boolean(failures?.every(({ infrastructure }) => infrastructure)) && !subject?.asks && !subject?.rebase;
}

/** Text from outsiders reaches an editing agent only in the sandbox, unless the loop's file waives that. */
export function lacksSandbox(loop: Loop, items: readonly Item[], hasSandbox: boolean): boolean {
  return items.some(({ outside }) => outside) && !hasSandbox && !loop.waivesSandbox;
}

type ForkSandbox = Pick<SandboxSettings, 'network' | 'hide'>;

/** Code from a fork gets the default sandbox, without the variables and paths that the loop exposes to the team's own code. */
export function keysForFork(sandbox: Partial<ForkSandbox> | boolean | undefined): {
  env: string[];
  expose: string[];
  sandbox: ForkSandbox;
} {
  const { network = true, hide = [] } = typeof sandbox === 'object' ? sandbox : {};
  return { env: [], expose: [], sandbox: { network, hide } };
}

export function describeExpectations(
  item: Item | undefined,
  rebase: Assignment['rebase'],
  optional: boolean,
): Pick<Assignment, 'failures' | 'asks' | 'optional' | 'rebase' | 'foreign'> {
  const { red, asks, fork } = item?.subject ?? {};
  // An item that another loop handed over comes without its logs.
  const failures = item?.failures ?? (red ? [failureFromSummary('a check')] : undefined);
  return { failures, asks, rebase, optional: optional || asks, foreign: fork };
}

/** The loop's permissions, with the name of a push's new branch filled in for these items. */
export function withBranchNamed(loop: Loop, items: readonly Item[]): ActionPermission[] | { error: string } {
  const template = newBranchOf(loop.permits);
  if (!template) return loop.permits;
  // Only the template's own slashes count. One in an item's text would make a folder, which blocks a branch of that name.
  const parts: string[] = [];
  for (const part of template.split('/')) {
    const rendered = render(part, loop.name, items, loop.digest);
    if ('error' in rendered) return rendered;
    parts.push(rendered.text.replaceAll('/', '-'));
  }
  const branch = toBranchName(parts.join('/'));
  return loop.permits.map((permit) => (permit.kind === 'push' ? { ...permit, branch } : permit));
}
