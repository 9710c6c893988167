// In a folder that the user trusts, Copilot CLI starts the branch's hooks and MCP servers, and no flag takes that trust
// back. So each call gets its own home folder, in which no folder is trusted and no earlier session is stored.
import fs from 'node:fs';
import path from 'node:path';
import type { CallRequest } from '../adapter.ts';
import { writePrivate } from '../shared/scratch.ts';
import { userFile, userFolder } from './user.ts';

const LINKED = ['providers.json', 'copilot-instructions.md', 'instructions', 'skills'];
/** The entries of `config.json` that say who is signed in, and that hold the token where there is no keychain. */
const LOGIN = /token|logged_?in/i;
/** The settings that a call keeps: the model, the network, and restrictions. */
const KEPT = /^(model|effortLevel|contextTier|autoTier|proxy\w+|storeTokenPlaintext|deniedUrls|disabledSkills)$/;

/** Returns the value for COPILOT_HOME. */
export function makeHome({ env, scratch }: CallRequest): string {
  const home = path.join(scratch, 'copilot');
  writePrivate(home, 'config.json', pick(userFile(env, 'config.json'), LOGIN));
  writePrivate(home, 'settings.json', {
    ...pick(userFile(env, 'settings.json'), KEPT),
    disableAllHooks: true,
    memory: false,
    ide: { autoConnect: false },
  });
  for (const name of LINKED) {
    const target = path.join(userFolder(env), name);
    if (fs.existsSync(target)) fs.symlinkSync(target, path.join(home, name));
  }
  return home;
}

function pick(entries: Record<string, unknown>, names: RegExp): object {
  return Object.fromEntries(Object.entries(entries).filter(([name]) => names.test(name)));
}
