// Reads a worktree's test files, and works out the edits after which only the chosen tests run.

import fs from 'node:fs';
import path from 'node:path';
import { readOwnText } from '../../checks/own-files.ts';
import type { RunState } from '../../core/journal/state.ts';
import { type ChosenTest, holdsTests, planNarrowing, withOnlyTests } from '../../core/proof/reruns/narrowing.ts';
import { countRunAtHead } from '../../core/proof/reruns/results.ts';
import { testKind } from '../../core/protect/patterns.ts';
import type { SourceText } from '../../core/source/mutations.ts';
import { parseSource } from '../../syntax/parse.ts';
import { readIfExists } from '../../workspace/files.ts';
import type { Worktree } from '../../workspace/worktrees/worktree.ts';

/** New texts by path. Undefined removes the file. */
export type FileEdits = Map<string, string | undefined>;

export interface NarrowedTests {
  edits: FileEdits;
  /** The chosen tests are all that there are. */
  choseAll: boolean;
}

/** These files may name test files, which must then exist. */
const LAUNCH_FILES = ['package.json', 'Makefile', 'Cargo.toml', 'pyproject.toml', '.mocharc.json', '.mocharc.yml'];
/** So may these, in any folder. */
const LISTS_OF_TESTS = /(^|\/)(CMakeLists\.txt|phpunit[\w.-]*\.xml(\.dist)?|testng\.xml|jasmine\.json)$/;

/** Undefined if the other tests cannot be switched off. With the width `files`, a chosen test's file runs whole. */
export async function narrowTests(
  state: RunState,
  worktree: Worktree,
  { chosen, width, checks }: { chosen: readonly ChosenTest[]; width: string; checks: readonly number[] },
): Promise<NarrowedTests | undefined> {
  const { goal, origin, checkScripts } = state.spec;
  const files = await worktree.git.list(['ls-files', '-z']);
  const sources = readTestCode(worktree.root, files, chosen);
  const launchers = [
    ...LAUNCH_FILES.map((name) => path.join(origin.folder, name)),
    ...files.filter((file) => LISTS_OF_TESTS.test(file)),
    ...checkScripts.scripts,
  ];
  const commands = [
    ...goal.checks.map(({ run }) => run),
    ...launchers.map((file) => readIfExists(path.join(worktree.root, file))),
  ];
  const plan = planNarrowing(sources, commands.join('\n'), chosen);
  if (!plan) return undefined;

  const runners = (state.work.baseline ?? []).flatMap((result) =>
    checks.includes(result.check) ? result.runners : [],
  );
  const edits: FileEdits = new Map(plan.remove.map((file) => [file, undefined]));
  const trimmed = plan.trim.filter(({ keep }) => width === 'tests' || keep.length === 0);
  for (const { file, keep } of trimmed) {
    const source = sources.find((each) => each.file === file) as SourceText;
    const parsed = await parseSource(source);
    const text = parsed ? withOnlyTests(parsed, keep, runners) : source.text;
    if (text !== source.text) edits.set(file, text);
  }
  const namesAll = chosen.filter(({ name }) => name !== undefined).length >= countRunAtHead(state, checks);
  const choseAll = namesAll || (edits.size === 0 && plan.trim.length === 0);
  return edits.size > 0 || choseAll ? { edits, choseAll } : undefined;
}

export function writeFileEdits(root: string, edits: FileEdits): void {
  for (const [file, text] of edits) {
    if (text === undefined) fs.rmSync(path.join(root, file));
    else fs.writeFileSync(path.join(root, file), text);
  }
}

/** Test files and their helpers, and the Rust sources that have tests inside. */
function readTestCode(root: string, files: readonly string[], chosen: readonly ChosenTest[]): SourceText[] {
  const chosenFiles = new Set(chosen.map(({ file }) => file));
  return files.flatMap((file) => {
    const isTestCode = testKind(file) === 'test';
    const text = isTestCode || chosenFiles.has(file) || file.endsWith('.rs') ? readOwnText(root, file) : undefined;
    if (text === undefined) return [];
    return isTestCode || holdsTests({ file, text }) ? { file, text } : [];
  });
}
