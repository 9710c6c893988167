// What pawl writes on GitHub: how it knows its own posts, and how it keeps other people's text from acting there.

export interface Marker {
  /** The loop, and the item or matter that the post is about. */
  loop: string;
  topic: string;
  /** The key of the action that last wrote it. */
  key: string;
}

const MARKER = /^<!-- pawl (\S+) (\S+) (\S+) -->/;
/** Takes no room, and keeps GitHub from reading the two sides as one word. */
const JOINER = '\u2060';

/** The marker is the first line, so a person who quotes the post does not take it over. */
export function marked(body: string, { loop, topic, key }: Marker): string {
  return `<!-- pawl ${[loop, topic, key].map(encodeURIComponent).join(' ')} -->\n${body}`;
}

/** What a run's pull request is about. A loop has one open for each. */
export function topicOf(items: readonly { id: string }[], digest: boolean): string {
  return (digest ? undefined : items[0]?.id) ?? 'all';
}

export function isOwn(post: { body?: string | null } | undefined): boolean {
  return MARKER.test(post?.body ?? '');
}

/** Whether a post's marker has all of these parts. */
export function bears(post: { body?: string | null }, wanted: Partial<Marker>): boolean {
  const [, loop, topic, key] = MARKER.exec(post.body ?? '') ?? [];
  const found = { loop, topic, key };
  return (
    loop !== undefined &&
    Object.entries(wanted).every(([part, text]) => found[part as keyof Marker] === encodeURIComponent(text))
  );
}

const REFERENCE = String.raw`(?:[\w.-]+/[\w.-]+)?(?:\\?#|&#x?0*(?:35|23);|&num;)\d|gh-\d|https?://\S+/(?:issues|pull)/\d`;
const CLOSING = new RegExp(
  String.raw`(?<![a-z])(close[sd]?|fix(?:e[sd])?|resolve[sd]?)([\s:*_~[<(]*)(?=${REFERENCE})`,
  'gi',
);

/** Text that mentions nobody, closes nothing and loads no image. It reads as it did. */
export function defused(text: string): string {
  return text
    .replace(/(?<![a-z\d])(@|&#x?0*(?:64|40);|&commat;)(?=[\w&\\<])/gi, `$1${JOINER}`)
    .replace(CLOSING, (_, word: string, gap: string) => `${word} issue${gap || ' '}`)
    .replace(/!(?=\[)|<(?=img|!--)/gi, `$&${JOINER}`);
}
