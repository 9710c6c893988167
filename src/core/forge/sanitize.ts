// Makes untrusted text safe to post on a forge: afterwards it mentions nobody, closes nothing and loads no image.
// People copy code and addresses, so these are left unchanged, but only where no Markdown parser could read them as prose.

/** An invisible character that keeps the forge from reading the text on both sides as one word. */
const JOINER = '\u2060';

const REFERENCE = String.raw`(?:[\w.-]+/[\w.-]+)?(?:\\?#|&#x?0*(?:35|23);|&num;)\d|gh-\d|https?://\S+/(?:issues|pull)/\d`;
const CLOSING = new RegExp(
  String.raw`(?<![a-z])(close[sd]?|fix(?:e[sd])?|resolve[sd]?)([\s:*_~[<(]*)(?=${REFERENCE})`,
  'gi',
);
const MENTION = /(?<![a-z\d])(?:@|&#x?0*(?:64|40);|&commat;)(?=[\w&\\<])/gi;
const TAG = /<(?=(?:img|image|picture|source|video|audio|svg|object|embed|iframe)\b|!--)/gi;
const IMAGE = /!(?=\[)/g;
/** Brackets with no address after them are an image only if the post defines their text. */
const UNDEFINED_IMAGE = /!(?=\[)(?!\[[\w ,.'"-]*\](?![[(]))/g;

const ADDRESS = String.raw`https?://[a-z\d-]+(?:\.[a-z\d-]+)+/[\w./@%+=?#-]*`;
/** A span of code, a link or an address, at the beginning of a word. A bar would end a table's cell inside the span. */
const VERBATIM = new RegExp(
  String.raw`(?<=(?:^| )[(*]{0,3})(\x60[^\x60|]+\x60(?!\x60)|\[[\w .-]+\]\(${ADDRESS}\)|${ADDRESS})`,
);
/** Each of these characters may open something that changes how the rest of the paragraph is parsed. */
const INLINE_OPENER = /[`<[]/;
const FENCE_OPENING = /^( {0,3})(`{3,}|~{3,})[\w +#.-]*$/;
/** An unpaired code fence, a block of HTML, or a footnote, which may hold a block. After these, pawl cannot tell what is code. */
const UNKNOWN_BLOCK = /```|~~~|^[\s>*+\d.)-]*(?:<|\[\^)/;

/** This also applies inside code, since a squash merge turns a pull request's text into a commit message. */
function breakClosingKeywords(text: string): string {
  return text.replace(CLOSING, (_, word: string, gap: string) => `${word} issue${gap || ' '}`);
}

function insertJoiners(prose: string, image: RegExp): string {
  return [MENTION, TAG, image].reduce((text, pattern) => text.replace(pattern, `$&${JOINER}`), prose);
}

/** `post` is the whole text that `markdown` will be a part of, since an image can be defined anywhere in it. */
export function sanitize(markdown: string, post = markdown): string {
  const image = post.includes(']:') ? IMAGE : UNDEFINED_IMAGE;
  const lines = breakClosingKeywords(markdown).split(/\r\n?|\n/);
  let afterUnknownBlock = false;
  let inUnclearParagraph = false;
  let fenceEnd = -1;
  const sanitizeLine = (line: string, at: number): string => {
    if (at > fenceEnd && !afterUnknownBlock) fenceEnd = findFenceEnd(lines, at);
    if (at <= fenceEnd) return line;
    afterUnknownBlock ||= UNKNOWN_BLOCK.test(line);
    inUnclearParagraph = afterUnknownBlock || (inUnclearParagraph && !/^[ \t]*$/.test(line));
    const pieces = line.split(VERBATIM);
    let kept = '';
    while (pieces.length > 1 && !inUnclearParagraph && !INLINE_OPENER.test(pieces[0] ?? ''))
      kept += insertJoiners(pieces.shift() ?? '', image) + pieces.shift();
    const rest = pieces.join('');
    inUnclearParagraph ||= INLINE_OPENER.test(rest);
    return kept + insertJoiners(rest, image);
  };
  return lines.map(sanitizeLine).join('\n');
}

/** The line that closes the fence which `start` opens, or -1. A list's item ends its fence at a line with less indent. */
function findFenceEnd(lines: readonly string[], start: number): number {
  const [, indent = '', fence] = FENCE_OPENING.exec(lines[start] ?? '') ?? [];
  if (!fence) return -1;
  const end = lines.findIndex((line, at) => at > start && line.trimStart().startsWith(fence));
  const whole = lines.slice(start, end).every((line) => line === '' || line.startsWith(indent));
  return whole && lines[end]?.replace(/ +$/, '') === indent + fence ? end : -1;
}

/** A title is not Markdown, so nothing in it is code. */
export function sanitizeTitle(title: string): string {
  return insertJoiners(breakClosingKeywords(title), IMAGE);
}

/**
 * A commit's message stays in the history and is searched, so it gets no invisible character: a mention loses its `@`.
 * `@scope/name` is a package in the team's own text, but may mention a whole team in an outsider's text.
 */
export function sanitizeCommitMessage(message: string, outside: boolean): string {
  const mention = outside ? /(?<![a-z\d@])@+(?=\w)/gi : /(?<![a-z\d@])@+(?=\w)(?![\w.-]+\/\w)/gi;
  return breakClosingKeywords(message.replace(mention, ''));
}
