/** The hash algorithm of a git repository, found from the length of any of its object ids. */
export function objectFormatOf(id: string): 'sha1' | 'sha256' {
  return id.length === 64 ? 'sha256' : 'sha1';
}
