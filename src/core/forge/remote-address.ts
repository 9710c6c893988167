// Which address names a remote's repository, when git's `insteadOf` rewrites the address that is written down.

/** Whether the address names a server in full. Rewriting it leads to a mirror or another protocol, not another forge. */
export function isFullAddress(address: string): boolean {
  return /^(https?|ssh|git):\/\/|^([^/:@]+@)?[^/:@]+\.[^/:@]+:/i.test(address);
}

/** For an address that is not full, such as `gh:owner/name`. A path on this machine says nothing about a forge. */
export function chooseAddress(written: string, expanded: string): string {
  const isLocal = /^file:/i.test(expanded) || !/^[^/]+:/.test(expanded);
  return isLocal ? written : expanded;
}
