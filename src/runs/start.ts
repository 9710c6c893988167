import { randomInt } from 'node:crypto';
import path from 'node:path';
import { CLI_NAMES, firstAgentOnPath, installedAgent } from '../agents/registry.ts';
import type { GoalInput } from '../config/input.ts';
import { readLayers } from '../config/layers.ts';
import { goalOf, type Roles, requireContract, rolesOf } from '../config/resolve.ts';
import { readSkill } from '../config/skill.ts';
import { suggestCheck } from '../config/suggest.ts';
import type { Locate } from '../config/validate.ts';
import type { Account } from '../core/agent.ts';
import { InputError } from '../core/errors.ts';
import type { Created, Entry } from '../core/events.ts';
import { fold } from '../core/fold.ts';
import { isInside } from '../core/paths.ts';
import { resultOf } from '../core/result.ts';
import type { RunState } from '../core/state.ts';
import { requireSandbox } from '../process/sandbox/sandbox.ts';
import { syntaxErrorIn } from '../process/shell.ts';
import type { Env } from '../process/which.ts';
import { homeOf } from '../store/home.ts';
import { findCheckout, snapshotCheckout } from '../workspace/checkout.ts';
import { realPath } from '../workspace/files.ts';
import { branchName, keepCommit } from '../workspace/refs.ts';
import { openRepository } from '../workspace/repository.ts';
import { type Watcher, withHost } from './host.ts';
import { asOwner, driveToEnd, newDriver } from './own.ts';
import { survey } from './survey.ts';

export interface GoalRequest {
  cwd: string;
  env: Env;
  file?: string;
  given: GoalInput;
  locate?: Locate;
}

/** No vowels, so that no id spells a word, and nothing that reads as another character. */
const ID_CHARACTERS = 'bcdfghjkmnpqrstvwxz23456789';

/** Pursues a goal to its end. Bad input is refused before anything is written. */
export async function startRun(request: GoalRequest, watcher: Watcher): Promise<RunState> {
  const { env } = request;
  const cwd = realPath(request.cwd);
  const place = await findCheckout(cwd, env);
  if (isInside(realPath(homeOf(env)), place.checkout)) {
    throw new InputError(
      `pawl keeps its worktrees in ${homeOf(env)}, which is inside this repository. Set PAWL_HOME to a folder outside it.`,
    );
  }
  const { keys, holdoutFiles } = await readLayers({ ...request, ...place, cwd });
  requireContract(keys, () => suggestCheck(cwd, place.checkout));
  const roles = rolesOf(keys, keys.agent ?? defaultAgent(env));
  const accounts = await accountsOf(roles, env);
  const goal = goalOf(
    keys,
    roles,
    Object.values(accounts).every(({ payer }) => payer === 'subscription'),
  );
  if (keys.verifierSkill) goal.verifierSkill = readSkill(keys.verifierSkill, cwd, [place.checkout, env.HOME ?? cwd]);
  await requireValidShell([
    ...goal.checks.map(({ run }) => run),
    ...goal.holdouts,
    ...(goal.setup ? [goal.setup] : []),
  ]);
  if (goal.sandbox) await requireSandbox(env);

  const repository = await openRepository(place, env);
  const { judges, hidden, holdoutPaths, checks, warnings } = await survey(
    repository,
    goal,
    place.folder,
    holdoutFiles.map((file) => path.relative(place.checkout, realPath(file))),
  );
  const origin = { ...place, hidden, holdoutPaths, ...(await snapshotCheckout(repository, hidden)) };

  return withHost(env, async (host) => {
    const driver = newDriver();
    for (let tries = 0; ; tries++) {
      const id = Array.from(
        { length: 4 + Math.floor(tries / 3) },
        () => ID_CHARACTERS[randomInt(ID_CHARACTERS.length)],
      ).join('');
      const created: Created = {
        type: 'created',
        id,
        goal: { ...goal, checks },
        origin,
        accounts,
        judges,
        branch: branchName(id, goal.text),
      };
      const entry: Entry = { ...created, at: Date.now(), workedMs: 0 };
      if (!(await host.store.create(entry, resultOf(fold([entry])), driver))) continue;
      return asOwner(host, id, driver, async (journal) => {
        if (origin.uncommitted) await keepCommit(repository, id, origin.base);
        for (const text of warnings) journal.emit({ type: 'warned', text });
        return driveToEnd(host, journal, driver, watcher);
      });
    }
  });
}

function defaultAgent(env: Env): string {
  const found = firstAgentOnPath(env);
  if (found) return found;
  throw new InputError(
    `No agent is on PATH. Install ${CLI_NAMES.join(' or ')} (pawl doctor says how), or name any command with --agent cmd:COMMAND.`,
  );
}

async function accountsOf({ agent, repair, verifier }: Roles, env: Env): Promise<Record<string, Account>> {
  const specs = [...new Set([agent, repair, verifier ?? agent])];
  const accounts = specs.map(async (spec) => {
    const { adapter, argument } = await installedAgent(spec, env);
    return [spec, await adapter.account(argument, env)] as const;
  });
  return Object.fromEntries(await Promise.all(accounts));
}

/** A slip in a command would otherwise look like a failure, and an agent would be paid to mend it. */
async function requireValidShell(commands: string[]): Promise<void> {
  for (const command of commands) {
    const error = await syntaxErrorIn(command);
    if (error) throw new InputError(`The shell cannot read the command \`${command}\`: ${error}`);
  }
}
