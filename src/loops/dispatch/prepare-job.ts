// Prepares the run for a job that already has its claims.

import { DEFAULT_BUDGET } from '../../config/goal/resolve.ts';
import type { LoopDefinition } from '../../config/loop/loop-file.ts';
import { readUserSettings } from '../../config/user-settings.ts';
import { pullRequestTopic } from '../../core/forge/markers.ts';
import type { Subject } from '../../core/forge/subject.ts';
import type { Assignment } from '../../core/journal/assignment.ts';
import type { ClaimRequest } from '../../core/loops/admission.ts';
import { type Item, toItemRef } from '../../core/loops/item.ts';
import {
  describeExpectations,
  jobMayEdit,
  keysForFork,
  lacksSandbox,
  withBranchNamed,
} from '../../core/loops/job-rules.ts';
import { dedupeKeyOf, type PlannedJob } from '../../core/loops/jobs.ts';
import { SANDBOX_REQUIRED } from '../../core/loops/safeguards.ts';
import { render, untrustedMarker } from '../../core/loops/template.ts';
import { testKind } from '../../core/protect/patterns.ts';
import type { InputError } from '../../core/shared/errors.ts';
import { literalGlob } from '../../core/shared/globs.ts';
import { findOwnPost } from '../../forge/authors.ts';
import { requireSandbox } from '../../process/sandbox/sandbox.ts';
import { type PreparedRun, prepareRun } from '../../runs/lifecycle/prepare-run.ts';
import { readLastReportStart } from '../../store/tables/loop-runs.ts';
import { readLoop } from '../../store/tables/loops.ts';
import { onFleet, openProjectForge, toLoopKey } from '../project.ts';
import { findStartPoint, type StartPoint } from './base-commit.ts';
import { whyDuplicateFix } from './duplicate-fix.ts';
import type { FireContext, Skipped } from './types.ts';

export async function prepareJob(
  firing: FireContext,
  listed: PlannedJob,
  claims: ClaimRequest[],
): Promise<PreparedRun | Skipped> {
  const { project, definition, level, listing } = firing;
  const { loop } = definition;
  const [first] = listed.items as [Item];
  const current = loop.digest ? undefined : await listing.readCurrent(first);
  if (current && 'skip' in current) return { skip: current.skip, cause: 'item' };
  const item = current?.item;
  const work = item ? { ...listed, items: [item] } : listed;
  const rendered = render(loop.text, loop.name, work.items, loop.digest);
  if ('error' in rendered) return { skip: rendered.error, cause: 'item' };

  if (loop.tune) return prepareTuningJob(firing, await buildAssignment(firing, work, claims), rendered.text);

  const permits = withBranchNamed(loop, work.items);
  if ('error' in permits) return { skip: permits.error, cause: 'item' };
  const mayEdit = jobMayEdit(loop, level, item);
  const obstacle = await findObstacle(firing, work, item?.subject, mayEdit);
  if (obstacle) return { skip: obstacle, cause: 'item' };
  const start = await findStartPoint(firing, work, item?.subject, mayEdit);
  if ('skip' in start) return start;
  const forPerson = item?.forPerson ?? start.forPerson;
  const assignment: Assignment = {
    ...(await buildAssignment(firing, work, claims)),
    ...describeExpectations(item, start.rebase, loop.optional),
    permits,
    job: mayEdit && !forPerson ? 'edit' : 'report',
    brief: [rendered.brief, ...extraBriefParagraphs(start, forPerson)].join('\n\n'),
  };
  const prepared = await prepareRun(project.place, project.env, buildGoalKeys(definition, assignment, start), {
    base: start.base,
    loop: loop.name,
    fleet: onFleet(project) ? 'commits' : undefined,
  });
  const settings = await readUserSettings(project.env);
  const notify = prepared.goal.notify ?? settings.layer.notify;
  return { ...prepared, goal: { ...prepared.goal, text: rendered.text, notify }, order: assignment };
}

async function prepareTuningJob(
  { project, definition: { loop, keys } }: FireContext,
  assignment: Omit<Assignment, 'job' | 'brief'>,
  text: string,
): Promise<PreparedRun | Skipped> {
  const { prepareTuning, NothingToTune } = await import('../../learning/tuning.ts');
  try {
    const prepared = await prepareTuning(project, project.place, { ...keys, text }, loop.tune ?? {});
    const fleet = onFleet(project) || undefined;
    return { ...prepared, fleet, order: prepared.order && { ...prepared.order, ...assignment, branch: undefined } };
  } catch (error) {
    if (error instanceof NothingToTune) return { skip: error.message, cause: 'item' };
    throw error;
  }
}

async function findObstacle(
  firing: FireContext,
  work: PlannedJob,
  subject: Subject | undefined,
  edits: boolean,
): Promise<string | undefined> {
  const { project } = firing;
  const { loop, keys } = firing.definition;
  if (subject?.fork && !onFleet(project)) {
    const problem = await requireSandbox(project.env).then(
      () => undefined,
      (error: InputError) => error.message,
    );
    if (problem) return `Code from a fork runs only in the sandbox. ${problem}`;
  }
  if (!edits) return undefined;
  if (lacksSandbox(loop, work.items, Boolean(keys.sandbox))) return `The loop lacks the ${SANDBOX_REQUIRED}.`;
  if (!loop.permits.some(({ kind }) => kind === 'open-pr')) return undefined;
  const forge = await openProjectForge(project);
  const marker = { loop: loop.name, topic: pullRequestTopic(work.items, loop.digest) };
  const open = await findOwnPost(forge, await forge.listOpenPulls(), marker);
  if (open) return `Pull request #${open.number} of this loop is open for it.`;
  return loop.digest ? undefined : whyDuplicateFix(firing, work.items[0] as Item);
}

function extraBriefParagraphs({ rebase }: StartPoint, forPerson: string | undefined): string[] {
  const conflicts = rebase?.conflicts.join('\n') ?? '';
  const { mark, warning } = untrustedMarker(`${conflicts}${forPerson}`);
  if (forPerson)
    return [`This one is for a person to decide: ${mark(forPerson)} Tell them what they need to know.`, warning];
  if (!rebase) return [];
  const resolve = `These files have conflicts. Resolve them so that both sides’ intent is kept, and remove the markers: ${mark(conflicts)}`;
  return [
    'pawl has rebased this branch onto its base. Do not rebase or merge it yourself.',
    ...(conflicts ? [resolve] : []),
  ];
}

async function buildAssignment(
  { project, definition: { loop }, level, remote }: FireContext,
  work: PlannedJob,
  claims: ClaimRequest[],
): Promise<Omit<Assignment, 'job' | 'brief'>> {
  const { daily, timezone } = project.catalog.shared;
  const key = toLoopKey(project, loop.name);
  const { memory } = await project.store.withRetry((db) => readLoop(db, key));
  const lastReport = await project.store.withRetry((db) => readLastReportStart(db, key));
  return {
    level,
    permits: loop.permits,
    owners: loop.owners,
    ...(loop.acceptChangedTests && { acceptChangedTests: true }),
    env: loop.env,
    items: work.items.map(toItemRef),
    branch: remote && work.branch,
    loop: {
      project: project.id,
      name: loop.name,
      written: loop.level,
      digest: loop.digest,
      memory,
      timezone,
      claims,
      lastReport,
      daily: { loop: loop.daily, all: daily },
      matter: dedupeKeyOf(loop, level, work.items[0] as Item, work.branch),
    },
  };
}

function buildGoalKeys(
  { loop, keys: given, holdoutFiles }: LoopDefinition,
  assignment: Assignment,
  { against }: StartPoint,
): Pick<LoopDefinition, 'keys' | 'holdoutFiles'> {
  const keys = assignment.foreign ? { ...given, ...keysForFork(given.sandbox) } : given;
  // A report needs no proof. It gets the results of the checks only if the loop is one that edits.
  if (assignment.job === 'report') {
    const withoutProof = {
      verifier: ['none'],
      verifierSkill: undefined,
      repair: undefined,
      holdouts: [],
      minimize: undefined,
      maximize: undefined,
      plan: false,
      fanout: 1,
      agent: keys.reporter ?? keys.agent,
      reporter: undefined,
    };
    return { keys: { ...keys, ...withoutProof, ...(!loop.edits && { checks: [], metrics: [] }) }, holdoutFiles };
  }
  const conflicts = assignment.rebase?.conflicts ?? [];
  if (conflicts.length === 0) return { keys, holdoutFiles };
  const tests = conflicts.filter((file) => testKind(file)).map(literalGlob);
  const markers = { name: 'no conflict is left', run: `! git grep -nF '>>>>>>> ${against}'`, stage: 'static' } as const;
  return {
    holdoutFiles,
    keys: {
      ...keys,
      checks: [markers, ...(keys.checks ?? [])],
      // A conflict in a test can only be resolved by editing it, so a person must review that edit.
      ...(tests.length > 0 && {
        unprotect: [...(keys.unprotect ?? []), ...tests],
        review: [...(keys.review ?? []), ...tests],
      }),
      budget: { ...keys.budget, files: (keys.budget?.files ?? DEFAULT_BUDGET.files) + conflicts.length },
    },
  };
}
