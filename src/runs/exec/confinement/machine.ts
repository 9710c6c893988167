// Whether a run's commands are confined on this machine, and what happens where they cannot be.
import fs from 'node:fs';
import path from 'node:path';
import { type ConfinementOptions, startsModel } from '../../../core/security/confinement-options.ts';
import { InputError } from '../../../core/shared/errors.ts';
import { requireSandbox, type Sandbox, trySandbox } from '../../../process/sandbox/sandbox.ts';
import type { Env } from '../../../process/which.ts';
import { homeOf } from '../../../store/home.ts';
import { whyOwnSandboxFails } from './own-sandbox.ts';

export type Confiner = { sandbox: Sandbox; unconfined?: undefined } | { sandbox?: undefined; unconfined: string };

/** Asks a person whether models may work unconfined. `reason` says why this machine cannot confine them. */
export type AskConsent = (reason: string, consentFile: string) => Promise<boolean>;

/** While this file exists, runs on this machine continue unconfined if they cannot be confined. */
export function consentFile(env: Env): string {
  return path.join(homeOf(env), 'allow-unconfined');
}

/** `specs` are the run's agents. Throws as `findConfiner` does, and if an agent's own sandbox cannot start. */
export async function chooseConfiner(
  goal: ConfinementOptions['goal'],
  specs: readonly string[],
  env: Env,
  ask?: AskConsent,
): Promise<Confiner> {
  // Inside pawl's sandbox, a CLI works without its own.
  for (const spec of goal.sandbox ? [] : specs) {
    const failure = await whyOwnSandboxFails(spec, env);
    if (failure) throw new InputError(failure);
  }
  return findConfiner(goal, specs, env, ask);
}

/** Throws if a model would get an unconfined shell without the user's consent. */
export async function findConfiner(
  goal: ConfinementOptions['goal'],
  specs: readonly string[],
  env: Env,
  ask?: AskConsent,
): Promise<Confiner> {
  if (goal.sandbox) return { sandbox: await requireSandbox(env) };
  if (goal.unconfined || env.PAWL_UNCONFINED === '1')
    return { unconfined: 'It is turned off by --unconfined, the key unconfined or PAWL_UNCONFINED.' };
  const tried = await trySandbox(env, false);
  if (!('error' in tried)) return { sandbox: tried };
  const file = consentFile(env);
  if (!startsModel(specs) || fs.existsSync(file)) return { unconfined: tried.error };
  if (!(await ask?.(tried.error, file))) {
    throw new InputError(
      `This machine cannot confine the agent, whose shell could then harm your checkout and read your credentials.\n${tried.error}\nOr, to go ahead without confinement, add --unconfined.`,
    );
  }
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(
    file,
    'While this file exists, pawl runs agents unconfined where this machine cannot confine them.\n',
  );
  return { unconfined: tried.error };
}
