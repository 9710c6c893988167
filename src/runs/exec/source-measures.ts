// Takes `longest(…)` and `count(…)` from the files that git holds, so nothing that a check does can change them.

import path from 'node:path';
import type { CheckResult } from '../../core/checks/result.ts';
import { measureSource, parseSourceMeasure } from '../../core/metrics/built-in.ts';
import { allowMatcher } from '../../core/shared/globs.ts';
import { languageOf } from '../../core/source/languages.ts';
import { listFiles, readObjects } from '../../workspace/git/objects.ts';
import type { RunContext } from '../context.ts';

/** Adds the values to the first result. */
export async function withSourceMeasures(
  { repository, journal }: RunContext,
  tree: string,
  results: CheckResult[],
): Promise<CheckResult[]> {
  const { goal, origin } = journal.state.spec;
  const values: Record<string, number> = {};
  let allFiles: string[] | undefined;
  for (const { name } of goal.metrics) {
    const measure = parseSourceMeasure(name);
    if (!measure) continue;
    allFiles ??= await listFiles(repository, tree);
    const matches = allowMatcher([measure.glob]);
    const files = allFiles.filter((file) => {
      const fromFolder = path.posix.relative(`/${origin.folder}`, `/${file}`);
      return !fromFolder.startsWith('../') && matches(fromFolder);
    });
    const contents = await readObjects(
      repository,
      files.map((file) => `${tree}:${file}`),
    );
    // A source file counts even with a NUL byte in a comment, which makes it look binary.
    const texts = contents.filter(
      (text, at): text is string =>
        text !== undefined && (!text.includes('\0') || languageOf(files[at] ?? '') !== undefined),
    );
    // A glob that matches nothing at the start is misspelt. Later, the work may have removed the last such file.
    const value = texts.length > 0 || tree !== origin.tree ? measureSource(measure, texts) : undefined;
    if (value !== undefined) values[name] = value;
  }
  return results.map((result, at) => (at === 0 ? { ...result, metrics: { ...result.metrics, ...values } } : result));
}
