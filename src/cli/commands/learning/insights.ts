import v8 from 'node:v8';
import { listedAs } from '../../../core/git/repository-id.ts';
import { insightsOf, questionOf, weeklyReview } from '../../../learning/insights.ts';
import { withHost } from '../../../runs/host.ts';
import { findCheckout } from '../../../workspace/git/checkout.ts';
import type { Options } from '../../flags.ts';
import { answer } from '../../output.ts';
import { insightsLines } from '../../view/insights.ts';

export async function insights(options: Options): Promise<void> {
  const { since, until, period, loop } = options;
  const question = questionOf({ since, until, period, loop }, ([key]) => `--${String(key)}`);
  if (options.here) question.repository = listedAs(await findCheckout(process.cwd(), process.env));
  // Almost everything that is read becomes garbage at once, so letting V8's young generation grow would only use more
  // memory.
  v8.setFlagsFromString('--semi-space-growth-factor=1');
  await withHost(process.env, async ({ store }) => {
    if (options.markdown) {
      const review = await weeklyReview(store, question);
      return answer(options, review, () => [review.markdown.trimEnd()]);
    }
    const found = await insightsOf(store, question);
    answer(options, found, (style) => insightsLines(found, style));
  });
}
