// Finding the model of the price table by which one that it lacks is estimated.
import type * as Table from '@pydantic/genai-prices';

type Priced = NonNullable<ReturnType<typeof Table.calcPrice>>;

/** As many tokens of fresh input, of cached input and of output. */
const SAMPLE = { input_tokens: 2000, cache_read_tokens: 1000, output_tokens: 1000 };

/** Returns a function that gives the dearest model that any of some vendors makes for agents. */
export function dearestFinder(table: typeof Table): (vendors: readonly string[]) => Priced | undefined {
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
 * Leaves out the models that the vendor only resells, and those with no price for cached input or no stated context.
 * No agent runs on the latter by default, and at their rates, up to ten times higher, a budget would last a few requests.
 */
function agentModels({ calcPrice, findProvider }: typeof Table, vendor: string): Priced[] {
  const provider = findProvider({ providerId: vendor });
  return (provider?.models ?? [])
    .filter(({ id, context_window: context }) => context && findProvider({ modelId: id })?.id === vendor)
    .flatMap(({ id }) => calcPrice(SAMPLE, id, { provider }) ?? [])
    .filter(({ model_price: price }) => price.cache_read_mtok !== undefined);
}
