// A change as a person should read it: what can do most harm first, and nothing hidden in it.
import { partsOf } from '../git/patch.ts';
import type { Change } from '../goal/scope.ts';

/** A file's patch beyond this is left out, and so are all once together they pass the second. */
const FILE_CHARACTERS = 300_000;
const ALL_CHARACTERS = 3_000_000;

export type Care = 'protected' | 'sensitive';

export interface ChangedFile extends Pick<Change, 'path' | 'status' | 'added' | 'removed'> {
  care?: Care;
}

export interface ReviewedFile extends ChangedFile {
  /** Null where it is too large. */
  patch: string | null;
}

/** `patch` has the files in their order. */
export function forReview(files: readonly ChangedFile[], patch: string): ReviewedFile[] {
  const patches = partsOf(patch);
  if (patches.length !== files.length) throw new Error(`A patch of ${patches.length} files came for ${files.length}.`);
  const place = ({ care }: ChangedFile): number => (care ? Number(care === 'sensitive') : 2);
  let room = ALL_CHARACTERS;
  return files
    .map((file, at) => ({ ...file, text: patches[at] ?? '' }))
    .sort((a, b) => place(a) - place(b))
    .map(({ text, ...file }) => {
      const fits = text.length <= Math.min(FILE_CHARACTERS, room);
      room -= fits ? text.length : 0;
      return { ...file, path: revealed(file.path), patch: fits ? revealed(text) : null };
    });
}

/** Characters that would reorder or hide code are spelled out. Those that make up an emoji stay. */
export function revealed(text: string): string {
  return text.replace(
    /[^\P{Cc}\t\n\r]|\r(?!\n)|[\u2028\u2029]|(?<!\p{Extended_Pictographic}\ufe0f?(?=\ufe0f|\u200d))\p{Default_Ignorable_Code_Point}/gu,
    (character) => `‹U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}›`,
  );
}
