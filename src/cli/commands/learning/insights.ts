import v8 from 'node:v8';
import { repositoryListName } from '../../../core/git/repository-id.ts';
import { parseInsightsQuery, readInsights, weeklyReview } from '../../../learning/insights.ts';
import { withHost } from '../../../runs/host.ts';
import { findCheckout } from '../../../workspace/git/checkout.ts';
import type { CommandOptions } from '../../flags.ts';
import { printOutput } from '../../output.ts';
import { insightsLines } from '../../view/insights.ts';

export async function insights(options: CommandOptions): Promise<void> {
  const { since, until, period, loop } = options;
  const question = parseInsightsQuery({ since, until, period, loop }, ([key]) => `--${String(key)}`);
  if (options.here) question.repository = repositoryListName(await findCheckout(process.cwd(), process.env));
  // Almost everything that is read becomes garbage at once, so letting V8's young generation grow would only use more
  // memory.
  v8.setFlagsFromString('--semi-space-growth-factor=1');
  await withHost(process.env, async ({ store }) => {
    if (options.markdown) {
      const review = await weeklyReview(store, question);
      return printOutput(options, review, () => [review.markdown.trimEnd()]);
    }
    const found = await readInsights(store, question);
    printOutput(options, found, (style) => insightsLines(found, style));
  });
}
