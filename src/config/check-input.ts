import type { Stage } from '../core/goal.ts';

/** One value or several. */
export type List<Item = string> = Item | readonly Item[];
/** Such as "90s", "30m" or "1.5h". */
export type Duration = string;

export interface CheckInput {
  run: string;
  name?: string;
  stage?: Stage;
  report?: string;
  judgement?: boolean;
  covers?: List;
  wait?: Duration;
  retryFor?: Duration;
  retryEvery?: Duration;
}
