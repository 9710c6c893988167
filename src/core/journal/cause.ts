/** Why a check fails under pawl and would not in the user's checkout. */
export interface Cause {
  /** The same for the same cause, whatever the check printed. */
  key: string;
  reason: string;
}
