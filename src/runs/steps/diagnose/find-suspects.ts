import fs from 'node:fs';
import path from 'node:path';
import { readOwnText } from '../../../checks/own-files.ts';
import {
  direnvSuspect,
  isNamedIn,
  isWorthTrying,
  type Suspect,
  siblingsNamedIn,
} from '../../../core/diagnosis/suspects.ts';
import { keptNames, listedNames } from '../../../core/security/confinement-options.ts';
import { withheldNames } from '../../../core/security/env.ts';
import { isInside } from '../../../core/shared/paths.ts';
import { isDirenvLoaded } from '../../../workspace/direnv.ts';
import { redirectedVariables } from '../../../workspace/environment.ts';
import { diskUsage, realPath } from '../../../workspace/files.ts';
import { innermost, listIgnored } from '../../../workspace/git/included.ts';
import { filesWithText } from '../../../workspace/git/objects.ts';
import type { RunContext } from '../../context.ts';
import { guessedBuildFolders } from '../../exec/builds/variables.ts';

/** The files in which a project names the folders that it builds on. */
const MANIFESTS =
  'package.json tsconfig.json pnpm-workspace.yaml go.mod go.work Cargo.toml pyproject.toml requirements.txt Gemfile composer.json settings.gradle settings.gradle.kts pom.xml CMakeLists.txt Makefile'.split(
    ' ',
  );
const MOST_FILES = 200;
const MOST_BYTES = 500_000_000;

/** `text` is what the check printed and what it runs. The suspects that it names come first. */
export async function findSuspects(context: RunContext, root: string, text: string): Promise<Suspect[]> {
  const { goal, fleet } = context.journal.state.spec;
  const variables = await findVariables(context, text);
  // A worker has no checkout. The sandbox keeps the user's own files from checks, so a trial must not bring them in.
  const ofCheckout = fleet || goal.sandbox ? [] : await findInCheckout(context, root, text);
  const all = [...ofCheckout, ...variables];
  const named = all.filter((suspect) => isNamedIn(suspect, text));
  return [...named, ...all.filter((suspect) => !named.includes(suspect))];
}

/** The withheld variables that the check or the project names. */
async function findVariables({ host, repository, journal }: RunContext, text: string): Promise<Suspect[]> {
  const { spec } = journal.state;
  const suspects: Suspect[] = [];
  for (const name of withheldNames(host.env, listedNames(spec)).filter((each) => /^\w+$/.test(each))) {
    const suspect: Suspect = { kind: 'variable', name };
    const isRead = async (): Promise<boolean> =>
      (await filesWithText(repository, spec.origin.tree, [name])).some((file) => !/^\.github\/|\.md$/.test(file));
    if (isNamedIn(suspect, text) || (await isRead())) suspects.push(suspect);
  }
  return suspects;
}

async function findInCheckout(context: RunContext, root: string, text: string): Promise<Suspect[]> {
  const { checkout, env } = context.repository;
  const { origin } = context.journal.state.spec;
  const isMissing = (file: string): boolean => !fs.existsSync(path.join(root, file));
  const entries = innermost(await listIgnored(context.repository));
  const redirected = findRedirected(context, entries, isMissing);
  const ignored = entries
    .filter((file) => isWorthTrying(file, text) && isMissing(file) && !redirected.some(({ name }) => name === file))
    .map((name): Suspect => ({ kind: 'ignored', name }));
  const manifests = MANIFESTS.map((name) => readOwnText(root, name) ?? '');
  const siblings = findSiblings(checkout, [text, ...manifests].join('\n'));
  const files = [
    ...findMoved(context),
    ...redirected,
    ...siblings.filter(({ name }) => !fs.existsSync(path.join(root, '..', name))),
    ...ignored,
  ];

  const holdouts = [...origin.hidden.map((file) => path.join(checkout, file)), ...(origin.holdoutPaths ?? [])];
  const suspects: Suspect[] = [];
  let bytes = 0;
  for (const suspect of files.slice(0, MOST_FILES)) {
    const full = suspect.folder
      ? realPath(suspect.folder)
      : path.join(checkout, suspect.kind === 'sibling' ? '..' : '', suspect.name);
    if ([...holdouts, context.store.home].some((hidden) => isInside(hidden, full))) continue;
    const size = await diskUsage(full);
    if (bytes + size > MOST_BYTES) continue;
    bytes += size;
    suspects.push(suspect);
  }
  const direnv = !isDirenvLoaded(checkout, env) && (await context.userSetup)?.allowsEnvrc;
  return direnv ? [...suspects, direnvSuspect(readOwnText(checkout, '.envrc') ?? '')] : suspects;
}

export function findMoved({ repository, journal }: RunContext): Suspect[] {
  const guessed = guessedBuildFolders(repository.env, repository.checkout, listedNames(journal.state.spec));
  return guessed.map(({ name, folder }) => ({ kind: 'moved', name, folder }));
}

/** The missing paths that variables name, among the checkout's `ignored` ones. A missing folder counts as a whole. */
export function findRedirected(
  { repository, journal }: RunContext,
  ignored: readonly string[],
  isMissing: (file: string) => boolean,
): Suspect[] {
  const namedBy = new Map<string, string[]>();
  for (const { name, file } of redirectedVariables(
    repository.env,
    repository.checkout,
    keptNames(journal.state.spec),
  )) {
    const entry = ignored.find((each) => isInside(file, each));
    if (entry === undefined || !isMissing(file)) continue;
    const missing = isMissing(entry) ? entry : file;
    namedBy.set(missing, [...(namedBy.get(missing) ?? []), name]);
  }
  return [...namedBy].map(([name, variables]) => ({ kind: 'ignored', name, namedBy: variables }));
}

/** What `text` names that exists beside the checkout. */
export function findSiblings(checkout: string, text: string): Suspect[] {
  return siblingsNamedIn(text)
    .filter((name) => name !== path.basename(checkout) && fs.existsSync(path.join(checkout, '..', name)))
    .map((name) => ({ kind: 'sibling', name }));
}
