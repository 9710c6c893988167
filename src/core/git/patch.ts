// Git's patches, file by file. Only a newline ends a line here: a file can hold every other character that may seem to.

const MEDIA = /\.(png|jpe?g|gif|webp|avif|ico|pdf|woff2?|ttf|otf|mp[34]|webm|wav|zip|gz|jar|wasm)"?\n/i;

/** In git's order. A file whose type has changed has two headers, and is one part. */
export function partsOf(patch: string): string[] {
  const parts = new Map<string, string>();
  for (const part of patch.split(/(?<=\n)(?=diff --git )/).filter(Boolean)) {
    const header = part.slice(0, part.indexOf('\n'));
    parts.set(header, (parts.get(header) ?? '') + part);
  }
  return [...parts.values()];
}

/** One NUL in a comment makes git call a source file binary, and show nothing of it. */
export function mayHideText(part: string): boolean {
  return part.includes('\nBinary files ') && !MEDIA.test(part.slice(0, part.indexOf('\n') + 1));
}

/** `forced` is the same patch with every file taken as text. Its part stands in for each that is mostly that. */
export function withHiddenText(patch: string, forced: string): string {
  const texts = partsOf(forced);
  const isText = (part: string): boolean => (part.match(/\ufffd|\0/g)?.length ?? 0) < part.length / 10;
  return partsOf(patch)
    .map((part, at) => (mayHideText(part) && isText(texts[at] ?? '') ? texts[at] : part))
    .join('');
}
