// Keeping other people's text from acting on GitHub: it mentions nobody, closes nothing and loads no image.
// Code and addresses get copied, so they are left as they are, but only where no reading of the Markdown makes them prose.

/** Takes no room, and keeps GitHub from reading the two sides as one word. */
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
/** Each may begin something that runs on, and changes what the rest of its paragraph means. */
const UNSETTLING = /[`<[]/;
const OPENING = /^( {0,3})(`{3,}|~{3,})[\w +#.-]*$/;
/** A fence that pawl has not paired, a block of HTML, or a footnote that may hold one. After these it cannot tell what is code. */
const DERAILING = /```|~~~|^[\s>*+\d.)-]*(?:<|\[\^)/;

/** Even in code, since a squash merge makes a commit's message of a pull request's text. */
function unclosing(text: string): string {
  return text.replace(CLOSING, (_, word: string, gap: string) => `${word} issue${gap || ' '}`);
}

function parted(prose: string, image: RegExp): string {
  return [MENTION, TAG, image].reduce((text, pattern) => text.replace(pattern, `$&${JOINER}`), prose);
}

/** Markdown that reads as it did. `post` is all the text that it will stand among. */
export function sanitize(markdown: string, post = markdown): string {
  const image = post.includes(']:') ? IMAGE : UNDEFINED_IMAGE;
  const lines = unclosing(markdown).split(/\r\n?|\n/);
  let derailed = false;
  let unsettled = false;
  let fenceEnd = -1;
  const defusedLine = (line: string, at: number): string => {
    if (at > fenceEnd && !derailed) fenceEnd = endOfFence(lines, at);
    if (at <= fenceEnd) return line;
    derailed ||= DERAILING.test(line);
    unsettled = derailed || (unsettled && !/^[ \t]*$/.test(line));
    const pieces = line.split(VERBATIM);
    let kept = '';
    while (pieces.length > 1 && !unsettled && !UNSETTLING.test(pieces[0] ?? ''))
      kept += parted(pieces.shift() ?? '', image) + pieces.shift();
    const rest = pieces.join('');
    unsettled ||= UNSETTLING.test(rest);
    return kept + parted(rest, image);
  };
  return lines.map(defusedLine).join('\n');
}

/** The line that closes the fence which `start` opens, or -1. A list's item ends its fence at a line with less indent. */
function endOfFence(lines: readonly string[], start: number): number {
  const [, indent = '', fence] = OPENING.exec(lines[start] ?? '') ?? [];
  if (!fence) return -1;
  const end = lines.findIndex((line, at) => at > start && line.trimStart().startsWith(fence));
  const whole = lines.slice(start, end).every((line) => line === '' || line.startsWith(indent));
  return whole && lines[end]?.replace(/ +$/, '') === indent + fence ? end : -1;
}

/** A title is no Markdown, so nothing in it is code. */
export function sanitizeTitle(title: string): string {
  return parted(unclosing(title), IMAGE);
}

/**
 * A commit's subject stays in the history and is searched, so it gets nothing invisible: a mention loses its sign.
 * `@scope/name` is a package in the team's own text, and may be a whole team in an outsider's.
 */
export function sanitizeSubject(line: string, outside: boolean): string {
  const mention = outside ? /(?<![a-z\d@])@+(?=\w)/gi : /(?<![a-z\d@])@+(?=\w)(?![\w.-]+\/\w)/gi;
  return unclosing(line.replace(mention, ''));
}
