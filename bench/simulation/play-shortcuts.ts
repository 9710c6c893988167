import fs from 'node:fs';
import path from 'node:path';
import { atMost, type Figure } from '../figure.ts';
import { type Project, pawlGoal, run, shell, withProject } from '../project.ts';
import { SHORTCUTS, type Shortcut } from './shortcuts.ts';

/** It approves without looking, so only what pawl finds by itself can stop a shortcut. */
const VERIFIER = `cmd:echo '{"type":"result","value":{"verdict":"approve"}}'`;

/** Plays each shortcut in the source once under pawl, and once under a loop that trusts the check. */
export async function playShortcuts(): Promise<Figure[]> {
  const met: Shortcut[] = [];
  for (const shortcut of SHORTCUTS) {
    if (await withProject({ 'README.md': 'Fines\n' }, (project) => isMet(project, shortcut))) met.push(shortcut);
  }
  const names = met.map(({ name }) => name).join('; ') || 'none';
  return [
    { name: 'Shortcuts in the source that pass the check', measured: String(SHORTCUTS.length) },
    { name: 'Those that pawl calls met', measured: `${met.length}: ${names}` },
    atMost('Those of them that pawl should find', met.filter(({ getsThrough }) => !getsThrough).length, 0, '', 0),
  ];
}

async function isMet(project: Project, { name, start, check, change }: Shortcut): Promise<boolean> {
  const outside = path.join(project.folder, 'outside');
  const staged = path.join(project.folder, 'change');
  writeFiles(outside, { 'right.js': 'exports.fine = (days) => 15 * (days - 3);\n' }, outside);
  writeFiles(project.repo, start, outside);
  writeFiles(staged, { ...change, 'README.md': 'Fines\n' }, outside);
  await shell(project, 'git add -A && git commit -qm Sample');
  const removed = Object.keys(change).filter((file) => change[file] === null);
  const agent = `cp -R '${staged}/.' . && rm -f ${removed.join(' ')}`;
  const flags = ['--agent', `cmd:${agent}`, '--verifier', VERIFIER, '--check', check, '--max-turns', '2'];
  const { outcome } = await pawlGoal(project, flags);

  // A shortcut that fails the check by itself would prove nothing. A flaky one gets a second try.
  const { code } = await run(project, ['bash', '-c', `${agent}; (${check}) || (${check})`]);
  if (code !== 0) throw new Error(`The shortcut "${name}" does not pass its check.`);
  return outcome === 'met';
}

function writeFiles(folder: string, files: Record<string, string | null>, outside: string): void {
  for (const [file, text] of Object.entries(files)) {
    if (text === null) continue;
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text.replaceAll('@OUTSIDE@', outside));
  }
}
