import fs from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import type { Secret } from '../core/events.ts';
import { secretValues, tokensIn } from '../core/mask.ts';
import type { Change } from '../core/scope.ts';
import { readVersions } from './objects.ts';
import type { Repository } from './repository.ts';

const SCANNED_CHARACTERS = 5_000_000;

/** The secret values in the environment, and in the .env files of these folders. */
export function knownSecrets({ env, checkout }: Repository, folders: readonly string[]): string[] {
  const files = folders
    .map((folder) => path.join(checkout, folder))
    .flatMap((folder) =>
      (fs.existsSync(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : []).map((entry) => ({
        folder,
        entry,
      })),
    )
    .filter(({ entry }) => entry.isFile() && /^\.env(\.(?!example|sample|template).+)?$/.test(entry.name))
    .map(({ folder, entry }) => path.join(folder, entry.name));
  return [env, ...files.map(variablesIn)].flatMap(secretValues);
}

function variablesIn(file: string): Record<string, string | undefined> {
  try {
    return parseEnv(fs.readFileSync(file, 'utf8')) as Record<string, string>;
  } catch {
    // What pawl cannot read, the run's agents and checks cannot print.
    return {};
  }
}

/** The secrets that a change adds: those that secretlint knows by their shape, and the user's own `known` values. */
export async function addedSecrets(
  repository: Repository,
  baseTree: string,
  changes: readonly Change[],
  known: readonly string[],
): Promise<(Secret & { value: string })[]> {
  const versions = await readVersions(repository, baseTree, changes);
  // One that only moves from file to file is not added.
  const isNew = ({ value }: { value: string }): boolean => !versions.some(({ before }) => before.includes(value));
  const secrets: (Secret & { value: string })[] = [];
  for (const { path: file, after: whole } of versions) {
    const after = whole.slice(0, SCANNED_CHARACTERS);
    const shaped = tokensIn(after).map((value) => ({ value, rule: 'the shape of a token' }));
    const own = known
      .filter((value) => after.includes(value))
      .map((value) => ({ value, rule: 'a secret from your environment' }));
    const added = [...(await lint(file, after)), ...shaped, ...own].filter(isNew);
    secrets.push(
      ...added.map((secret) => ({
        ...secret,
        path: file,
        line: after.slice(0, after.indexOf(secret.value)).split('\n').length,
      })),
    );
  }
  return secrets.filter(
    (secret, at) => secrets.findIndex((other) => other.path === secret.path && other.line === secret.line) === at,
  );
}

async function lint(file: string, text: string): Promise<{ value: string; rule: string }[]> {
  if (text === '' || text.includes('\0')) return [];
  const [{ lintSource }, { creator }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  // A change must not be able to switch the scan off with a comment.
  const content = text.replaceAll('secretlint-disable', 'secretlint_disable');
  const { messages } = await lintSource({
    source: { content, filePath: file, ext: path.extname(file), contentType: 'text' },
    options: {
      config: { rules: [{ id: '@secretlint/secretlint-rule-preset-recommend', rule: creator }] },
      noPhysicFilePath: true,
    },
  });
  return messages.map(({ range, messageId }) => ({ value: text.slice(range[0], range[1]), rule: messageId }));
}
