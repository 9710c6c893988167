// Turns the keys that the user gave into everything that a run needs to begin. Nothing is recorded here.

import path from 'node:path';
import { firstAgentOnPath, loadAgent } from '../../agents/load-agent.ts';
import { CLI_NAMES } from '../../agents/manifests.ts';
import { readContext } from '../../config/context.ts';
import type { MergedLayers } from '../../config/goal/layers.ts';
import { resolveGoal } from '../../config/goal/resolve.ts';
import { listAgentSpecs, resolveRoles } from '../../config/goal/roles.ts';
import { readLessons } from '../../config/lessons.ts';
import { readSkill } from '../../config/skill.ts';
import { holdoutAsCheck } from '../../core/goal/goal.ts';
import { commandsOf } from '../../core/goal/services.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import type { CreatedEvent } from '../../core/journal/events.ts';
import { lessonsOfLoop } from '../../core/learning/lesson.ts';
import { listedNames } from '../../core/security/confinement-options.ts';
import { createMask, type Mask } from '../../core/security/redact.ts';
import { InputError } from '../../core/shared/errors.ts';
import { isInside } from '../../core/shared/paths.ts';
import { findSyntaxError } from '../../process/shell.ts';
import type { Env } from '../../process/which.ts';
import { homeOf } from '../../store/home.ts';
import { realPath } from '../../workspace/files.ts';
import { type CheckoutLocation, findCheckout } from '../../workspace/git/checkout.ts';
import { hasPath } from '../../workspace/git/objects.ts';
import { openRepository, type Repository } from '../../workspace/git/repository.ts';
import { knownSecrets } from '../../workspace/secrets/known.ts';
import type { StartingPoint } from '../backends/backend.ts';
import { backendOf } from '../backends/index.ts';
import type { AskConsent } from '../exec/confinement/machine.ts';
import { inspectChecks } from './inspect-checks.ts';
import { serversToStore } from './mcp-servers.ts';

export interface PreparedRun extends Omit<CreatedEvent, 'type' | 'id' | 'branch'> {
  repository: Repository;
  warnings: string[];
  /** For the texts that go into commits, branch names and notices. */
  mask: Mask;
  overlayPack?: Buffer;
  /** The objects of a given change that is not committed. */
  workPack?: Buffer;
}

/** The checkout that `cwd` is in, if pawl can work there. */
export async function findPlace(cwd: string, env: Env): Promise<CheckoutLocation> {
  const place = await findCheckout(cwd, env);
  if (!isInside(realPath(homeOf(env)), place.checkout)) return place;
  throw new InputError(
    `pawl keeps its state in ${homeOf(env)}, which is inside this repository. Set PAWL_HOME to a folder outside it.`,
  );
}

/** What the workers get of the checkout: only its commits, or its uncommitted work too. */
export type FleetUpload = 'commits' | 'uncommitted';

export interface PrepareOptions {
  /** Without a base, the run starts from the checkout's current files. */
  base?: Snapshot;
  loop?: string;
  fleet?: FleetUpload;
  askConsent?: AskConsent;
}

export async function prepareRun(
  place: CheckoutLocation,
  env: Env,
  { keys, holdoutFiles }: MergedLayers,
  { base, loop, fleet, askConsent }: PrepareOptions = {},
): Promise<PreparedRun> {
  const cwd = path.join(place.checkout, place.folder);
  const roles = resolveRoles(keys, () => defaultAgent(env));
  const backend = await backendOf({ fleet });
  const listed = listedNames({
    goal: resolveGoal(keys, roles, false),
    assignment: loop === undefined ? undefined : { env: [] },
  });
  const accounts = await backend.accounts(place, roles, env, loop === undefined ? undefined : listed);
  const subscribed = Object.values(accounts).every(({ payer }) => payer === 'subscription');
  const goal = resolveGoal(keys, roles, subscribed);
  if (keys.verifierSkill) goal.verifierSkill = readSkill(keys.verifierSkill, cwd, [place.checkout, env.HOME ?? cwd]);
  goal.skills = keys.skills?.map((name) => readSkill(name, cwd, [place.checkout, env.HOME ?? cwd]));
  goal.context = keys.context?.map((name) => readContext(name, cwd, place.checkout));
  const mcp = keys.mcp
    ? serversToStore({
        mcp: keys.mcp,
        cwd,
        checkout: place.checkout,
        onFleet: Boolean(fleet),
        agentSpecs: listAgentSpecs(roles),
      })
    : undefined;
  goal.mcp = mcp?.servers;
  const lessons = keys.lessons === false ? [] : lessonsOfLoop(readLessons(place.checkout), loop);
  if (lessons.length > 0) goal.lessons = lessons;
  await requireValidShell([
    ...goal.checks.map(({ run }) => run),
    ...goal.holdouts.map((holdout) => holdoutAsCheck(holdout).run),
    ...(goal.setup ? [goal.setup] : []),
    ...(goal.services ?? []).flatMap(commandsOf),
  ]);
  const isolation = await backend.isolation(goal, env, listed, askConsent);

  const repository = await openRepository(place, env);
  const secret = holdoutFiles.map((file) => path.relative(place.checkout, realPath(file)));
  const { judges, hidden, holdoutPaths, checks, warnings } = await inspectChecks(
    repository,
    goal,
    place.folder,
    secret,
    base?.commit,
  );
  const known = await knownSecrets(repository);
  const { leftOut, overlayPack, ...start }: StartingPoint = base
    ? { base: base.commit, tree: base.tree, uncommitted: false, leftOut: [] }
    : await backend.startingPoint({ repository, hidden, secrets: known, mayPushUncommitted: fleet === 'uncommitted' });
  if (!base) await requireNoRefusal(listAgentSpecs(roles), repository, start.tree);
  return {
    goal: { ...goal, checks },
    origin: { ...place, hidden, holdoutPaths, ...start },
    accounts,
    judges,
    isolation,
    fleet: fleet ? true : undefined,
    repository,
    overlayPack,
    mask: createMask(known),
    warnings: [...leftOut, ...(mcp?.warnings ?? []), ...backend.warnings(goal, holdoutPaths), ...warnings],
  };
}

function defaultAgent(env: Env): string {
  const found = firstAgentOnPath(env);
  if (found) return found;
  throw new InputError(
    `No agent is on PATH. Install one of ${CLI_NAMES.join(', ')} (pawl doctor says how), or name any command with --agent cmd:COMMAND.`,
  );
}

/**
 * Asks each adapter at the start, or a verifier would refuse only after the builder's work. Ignored files do not count.
 */
async function requireNoRefusal(specs: string[], repository: Repository, tree: string): Promise<void> {
  for (const spec of specs) {
    const { refuses } = (await loadAgent(spec)).adapter;
    if (!refuses) continue;
    const files: string[] = [];
    for (const file of refuses.filesIn(repository.checkout))
      if (await hasPath(repository, tree, file)) files.push(file);
    if (files.length > 0) throw new InputError(refuses.why(files));
  }
}

/** A typo in a command would otherwise look like a failing check, and an agent would be paid to fix it. */
export async function requireValidShell(commands: string[]): Promise<void> {
  for (const command of commands) {
    const error = await findSyntaxError(command);
    if (error) throw new InputError(`The shell cannot read the command \`${command}\`: ${error}`);
  }
}
