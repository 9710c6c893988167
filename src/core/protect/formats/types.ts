/** A mixed file with its protected keys as in the base, and everything else as the agent left it. */
export interface Restoration {
  keys: string[];
  text: string;
}
