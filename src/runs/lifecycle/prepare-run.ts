// From the keys that were given to all that a run needs in order to begin. Nothing here is recorded.

import path from 'node:path';
import { agentOf, CLI_NAMES, firstAgentOnPath, installedAgent } from '../../agents/registry.ts';
import { readContext } from '../../config/context.ts';
import type { Layers } from '../../config/goal/layers.ts';
import { goalOf } from '../../config/goal/resolve.ts';
import { type Roles, rolesOf, specsOf } from '../../config/goal/roles.ts';
import { readLessons } from '../../config/lessons.ts';
import { readSkill } from '../../config/skill.ts';
import { localFileWarnings } from '../../core/git/local-files.ts';
import { type Goal, holdoutAsCheck } from '../../core/goal/goal.ts';
import type { Account } from '../../core/journal/agent.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import type { Created } from '../../core/journal/events.ts';
import { lessonsOfLoop } from '../../core/learning/lesson.ts';
import { listedNames } from '../../core/security/confinement-options.ts';
import { withheldNames, withoutVendorKeys } from '../../core/security/env.ts';
import { type Mask, maskOf } from '../../core/security/redact.ts';
import { InputError } from '../../core/shared/errors.ts';
import { isInside } from '../../core/shared/paths.ts';
import { syntaxErrorIn } from '../../process/shell.ts';
import type { Env } from '../../process/which.ts';
import { homeOf } from '../../store/home.ts';
import { realPath } from '../../workspace/files.ts';
import { findCheckout, hasUncommittedWork, type Place } from '../../workspace/git/checkout.ts';
import { gitIn } from '../../workspace/git/git.ts';
import { hasPath } from '../../workspace/git/objects.ts';
import { snapshotOf } from '../../workspace/git/remote.ts';
import { openRepository, type Repository } from '../../workspace/git/repository.ts';
import { type Start, snapshotCheckout } from '../../workspace/git/snapshot.ts';
import { knownSecrets } from '../../workspace/secrets/known.ts';
import { type AskConsent, chooseConfiner } from '../exec/confinement/machine.ts';
import { survey } from './inspect-checks.ts';

export interface Draft extends Omit<Created, 'type' | 'id' | 'branch'> {
  repository: Repository;
  warnings: string[];
  /** For the texts that go into commits, branch names and notices. */
  mask: Mask;
  overlayPack?: Buffer;
}

/** The checkout that `cwd` is in, if pawl can work there. */
export async function findPlace(cwd: string, env: Env): Promise<Place> {
  const place = await findCheckout(cwd, env);
  if (!isInside(realPath(homeOf(env)), place.checkout)) return place;
  throw new InputError(
    `pawl keeps its worktrees in ${homeOf(env)}, which is inside this repository. Set PAWL_HOME to a folder outside it.`,
  );
}

/** What of the checkout goes to the workers: its commits, or also the work that is not committed. */
export type Sending = 'commits' | 'uncommitted';

const ON_A_WORKER: Account = { id: '', payer: 'unknown', paidBy: 'the worker that takes it', reach: '' };

export function requireRemote({ remote }: Place): string {
  if (remote) return remote;
  throw new InputError(
    'Workers get the code from the remote "origin", and this repository has none. To add it: git remote add origin URL',
  );
}

/** What a worker will not have of all that a run on this machine would. */
function leftBehind({ skills = [] }: Goal, holdoutPaths: readonly string[] = []): string[] {
  return [
    skills.some(({ folder }) => folder) && 'Of each skill the workers get the SKILL.md, and not the files beside it.',
    holdoutPaths.length > 0 && 'Workers have the holdouts’ commands, but of their files only those that are committed.',
  ].filter((warning) => warning !== false);
}

export interface Circumstances {
  /** Without it, the run starts from the checkout as it stands. */
  base?: Snapshot;
  loop?: string;
  fleet?: Sending;
  askConsent?: AskConsent;
}

export async function draftRun(
  place: Place,
  env: Env,
  { keys, holdoutFiles }: Layers,
  { base, loop, fleet, askConsent }: Circumstances = {},
): Promise<Draft> {
  const cwd = path.join(place.checkout, place.folder);
  const roles = rolesOf(keys, () => defaultAgent(env));
  if (fleet) await Promise.all([requireRemote(place), ...specsOf(roles).map(agentOf)]);
  const listed = listedNames({ goal: goalOf(keys, roles, false), order: loop === undefined ? undefined : { env: [] } });
  const accounts = fleet
    ? Object.fromEntries(specsOf(roles).map((spec) => [spec, ON_A_WORKER]))
    : await accountsOf(roles, env, loop === undefined ? undefined : listed);
  const subscribed = Object.values(accounts).every(({ payer }) => payer === 'subscription');
  const goal = goalOf(keys, roles, subscribed);
  if (keys.verifierSkill) goal.verifierSkill = readSkill(keys.verifierSkill, cwd, [place.checkout, env.HOME ?? cwd]);
  goal.skills = keys.skills?.map((name) => readSkill(name, cwd, [place.checkout, env.HOME ?? cwd]));
  goal.context = keys.context?.map((name) => readContext(name, cwd, place.checkout));
  const lessons = keys.lessons === false ? [] : lessonsOfLoop(readLessons(place.checkout), loop);
  if (lessons.length > 0) goal.lessons = lessons;
  await requireValidShell([
    ...goal.checks.map(({ run }) => run),
    ...goal.holdouts.map((holdout) => holdoutAsCheck(holdout).run),
    ...(goal.setup ? [goal.setup] : []),
  ]);
  const confiner = fleet ? undefined : await chooseConfiner(goal, specsOf(roles), env, askConsent);
  const isolation = { unconfined: confiner?.unconfined, withheld: fleet ? [] : withheldNames(env, listed) };

  const repository = await openRepository(place, env);
  const secret = holdoutFiles.map((file) => path.relative(place.checkout, realPath(file)));
  const { judges, hidden, holdoutPaths, checks, warnings } = await survey(
    repository,
    goal,
    place.folder,
    secret,
    base?.commit,
  );
  const known = await knownSecrets(repository);
  const { leftOut, overlayPack, ...start }: Start & { leftOut: string[] } = base
    ? { base: base.commit, tree: base.tree, uncommitted: false, leftOut: [] }
    : await startFromCheckout(repository, hidden, known, fleet);
  if (!base) await requireNoRefusal(specsOf(roles), repository, start.tree);
  return {
    goal: { ...goal, checks },
    origin: { ...place, hidden, holdoutPaths, ...start },
    accounts,
    judges,
    isolation,
    fleet: fleet ? true : undefined,
    repository,
    overlayPack,
    mask: maskOf(known),
    warnings: [...leftOut, ...(fleet ? leftBehind(goal, holdoutPaths) : []), ...warnings],
  };
}

/** `leftOut` tells the user what of their checkout is not in the commit that the run starts from. */
async function startFromCheckout(
  repository: Repository,
  hidden: readonly string[],
  known: readonly string[],
  fleet: Sending | undefined,
): Promise<Start & { leftOut: string[] }> {
  if (fleet === 'commits') {
    const git = gitIn(repository.checkout, repository.env);
    const head = await snapshotOf(git, 'HEAD');
    if (!head) throw new InputError('This repository has no commit for the workers to start from.');
    const staysHere =
      'Your uncommitted work stays here, and the run starts from HEAD. To push it to origin for the workers, add --send-uncommitted.';
    const leftOut = (await hasUncommittedWork(repository)) ? [staysHere] : [];
    return { base: head.commit, tree: head.tree, uncommitted: false, leftOut };
  }
  const { localFiles, overlayPack, ...start } = await snapshotCheckout(repository, hidden, known);
  const leftOut = localFiles ? localFileWarnings(localFiles, fleet !== undefined) : [];
  return fleet ? { ...start, leftOut } : { ...start, localFiles, overlayPack, leftOut };
}

function defaultAgent(env: Env): string {
  const found = firstAgentOnPath(env);
  if (found) return found;
  throw new InputError(
    `No agent is on PATH. Install one of ${CLI_NAMES.join(', ')} (pawl doctor says how), or name any command with --agent cmd:COMMAND.`,
  );
}

/** `listedByLoop` is given for a loop's run. There a subscription pays if there is one, unless the loop lists the key. */
export async function accountsOf(
  roles: Roles,
  env: Env,
  listedByLoop?: readonly string[],
): Promise<Record<string, Account>> {
  const specs = specsOf(roles);
  const accounts = specs.map(async (spec) => {
    const { adapter, argument } = await installedAgent(spec, env);
    const keyless = listedByLoop ? withoutVendorKeys(env, listedByLoop) : env;
    const first = await adapter.account(argument, keyless);
    const settled = first.payer === 'subscription' || Object.keys(keyless).length === Object.keys(env).length;
    return [spec, settled ? first : await adapter.account(argument, env)] as const;
  });
  return Object.fromEntries(await Promise.all(accounts));
}

/** A verifier's refusal would otherwise come after all the builder's work. A file that git ignores is not in `tree`. */
async function requireNoRefusal(specs: string[], repository: Repository, tree: string): Promise<void> {
  for (const spec of specs) {
    const { refuses } = (await agentOf(spec)).adapter;
    if (!refuses) continue;
    const files: string[] = [];
    for (const file of refuses.filesIn(repository.checkout))
      if (await hasPath(repository, tree, file)) files.push(file);
    if (files.length > 0) throw new InputError(refuses.why(files));
  }
}

/** A slip in a command would otherwise look like a failure, and an agent would be paid to mend it. */
export async function requireValidShell(commands: string[]): Promise<void> {
  for (const command of commands) {
    const error = await syntaxErrorIn(command);
    if (error) throw new InputError(`The shell cannot read the command \`${command}\`: ${error}`);
  }
}
