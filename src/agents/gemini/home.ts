// Gemini CLI takes no settings as flags, and reads a system settings file only if root owns it. So each call gets its
// own home folder, in which no folder is trusted and no earlier session is stored.
import fs from 'node:fs';
import path from 'node:path';
import { isEditingRole } from '../../core/journal/agent.ts';
import type { CallRequest } from '../adapter.ts';
import { foldersFromRoot } from '../shared/branch-files.ts';
import { mapValues, scriptedServers } from '../shared/mcp-servers.ts';
import { writePrivate } from '../shared/scratch.ts';
import { findAuthType, userFolder, userSettings } from './user.ts';

/** Linked from the user's own Gemini folder: the logins, instructions and skills. */
const LINKED = ['oauth_creds.json', 'google_accounts.json', 'gemini-credentials.json', 'GEMINI.md', 'skills'];
/** Denied to every role. In headless mode, leaving plan mode approves every tool, so no role may enter plan mode. */
const NEVER = ['enter_plan_mode', 'exit_plan_mode', 'web_fetch', 'google_web_search'];
const CHANGING = ['write_file', 'replace', 'run_shell_command'];
/** About 35 seconds of waiting. By default Gemini CLI retries for minutes, and reports that only as plain text. */
const ATTEMPTS = 4;

/** Returns the value for GEMINI_CLI_HOME. */
export function makeHome(request: CallRequest): string {
  const home = path.join(request.scratch, 'gemini');
  const folder = path.join(home, '.gemini');
  const policy = writePrivate(folder, 'pawl.toml', policyFor(request));
  writePrivate(folder, 'settings.json', settingsFor(request, policy));
  const links = LINKED.map((name) => [path.join(userFolder(request.env), name), path.join(folder, name)] as const);
  const skills = [path.join(userFolder(request.env), '..', '.agents'), path.join(home, '.agents')] as const;
  for (const [target, link] of [...links, skills]) if (fs.existsSync(target)) fs.symlinkSync(target, link);
  return home;
}

function policyFor({ role }: CallRequest): string {
  const rule = (tools: string[], decision: string, priority: number): string =>
    `[[rule]]\ntoolName = ${JSON.stringify(tools)}\ndecision = "${decision}"\npriority = ${priority}\n`;
  return rule([...NEVER, ...(isEditingRole(role) ? [] : CHANGING)], 'deny', 999) + rule(['activate_skill'], 'allow', 0);
}

function settingsFor(request: CallRequest, policy: string): object {
  const { env, cwd, scratch } = request;
  const user = userSettings(env);
  // `useExternal` skips Gemini's login check. That check loads the branch's `.gemini/.env`, which could send the API
  // key to another server.
  const unchecked = foldersFromRoot(cwd).some((folder) => fs.existsSync(path.join(folder, '.gemini')));
  const auth = { ...user.security?.auth, selectedType: findAuthType(env), ...(unchecked && { useExternal: true }) };
  const servers = scriptedServers(request).map(([name, server]) => {
    if (!('url' in server)) return [name, { ...server, trust: true }];
    const headers = mapValues(server.headers, (value) => value.replaceAll('$', '\\$'));
    return [
      name,
      { ...(server.sse ? { url: server.url, type: 'sse' } : { httpUrl: server.url }), headers, trust: true },
    ];
  });
  return {
    ...user,
    security: { ...user.security, auth, folderTrust: { enabled: true } },
    general: { maxAttempts: ATTEMPTS, enableAutoUpdate: false, enableAutoUpdateNotification: false },
    advanced: { ignoreLocalEnv: true },
    hooksConfig: { enabled: false },
    context: { includeDirectories: [scratch] },
    policyPaths: [policy, path.join(userFolder(env), 'policies')],
    mcpServers: Object.fromEntries(servers),
  };
}
