// Splits git's patches by file. Only \n ends a line here, because a file's text can hold every other line separator.

const MEDIA = /\.(png|jpe?g|gif|webp|avif|ico|pdf|woff2?|ttf|otf|mp[34]|webm|wav|zip|gz|jar|wasm)"?\n/i;

/** One part for each file, in git's order. A file whose type changed has two headers, which stay in one part. */
export function splitPatchByFile(patch: string): string[] {
  const parts = new Map<string, string>();
  for (const part of patch.split(/(?<=\n)(?=diff --git )/).filter(Boolean)) {
    const header = part.slice(0, part.indexOf('\n'));
    parts.set(header, (parts.get(header) ?? '') + part);
  }
  return [...parts.values()];
}

/**
 * Whether this part may be text that git took for binary. One NUL in a comment makes git show nothing of a source file.
 */
export function mayHideText(part: string): boolean {
  return part.includes('\nBinary files ') && !MEDIA.test(part.slice(0, part.indexOf('\n') + 1));
}

/**
 * Replaces each "binary" part of `patch` with the same part of `forced`, if that part is mostly text. `forced` is the
 * same diff, made with `--text`.
 */
export function withHiddenText(patch: string, forced: string): string {
  const texts = splitPatchByFile(forced);
  const isText = (part: string): boolean => (part.match(/\ufffd|\0/g)?.length ?? 0) < part.length / 10;
  return splitPatchByFile(patch)
    .map((part, at) => (mayHideText(part) && isText(texts[at] ?? '') ? texts[at] : part))
    .join('');
}
