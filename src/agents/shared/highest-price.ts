// A model that is missing from the price table is priced like its vendor's most expensive model. This file finds that.
import type * as Table from '@pydantic/genai-prices';

type Priced = NonNullable<ReturnType<typeof Table.calcPrice>>;

/** The usage by which models are compared: 1,000 tokens each of uncached input, cached input and output. */
const SAMPLE = { input_tokens: 2000, cache_read_tokens: 1000, output_tokens: 1000 };

/** Returns a cached function that finds the most expensive agent model of the given vendors. */
export function mostExpensiveFinder(table: typeof Table): (vendors: readonly string[]) => Priced | undefined {
  const known = new Map<string, Priced | undefined>();
  return (vendors: readonly string[]): Priced | undefined => {
    const key = vendors.join();
    if (!known.has(key)) {
      const models = vendors.flatMap((vendor) => agentModels(table, vendor));
      known.set(key, models.sort((a, b) => b.total_price - a.total_price)[0]);
    }
    return known.get(key);
  };
}

/**
 * Leaves out the models that the vendor only resells. Also leaves out those with no price for cached input or no stated
 * context size: no agent uses them by default, and their prices are up to ten times higher, so a budget would last only
 * a few requests.
 */
function agentModels({ calcPrice, findProvider }: typeof Table, vendor: string): Priced[] {
  const provider = findProvider({ providerId: vendor });
  return (provider?.models ?? [])
    .filter(({ id, context_window: context }) => context && findProvider({ modelId: id })?.id === vendor)
    .flatMap(({ id }) => calcPrice(SAMPLE, id, { provider }) ?? [])
    .filter(({ model_price: price }) => price.cache_read_mtok !== undefined);
}
