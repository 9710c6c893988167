// What a confined command may reach. docs/sandbox.md says the same in words.

import { isSecretName } from './mask.ts';
import { isInside } from './paths.ts';

/** `private` is an empty folder that is thrown away. Whatever no rule names can be read and not written. */
export type Access = 'write' | 'read' | 'hidden' | 'private';

export interface PathRule {
  /** Absolute, with no links in it. The rule covers everything below. */
  path: string;
  access: Access;
}

export interface Confinement {
  /** Outermost first, so that a later rule overrides an earlier one. */
  rules: PathRule[];
  network: boolean;
  /** It may ask the system's keychain, where an agent CLI keeps its login on macOS. */
  keychain: boolean;
}

/** Relative to the home folder. A shell's history is among them because it holds the holdouts too. */
export const CREDENTIAL_PATHS: readonly string[] = `
  .ssh .gnupg .netrc .git-credentials .config/git/credentials .cache/git/credential .git-credential-cache
  .config/gh .config/glab-cli .config/hub .config/github-copilot .config/op .password-store .local/share/keyrings
  .aws .azure .config/gcloud .kube .docker .vault-token .terraform.d/credentials.tfrc.json .pgpass .my.cnf
  .pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials .gemini .local/share/opencode
  .bash_history .zsh_history .local/share/fish/fish_history .local/share/atuin
  .mozilla .config/google-chrome .config/chromium Library/Keychains Library/Cookies`
  .trim()
  .split(/\s+/);

/** Settings that a build needs, and that are hidden only when they hold a credential. */
export const SETTINGS_PATHS: readonly string[] = [
  '.npmrc',
  '.yarnrc.yml',
  '.m2/settings.xml',
  '.gradle/gradle.properties',
  '.config/pip/pip.conf',
  '.config/uv/uv.toml',
  '.gitconfig',
  '.config/git/config',
];

const CREDENTIAL_LINE =
  /:\/\/[^\s/@]*:[^\s/@]+@|https?:\/\/[^\s/@]{20,}@|(auth|token|password|secret|extraheader)\w*\s*[=:>]/i;

export function holdsCredential(text: string): boolean {
  return CREDENTIAL_LINE.test(text);
}

/** A git configuration without the lines that hold a credential. */
export function withoutCredentials(text: string): string {
  const blanked = (line: string): string => (line.trimStart().startsWith('[') ? '[hidden]' : '');
  return text.replace(/^.*$/gm, (line) => (holdsCredential(line) ? blanked(line) : line));
}

/** These lead to a program outside the sandbox that acts with the user's authority. */
const DOORS = /^(SSH_AUTH_SOCK|GPG_AGENT_INFO|DBUS_SESSION_BUS_ADDRESS|DOCKER_HOST|TMUX|DISPLAY|(GIT|SSH)_ASKPASS)$/;

export function withoutSecrets(
  env: Record<string, string | undefined>,
  kept: (name: string) => boolean,
): Record<string, string | undefined> {
  const guarded = (name: string, value = ''): boolean =>
    DOORS.test(name) || isSecretName(name) || (!/_proxy$/i.test(name) && /:\/\/[^\s/@]*:[^\s/@]+@/.test(value));
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => kept(name) || !guarded(name, value)));
}

/**
 * Puts rules in order. Of two for one path the later counts. `wanted` are paths that the command seems to need: they
 * are shown where only a private folder covers them, and never where something is hidden.
 */
export function ordered(rules: readonly PathRule[], wanted: readonly string[]): PathRule[] {
  const byDepth = (list: readonly PathRule[]): PathRule[] =>
    [...new Map(list.map((rule) => [rule.path, rule])).values()].sort((a, b) => a.path.length - b.path.length);
  const given = byDepth(rules);
  const shown = wanted.filter((path) => {
    const over = given.findLast((rule) => isInside(path, rule.path));
    return over?.access === 'private' && over.path !== path;
  });
  return byDepth([...shown.map((path): PathRule => ({ path, access: 'read' })), ...given]);
}
