import type { Stage } from '../../core/goal/goal.ts';

/** One value or several. */
export type List<Item = string> = Item | readonly Item[];
/** Such as "90s", "30m" or "1.5h". */
export type Duration = string;

export interface BrowserInput {
  start?: string;
  url?: string;
  steps?: string;
  readyTimeout?: Duration;
  stepTimeout?: Duration;
  /** Such as "390x844". */
  viewport?: string;
  ignore?: List;
}

/** A check needs either `run` or `browser`. */
export interface HoldoutInput {
  run?: string;
  name?: string;
  browser?: BrowserInput;
}

export interface CheckInput extends HoldoutInput {
  stage?: Stage;
  report?: string;
  judgement?: boolean;
  covers?: List;
  wait?: Duration;
  retryFor?: Duration;
  retryEvery?: Duration;
}
