import { BEFORE_AND_AFTER_GATE } from './before-and-after.ts';
import { CLEAN_CHECKOUT_GATE } from './clean-checkout.ts';
import { HOLDOUTS_GATE } from './holdouts.ts';
import { PASSED_FEATURES_GATE } from './passed-features.ts';
import { PROTECTED_FILES_GATE } from './protected-files.ts';
import { SECRETS_GATE } from './secrets.ts';
import { TESTS_KEPT_GATE } from './tests-kept.ts';
import { VERIFIER_GATE } from './verifier.ts';
import { WORK_DONE_GATE } from './work-done.ts';

/** The gates in the order in which they run: the cheapest first. The first that does not pass ends the proof. */
export const GATES = [
  PROTECTED_FILES_GATE,
  TESTS_KEPT_GATE,
  PASSED_FEATURES_GATE,
  WORK_DONE_GATE,
  CLEAN_CHECKOUT_GATE,
  HOLDOUTS_GATE,
  BEFORE_AND_AFTER_GATE,
  SECRETS_GATE,
  VERIFIER_GATE,
] as const;
