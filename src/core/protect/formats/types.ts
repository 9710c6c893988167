/** A mixed file with its protected keys as they were at the start, and everything else as the agent left it. */
export interface Restoration {
  keys: string[];
  text: string;
}
