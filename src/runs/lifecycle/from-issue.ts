// Prepares a single run, outside any loop, that takes its goal from an issue or ends in a pull request.

import type { MergedLayers } from '../../config/goal/layers.ts';
import type { Assignment } from '../../core/journal/assignment.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import { type Item, toItemRef } from '../../core/loops/item.ts';
import { type Rendered, render } from '../../core/loops/template.ts';
import { InputError } from '../../core/shared/errors.ts';
import { fallbackOn } from '../../forge/errors.ts';
import type { Forge } from '../../forge/forge.ts';
import { readIssueItem } from '../../forge/items/issues.ts';
import { describeFork, requireStartInUpstream, requireUpstream } from '../../forge/upstream.ts';
import { type CheckoutLocation, hasUncommittedWork } from '../../workspace/git/checkout.ts';
import { gitIn } from '../../workspace/git/git.ts';
import { currentBranch } from '../../workspace/git/local-branch.ts';
import { fetchRef, isAncestor, readDefaultBranch, resolveSnapshot } from '../../workspace/git/remote.ts';
import { openRepository, type Repository } from '../../workspace/git/repository.ts';
import { openForge } from '../actions/open-forge.ts';
import type { Host } from '../host.ts';
import { type PreparedRun, type PrepareOptions, prepareRun } from './prepare-run.ts';

export async function prepareForgeRun(
  host: Host,
  place: CheckoutLocation,
  layers: MergedLayers,
  options: PrepareOptions & { issue?: number; openPr?: boolean; upstream?: boolean },
): Promise<PreparedRun> {
  const { issue, openPr, base, fleet, askConsent } = options;
  const repository = await openRepository(place, host.env);
  const origin = await openForge(repository, host.store, { mayUseReserve: true });
  const upstream = options.upstream ? await requireUpstream(origin) : undefined;
  const forge = upstream ?? origin;
  // If the token cannot see the repository, the next request says so.
  const forkNote = upstream ? undefined : await describeFork(origin).catch(fallbackOn([404], undefined));
  const item = issue ? await readOpenIssue(forge, issue, forkNote) : undefined;
  // A bad token must be found now, and not after the work has been paid for.
  if (!item) await forge.checkAccess();
  const target = openPr ? await choosePullTarget(repository) : undefined;
  if (upstream && target) await requireStartInUpstream(upstream, target.branch, target.base.commit);
  const prepared = await prepareRun(place, host.env, layers, { base: target?.base ?? base, fleet, askConsent });
  const { text, brief } = item
    ? renderIssueGoal(layers.keys.text, item)
    : { text: prepared.goal.text, brief: prepared.goal.text };
  const assignment: Assignment = {
    job: 'edit',
    level: 'auto',
    brief,
    branch: target?.branch,
    upstream: upstream?.repository,
    items: item ? [toItemRef(item)] : [],
    permits: target ? [{ kind: 'open-pr', max: 1, draft: false }] : [],
  };
  const warnings = [
    forkNote,
    target?.dirty && 'Your uncommitted work is left out, since a pull request would publish it.',
    item &&
      !prepared.goal.sandbox &&
      'Anybody can write an issue, and its text goes to an agent that has the network and can write outside its worktree. Read it first, or add --sandbox.',
    ...forge.omissions.values(),
  ].filter((warning) => typeof warning === 'string');
  return {
    ...prepared,
    goal: { ...prepared.goal, text },
    order: assignment,
    warnings: [...warnings, ...prepared.warnings],
  };
}

async function readOpenIssue(forge: Forge, number: number, forkNote = ''): Promise<Item> {
  const issue = await forge.getIssue(number).catch(fallbackOn([404, 410], undefined));
  if (!issue)
    throw new InputError(`${forge.repository} has no issue #${number} that the token can see. ${forkNote}`.trim());
  if (issue.isPull) throw new InputError(`#${number} is a pull request, and --issue takes an issue.`);
  if (issue.state !== 'open')
    throw new InputError(`Issue #${number} is closed. Reopen it, or state the goal in your own words.`);
  return readIssueItem(forge, issue);
}

/** The user's text is escaped, so that it is not read as a template. */
function renderIssueGoal(userText: string | undefined, item: Item): Rendered {
  const template = `{{ item.title }}\n\nResolve issue #${item.subject?.number}.\n\n${userText?.replaceAll('{{', '\\{{') ?? ''}`;
  return render(template.trim(), '', [item], false) as Rendered;
}

/** The pull request goes into the checked-out branch, or else the default branch. It must hold only the run's commit. */
async function choosePullTarget(repository: Repository): Promise<{ branch: string; base: Snapshot; dirty: boolean }> {
  const git = gitIn(repository.checkout, repository.env);
  const base = await resolveSnapshot(git, 'HEAD');
  const current = await currentBranch(repository);
  for (const branch of new Set([current, await readDefaultBranch(repository)])) {
    const tip = branch ? await fetchRef(repository, `refs/heads/${branch}`) : undefined;
    if (branch && base && tip && (await isAncestor(repository, base.commit, tip.commit)))
      return { branch, base, dirty: await hasUncommittedWork(repository) };
  }
  throw new InputError(
    'Your checkout has commits that origin lacks, and a pull request would publish them. Push them first, or leave out --open-pr.',
  );
}
