// A goal that comes from an issue, or ends in a pull request, with no loop behind it.

import type { Layers } from '../../config/goal/layers.ts';
import type { Assignment } from '../../core/journal/assignment.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import { type Item, refOf } from '../../core/loops/item.ts';
import { type Rendered, render } from '../../core/loops/template.ts';
import { InputError } from '../../core/shared/errors.ts';
import { orElse } from '../../forge/errors.ts';
import type { GitHub } from '../../forge/github/client.ts';
import { issueItem } from '../../forge/github/issues.ts';
import type { Issue } from '../../forge/github/types.ts';
import { hasUncommittedWork, type Place } from '../../workspace/git/checkout.ts';
import { gitIn } from '../../workspace/git/git.ts';
import { defaultBranchOf, fetchRef, isAncestor, snapshotOf } from '../../workspace/git/remote.ts';
import { openRepository, type Repository } from '../../workspace/git/repository.ts';
import { openGitHub } from '../actions/open-forge.ts';
import type { Host } from '../host.ts';
import { type Circumstances, type PreparedRun, prepareRun } from './prepare-run.ts';

export async function draftForGitHub(
  host: Host,
  place: Place,
  layers: Layers,
  { issue, openPr, fleet, askConsent }: Circumstances & { issue?: number; openPr?: boolean },
): Promise<PreparedRun> {
  const repository = await openRepository(place, host.env);
  const github = await openGitHub(repository, host.store, true);
  // A token that does not work is found out now, and not after the work is paid for.
  const item = issue ? await readIssue(github, issue) : await github.get('').then(() => undefined);
  const target = openPr ? await targetOf(repository) : undefined;
  const draft = await prepareRun(place, host.env, layers, { base: target?.base, fleet, askConsent });
  const own = layers.keys.text;
  const { text, brief } = item ? withIssue(own, item) : { text: draft.goal.text, brief: draft.goal.text };
  const assignment: Assignment = {
    job: 'edit',
    level: 'auto',
    brief,
    branch: target?.branch,
    items: item ? [refOf(item)] : [],
    permits: target ? [{ kind: 'open-pr', max: 1, draft: false }] : [],
  };
  const warnings = [
    target?.dirty && 'Your uncommitted work is left out, since a pull request would publish it.',
    item &&
      !draft.goal.sandbox &&
      'Anybody can write an issue, and its text goes to an agent that has the network and can write outside its worktree. Read it first, or add --sandbox.',
    ...github.gaps.values(),
  ].filter((warning) => typeof warning === 'string');
  return { ...draft, goal: { ...draft.goal, text }, order: assignment, warnings: [...warnings, ...draft.warnings] };
}

async function readIssue(github: GitHub, number: number): Promise<Item> {
  const issue = await github.get<Issue>(`/issues/${number}`).catch(orElse([404, 410], undefined));
  if (!issue) throw new InputError(`${github.fullName} has no issue #${number} that the token can see.`);
  if (issue.pull_request) throw new InputError(`#${number} is a pull request, and --issue takes an issue.`);
  if (issue.state !== 'open')
    throw new InputError(`Issue #${number} is closed. Reopen it, or state the goal in your own words.`);
  return issueItem(github, issue);
}

/** The user's own words are no template. */
function withIssue(own: string | undefined, item: Item): Rendered {
  const template = `{{ item.title }}\n\nResolve issue #${item.subject?.number}.\n\n${own?.replaceAll('{{', '\\{{') ?? ''}`;
  return render(template.trim(), '', [item], false) as Rendered;
}

/** The pull request goes into the branch that is checked out, or else the main one, and holds the run's commit alone. */
async function targetOf(repository: Repository): Promise<{ branch: string; base: Snapshot; dirty: boolean }> {
  const git = gitIn(repository.checkout, repository.env);
  const base = await snapshotOf(git, 'HEAD');
  const current = await git.text(['symbolic-ref', '--quiet', '--short', 'HEAD'], { allow: [1] });
  for (const branch of new Set([current, await defaultBranchOf(repository)])) {
    const tip = branch ? await fetchRef(repository, `refs/heads/${branch}`) : undefined;
    if (branch && base && tip && (await isAncestor(repository, base.commit, tip.commit)))
      return { branch, base, dirty: await hasUncommittedWork(repository) };
  }
  throw new InputError(
    'Your checkout has commits that origin lacks, and a pull request would publish them. Push them first, or leave out --open-pr.',
  );
}
