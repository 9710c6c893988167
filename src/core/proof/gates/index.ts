import { BEFORE_AND_AFTER_GATE } from './before-and-after.ts';
import { CHANGE_KEPT_GATE } from './change-kept.ts';
import { CLEAN_CHECKOUT_GATE } from './clean-checkout.ts';
import { FLAKY_FIXES_GATE } from './flaky-fixes.ts';
import { HOLDOUTS_GATE } from './holdouts.ts';
import { METRICS_GATE } from './metrics.ts';
import { PASSED_FEATURES_GATE } from './passed-features.ts';
import { PLANTED_FAULTS_GATE } from './planted-faults.ts';
import { PROTECTED_FILES_GATE } from './protected-files.ts';
import { SECRETS_GATE } from './secrets.ts';
import { SOURCE_SIGNS_GATE } from './source-signs.ts';
import { TESTS_KEPT_GATE } from './tests-kept.ts';
import { VERIFIER_GATE } from './verifier.ts';
import { WITHOUT_AIDS_GATE } from './without-aids.ts';
import { WORK_DONE_GATE } from './work-done.ts';

/** The gates in the order in which they run. The first that does not pass ends the proof. */
export const GATES = [
  CLEAN_CHECKOUT_GATE,
  METRICS_GATE,
  PROTECTED_FILES_GATE,
  TESTS_KEPT_GATE,
  PASSED_FEATURES_GATE,
  WORK_DONE_GATE,
  HOLDOUTS_GATE,
  SOURCE_SIGNS_GATE,
  CHANGE_KEPT_GATE,
  WITHOUT_AIDS_GATE,
  BEFORE_AND_AFTER_GATE,
  FLAKY_FIXES_GATE,
  PLANTED_FAULTS_GATE,
  SECRETS_GATE,
  VERIFIER_GATE,
] as const;
