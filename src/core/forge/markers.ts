// What pawl writes on GitHub, and how it knows its own posts.

export interface Marker {
  /** The loop, and the item or matter that the post is about. */
  loop: string;
  topic: string;
  /** The key of the action that last wrote it. */
  key: string;
}

const MARKER = /^<!-- pawl (\S+) (\S+) (\S+) -->/;

/** The marker is the first line, so a person who quotes the post does not take it over. */
export function marked(body: string, { loop, topic, key }: Marker): string {
  return `<!-- pawl ${[loop, topic, key].map(encodeURIComponent).join(' ')} -->\n${body}`;
}

/** What a run's pull request is about. A loop has one open for each. */
export function topicOf(items: readonly { id: string }[], digest: boolean): string {
  return (digest ? undefined : items[0]?.id) ?? 'all';
}

/** Anybody can copy a marker, so this alone does not make a post pawl's. */
export function isMarked(post: { body?: string | null } | undefined): boolean {
  return MARKER.test(post?.body ?? '');
}

export function keyIn(post: { body?: string | null } | undefined): string | undefined {
  return MARKER.exec(post?.body ?? '')?.[3];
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
