// What a repository shows about how its commit messages are written.

import { clip } from '../../core/shared/text.ts';
import { readObjects } from './objects.ts';
import type { Repository } from './repository.ts';

const RECENT_MESSAGES = 8;
const MESSAGE_CHARACTERS = 400;
const RULE_CHARACTERS = 1500;

const RULE_FILES = [
  ...['js', 'cjs', 'mjs', 'ts', 'cts', 'mts'].map((extension) => `commitlint.config.${extension}`),
  ...['', '.json', '.yaml', '.yml', '.js', '.cjs'].map((extension) => `.commitlintrc${extension}`),
  '.gitlint',
  '.gitmessage',
  '.cz.toml',
  '.husky/commit-msg',
  '.githooks/commit-msg',
];
const GUIDES = ['CONTRIBUTING.md', '.github/CONTRIBUTING.md', 'docs/CONTRIBUTING.md'];

export interface CommitStyle {
  recent: string[];
  rules: { file: string; text: string }[];
}

/** `from` is the newest commit whose message counts, and `tree` holds the rules. */
export async function readCommitStyle(repository: Repository, from: string, tree: string): Promise<CommitStyle> {
  const files = [...RULE_FILES, ...GUIDES, 'package.json'];
  const log = ['log', '-z', '--no-merges', '--no-show-signature', '--format=%B', `-${RECENT_MESSAGES}`, from, '--'];
  const [recent, texts] = await Promise.all([
    repository.git.list(log, { allow: [128] }),
    readObjects(
      repository,
      files.map((file) => `${tree}:${file}`),
    ),
  ]);
  return {
    recent: recent.map((message) => clip(message.trim(), MESSAGE_CHARACTERS)),
    rules: files
      .map((file, at) => ({ file, text: clip(rulesIn(file, texts[at] ?? '').trim(), RULE_CHARACTERS) }))
      .filter(({ text }) => text),
  };
}

function rulesIn(file: string, text: string): string {
  if (file === 'package.json') return /^( +|\t)"commitlint"\s*:\s*\{(.*\}|[\s\S]*?^\1\})/m.exec(text)?.[0] ?? '';
  if (!GUIDES.includes(file)) return text;
  return text
    .split(/^(?=#{1,6} )/m)
    .filter((part) => /^#.*\bcommit/i.test(part))
    .join('');
}
