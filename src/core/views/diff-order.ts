// Prepares a change for review: the riskiest files come first, and nothing in a patch is invisible.

import { splitPatchByFile } from '../git/patch.ts';
import type { TreeChange } from '../goal/scope.ts';
import { revealHiddenCharacters } from './hidden-characters.ts';

/** A file's patch is left out if it is longer than this. */
const MAX_FILE_CHARACTERS = 300_000;
/** A file's patch is also left out if it would bring the total over this. */
const MAX_TOTAL_CHARACTERS = 3_000_000;

const REVIEW_ORDER = { protected: 0, sensitive: 1, ordinary: 2 };

export type ReviewPriority = 'protected' | 'sensitive';

export interface ChangedFile extends Pick<TreeChange, 'path' | 'status' | 'added' | 'removed'> {
  care?: ReviewPriority;
}

export interface ReviewedFile extends ChangedFile {
  /** Null when the patch is too large. */
  patch: string | null;
}

/** `patch` must list the files in the same order as `files`. */
export function prepareForReview(files: readonly ChangedFile[], patch: string): ReviewedFile[] {
  const patches = splitPatchByFile(patch);
  if (patches.length !== files.length) throw new Error(`A patch of ${patches.length} files came for ${files.length}.`);
  const position = ({ care }: ChangedFile): number => REVIEW_ORDER[care ?? 'ordinary'];
  let charactersLeft = MAX_TOTAL_CHARACTERS;
  return files
    .map((file, at) => ({ ...file, text: patches[at] ?? '' }))
    .sort((a, b) => position(a) - position(b))
    .map(({ text, ...file }) => {
      const fits = text.length <= Math.min(MAX_FILE_CHARACTERS, charactersLeft);
      if (fits) charactersLeft -= text.length;
      return { ...file, path: revealHiddenCharacters(file.path), patch: fits ? revealHiddenCharacters(text) : null };
    });
}
