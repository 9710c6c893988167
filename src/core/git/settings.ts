// Which of the user's git settings a worktree's private repository gets, and how they are written.
import { holdsCredential } from '../security/credentials.ts';

export type GitSetting = readonly [key: string, value: string];

/** Settings that lead to a remote, run the user's hooks, or describe the layout of the user's own repository. */
const LEFT_OUT = new RegExp(
  `^(${[
    '(remote|remotes|branch|url|credential|http|include|includeif|extensions|submodule|maintenance|gc|index|lfs|hook)\\..*',
    'core\\.(bare|worktree|hookspath|repositoryformatversion|sparsecheckout.*|fsmonitor|splitindex|sshcommand|askpass)',
  ].join('|')})$`,
);

export function isInherited([key, value]: GitSetting): boolean {
  return !LEFT_OUT.test(key) && !holdsCredential(`${key}=${value}`);
}

/** The text of a git configuration file. */
export function configText(settings: readonly GitSetting[]): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const entries = settings.map(([key, value]) => {
    const [, section, subsection, name] = /^([^.]*)\.(?:(.*)\.)?([^.]*)$/s.exec(key) ?? [];
    const header = subsection === undefined ? section : `${section} ${quoted(subsection)}`;
    return `[${header}]\n\t${name} = ${quoted(value)}\n`;
  });
  return entries.join('');
}
