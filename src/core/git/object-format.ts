/** The hash that a git repository uses, by any one of its object ids. */
export function objectFormatOf(id: string): 'sha1' | 'sha256' {
  return id.length === 64 ? 'sha256' : 'sha1';
}
