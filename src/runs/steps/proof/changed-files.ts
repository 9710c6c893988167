// Reads and parses the files of the latest checkpoint, and others beside them.

import { headOf } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import type { ChangedText } from '../../../core/proof/reading/excerpt.ts';
import type { ParsedChange } from '../../../core/proof/shortcuts/index.ts';
import { testKind } from '../../../core/protect/patterns.ts';
import { languageOf } from '../../../core/source/languages.ts';
import type { SourceText } from '../../../core/source/mutations.ts';
import { PARSED_CHARACTERS, parseSource } from '../../../syntax/parse.ts';
import { entryObjectId, readObjectSizes, readObjects, readVersions } from '../../../workspace/git/objects.ts';
import type { RunContext } from '../../context.ts';

/** The most files to read beside the changed ones, for one question. */
const MOST_OTHER_FILES = 200;

export interface Change extends ChangedText {
  parsed: ParsedChange;
}

/** Whether a file is a test or serves the checks. A file that is protected only in some keys does not count. */
export function isTestSide(state: RunState, path: string): boolean {
  return testKind(path) !== undefined || headOf(state).protectedEdits.some((edit) => edit.path === path && !edit.keys);
}

/** Files that are binary, or too large to parse, are left out. Secrets are masked, because excerpts are stored. */
export async function readChanges({ repository, journal, mask }: RunContext): Promise<Change[]> {
  const { state } = journal;
  const withLines = headOf(state).changes.filter(({ path, added, removed }) => added + removed > 0 || languageOf(path));
  const sizes =
    withLines.length > 0
      ? await readObjectSizes(
          repository,
          withLines.map(({ entry }) => entryObjectId(entry)),
        )
      : [];
  const small = withLines.filter((_, at) => !((sizes[at] ?? 0) > 4 * PARSED_CHARACTERS));
  const changes: Change[] = [];
  for (const { path, ...texts } of await readVersions(repository, state.spec.origin.tree, small)) {
    const before = mask(texts.before);
    const after = mask(texts.after);
    const parsed = {
      before: await parseSource({ file: path, text: before }),
      after: await parseSource({ file: path, text: after }),
    };
    changes.push({ path, before, after, parsed });
  }
  return changes;
}

export async function readFiles(
  { repository, journal }: RunContext,
  tree: string,
  files: readonly string[],
): Promise<SourceText[]> {
  const some = files.filter((file) => !journal.state.spec.origin.hidden.includes(file)).slice(0, MOST_OTHER_FILES);
  const texts = await readObjects(
    repository,
    some.map((file) => `${tree}:${file}`),
  );
  return some.flatMap((file, at) => (texts[at] === undefined ? [] : { file, text: texts[at] }));
}
