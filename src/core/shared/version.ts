/** Compares versions such as 2.9.1 and 2.10 by their numbers. */
export function isOlderVersion(version: string, other: string): boolean {
  return version.localeCompare(other, 'en', { numeric: true }) < 0;
}
