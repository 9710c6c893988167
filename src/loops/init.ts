// Adds a ready-made loop to a repository: detects the project's settings, and previews the items that the loop would get.

import path from 'node:path';
import { CLI_NAMES } from '../agents/manifests.ts';
import { suggestCheck } from '../config/goal/suggest-check.ts';
import { defineLoop } from '../config/loop/loop-file.ts';
import { adaptPattern, type Pattern, type PatternSettings } from '../config/loop/patterns.ts';
import { loopsFolderPath } from '../config/paths.ts';
import { type ItemRef, isBranchName, toItemRef } from '../core/loops/item.ts';
import type { Skip } from '../core/loops/jobs.ts';
import { whyEmpty } from '../core/loops/source.ts';
import { errorMessage, InputError, PawlError } from '../core/shared/errors.ts';
import { oneLine } from '../core/shared/text.ts';
import { count } from '../core/shared/units.ts';
import { requireSandbox } from '../process/sandbox/sandbox.ts';
import { which } from '../process/which.ts';
import { gitIn } from '../workspace/git/git.ts';
import { fetchRef, listRemotes, readDefaultBranch, resolveSnapshot } from '../workspace/git/remote.ts';
import { requireKnownAgents } from './catalog.ts';
import { lookForWork } from './dispatch/find-work.ts';
import { type Project, projectRepository } from './project.ts';

export interface DetectedSettings {
  check?: string;
  /** The agent in .pawl/config.yaml comes first, and then the agents on PATH. */
  agents: string[];
  branch: string;
  /** Why the sandbox does not work here, if it does not. */
  noSandbox?: string;
}

export async function detectSettings(project: Project): Promise<DetectedSettings> {
  const { place, env, catalog } = project;
  const { checks, agent } = catalog.config.layer;
  const git = gitIn(place.checkout, env);
  const named = (ref: string): Promise<string> =>
    git.text(['symbolic-ref', '--quiet', '--short', ref], { allow: [1, 128] });
  const branch =
    (await named('refs/remotes/origin/HEAD')).replace(/^origin\//, '') ||
    (await readDefaultBranch(await projectRepository(project)).catch(() => undefined)) ||
    (await named('HEAD'));
  return {
    check: checks?.map(({ run }) => run).join(' && ') || suggestCheck(place.checkout, place.checkout, env),
    agents: [...new Set([...(agent ? [agent.join(',')] : []), ...CLI_NAMES.filter((name) => which(name, env))])],
    branch: branch || 'main',
    noSandbox: await requireSandbox(env).then(() => undefined, errorMessage),
  };
}

/** If `origin` cannot be reached, the checkout's remote-tracking branch is used. */
export async function requireBranch(project: Project, branch: string): Promise<void> {
  if (!isBranchName(branch)) throw new InputError(`--branch: "${oneLine(branch, 100)}" is not the name of a branch.`);
  const repository = await projectRepository(project);
  const remote = (await listRemotes(repository)).has('origin');
  const known = (): Promise<unknown> =>
    resolveSnapshot(repository.git, `refs/${remote ? 'remotes/origin' : 'heads'}/${branch}`);
  const tip = remote ? await fetchRef(repository, `refs/heads/${branch}`).catch(known) : await known();
  if (!tip) throw new InputError(`--branch: ${remote ? 'origin' : 'this repository'} has no branch ${branch}.`);
}

/** The loop files for these patterns. An invalid setting is refused with an error that names its flag. */
export async function buildLoopFiles(
  { place, catalog }: Project,
  patterns: readonly Pattern[],
  fitting: PatternSettings,
): Promise<{ file: string; text: string }[]> {
  const { check, agent, branch, url, slack } = fitting;
  const source = [...(url ? [{ http: url }] : []), ...(slack ? [{ slack }] : [])];
  const flags: Record<string, string> = { checks: '--check', branch: '--branch', http: '--url', slack: '--slack' };
  const given = { text: 'any', agent, checks: check, branch, source: source.length > 0 ? source : undefined };
  const definition = defineLoop(
    'any',
    given,
    catalog.config,
    (keys) => keys.map((key) => flags[String(key)]).find(Boolean) ?? 'init',
  );
  await requireKnownAgents(definition, '--agent');
  if (!url && patterns.some(({ takes }) => takes.includes('url')))
    throw new InputError(
      `${patterns[0]?.name} needs the address that it is to check, as in: --url https://example.com/health`,
    );
  return patterns.map((pattern) => ({
    file: path.join(loopsFolderPath(place.checkout), `${pattern.name}.md`),
    text: adaptPattern(pattern, fitting),
  }));
}

export interface Preview {
  items: ItemRef[];
  skipped: Skip[];
  /** Why there is nothing, or why pawl cannot tell. */
  why?: string;
}

/** What a fire would pick up now. No agent is called. */
export async function preview(project: Project, name: string): Promise<Preview> {
  await project.catalog.refresh();
  const { definition, error } = project.catalog.named(name);
  if (!definition || error) throw new InputError(error);
  const { loop } = definition;
  // A person is waiting for the preview, so a failing endpoint is not retried.
  const source = loop.source?.map((each) => ('retryMs' in each ? { ...each, retryMs: 0 } : each));
  try {
    const { jobs, skipped, handled } = (await lookForWork(project, { ...loop, source }, loop.level, [])).sorted;
    const items = jobs.flatMap((job) => job.items.map(toItemRef));
    const nothing =
      handled.length > 0
        ? `${count(handled.length, 'item is', 'items are')} handled already.`
        : (source?.map(whyEmpty).join(' ') ?? 'It waits for its trigger.');
    return { items, skipped, why: items.length + skipped.length > 0 ? undefined : nothing };
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    return { items: [], skipped: [], why: `Its source cannot be read yet. ${error.message}` };
  }
}
