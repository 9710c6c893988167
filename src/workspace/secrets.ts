import fs from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import type { Secret } from '../core/events.ts';
import { secretValues, tokensIn } from '../core/mask.ts';
import type { Change } from '../core/scope.ts';
import { readObjects } from './objects.ts';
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
  const texts = await readObjects(
    repository,
    changes.flatMap((change) => [`${baseTree}:${change.path}`, change.entry.split(' ')[1] as string]),
  );
  // One that only moves from file to file is not added.
  const before = texts.filter((_, at) => at % 2 === 0);
  const secrets: (Secret & { value: string })[] = [];
  for (const [at, { path: file }] of changes.entries()) {
    const after = texts[2 * at + 1]?.slice(0, SCANNED_CHARACTERS) ?? '';
    const shaped = tokensIn(after).map((value) => ({ value, rule: 'the shape of a token' }));
    const own = known
      .filter((value) => after.includes(value))
      .map((value) => ({ value, rule: 'a secret from your environment' }));
    const added = [...(await lint(file, after)), ...shaped, ...own].filter(
      ({ value }) => !before.some((text) => text?.includes(value)),
    );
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
