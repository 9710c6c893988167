// Reads the worktree's source files, and plants a fault in one of them.

import fs from 'node:fs';
import path from 'node:path';
import { readOwnText } from '../../checks/own-files.ts';
import type { Finding } from '../../core/checks/findings.ts';
import type { CheckResult } from '../../core/checks/result.ts';
import { isProduct, shuffled, splitByCoverage } from '../../core/learning/audit/sample.ts';
import { kindByResults, testKind } from '../../core/protect/patterns.ts';
import { languageOf } from '../../core/source/languages.ts';
import type { Mutation, SourceText } from '../../core/source/mutations.ts';
import { applyMutation } from '../../core/source/mutations.ts';
import { readIfExists } from '../../workspace/files.ts';
import type { Worktree } from '../../workspace/worktrees/worktree.ts';

const CHECK_SCRIPT_NAME = /test|spec|check|verif|lint|smoke/i;
const FILES_READ = 3000;
const LARGEST_BYTES = 200_000;

/**
 * The sources in `folder`, or in the whole repository if `folder` has none. A check script does not count as a source.
 */
export async function readSources(
  { git, root }: Worktree,
  folder: string,
  commands: readonly string[],
  baseline: readonly CheckResult[],
): Promise<ReturnType<typeof splitByCoverage>> {
  const files = shuffled((await git.list(['ls-files', '-z'])).filter(languageOf), (file) => file);
  const read = (some: string[]): SourceText[] =>
    some.slice(0, FILES_READ).flatMap((file) => sourceAt(root, file) ?? []);
  const callers = [
    ...commands,
    ...['package.json', 'Makefile'].map((name) => readIfExists(path.join(root, folder, name))),
  ];
  const called = new Set(callers.join(' ').match(/[\w.-]+/g));
  const product = files.filter(isProduct);
  const local = product.filter((file) => file.startsWith(`${folder}/`));
  const candidates = read(local.length > 0 ? local : product);
  const checks = ({ file }: SourceText): boolean => {
    const name = path.basename(file);
    return (called.has(name) && CHECK_SCRIPT_NAME.test(name)) || kindByResults(baseline, file) !== undefined;
  };
  const checking = new Set(candidates.filter(checks));
  const tests = [...read(files.filter((file) => testKind(file) === 'test')), ...checking];
  return splitByCoverage(
    candidates.filter((source) => !checking.has(source)),
    tests,
  );
}

function sourceAt(root: string, file: string): SourceText | undefined {
  const text = readOwnText(root, file, LARGEST_BYTES) ?? '';
  return text.trim() === '' || /DO NOT EDIT|@generated/.test(text) ? undefined : { file, text };
}

export function lineAt({ root }: Worktree, { file, line }: Pick<Finding, 'file' | 'line'>): string | undefined {
  return file && line ? sourceAt(root, file)?.text.split('\n')[line - 1] : undefined;
}

export async function withFault<T>({ root }: Worktree, mutation: Mutation, work: () => Promise<T>): Promise<T> {
  const full = path.join(root, mutation.file);
  // Python reuses its bytecode if the source has the same size and was written in the same second.
  const forgetBytecode = (): void =>
    fs.rmSync(path.join(path.dirname(full), '__pycache__'), { recursive: true, force: true });
  const original = fs.readFileSync(full, 'utf8');
  fs.writeFileSync(full, applyMutation(original, mutation));
  forgetBytecode();
  try {
    return await work();
  } finally {
    fs.writeFileSync(full, original);
    forgetBytecode();
  }
}
