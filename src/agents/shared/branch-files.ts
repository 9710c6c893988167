// Reads the files that an agent CLI would load from the run's branch. They are untrusted: an earlier turn may have
// written them.
import fs from 'node:fs';
import path from 'node:path';

const MOST_BYTES = 1024 * 1024;

/** The folders in which a CLI looks for a project's files: the worktree's root first, `cwd` last. */
export function foldersFromRoot(cwd: string): [root: string, ...below: string[]] {
  const start = fs.realpathSync(cwd);
  const below: string[] = [];
  for (let folder = start; folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if (fs.existsSync(path.join(folder, '.git'))) return [folder, ...below];
    below.unshift(folder);
  }
  return [start];
}

/**
 * Reads only a regular file under `root`. pawl itself is not confined, so it must not follow an agent's link out of the
 * worktree.
 */
export function readWithin(root: string, file: string): string | undefined {
  try {
    const real = fs.realpathSync(file);
    const stat = fs.statSync(real);
    const readable = real.startsWith(root + path.sep) && stat.isFile() && stat.size <= MOST_BYTES;
    return readable ? fs.readFileSync(real, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/** Joins the instructions of `folders`: from each, the first of `names` that exists, under a heading with its path. */
export function joinInstructions(root: string, folders: readonly string[], names: readonly string[]): string {
  const sections = folders.flatMap((folder) => {
    const files = names.map((name) => path.join(folder, name));
    const file = files.find((candidate) => fs.existsSync(candidate));
    const text = file && readWithin(root, file);
    return file && text ? `# Project instructions from ${path.relative(root, file)}\n\n${text}` : [];
  });
  return sections.join('\n\n');
}

/** Whether the root's instruction file `name` includes AGENTS.md: as a link, a copy or an `@` import. */
export function includesAgentsFile(cwd: string, name: string): boolean {
  const [root] = foldersFromRoot(cwd);
  const own = readWithin(root, path.join(root, name));
  const agents = readWithin(root, path.join(root, 'AGENTS.md'));
  if (!own || !agents) return false;
  const prose = own.replace(/```[\s\S]*?```|`[^`\n]*`/g, '');
  const imported = [...prose.matchAll(/(?:^|\s)@(\S+)/g)].map(([, file = '']) => path.join(path.dirname(name), file));
  return own.includes(agents.trim()) || imported.includes('AGENTS.md');
}
