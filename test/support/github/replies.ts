// What routes answer with: refusals, sorted lists and pages.

/** An error that GitHub itself would answer. Any other exception in a route fails the test. */
export class Refusal extends Error {
  constructor(status, message, errors = undefined) {
    super(message);
    Object.assign(this, { status, errors });
  }
}

export const refusal = (status, message, headers = {}, errors = undefined) => ({
  status,
  headers,
  body: { message, errors, documentation_url: 'https://docs.github.com/rest', status: String(status) },
});

export const invalid = (resource, error) => new Refusal(422, 'Validation Failed', [{ resource, ...error }]);
export const ok = (body) => ({ status: 200, body });
export const created = (body) => ({ status: 201, body });

export function found(value) {
  if (!value) throw new Refusal(404, 'Not Found');
  return value;
}

/** A filter that was not given matches everything. */
export const matches = (wanted, value) => wanted === undefined || wanted === value;
export const inState = ({ state = 'open' }, item) => state === 'all' || state === item.state;
export const since = (query, list) =>
  list.filter(({ updated_at }) => !query.since || Date.parse(updated_at) >= Date.parse(query.since));

/** `by` is "updated", "created" or a function that gives a number. Ties go by id. */
export function sorted(list, by, direction) {
  const key =
    typeof by === 'function' ? by : (each) => Date.parse(by === 'updated' ? each.updated_at : each.created_at);
  const ascending = list.toSorted((a, b) => key(a) - key(b) || a.id - b.id);
  return direction === 'asc' ? ascending : ascending.reverse();
}

/** Comments come oldest first, and `direction` counts only beside `sort`. */
export const sortedComments = (query, list) =>
  sorted(since(query, list), query.sort, query.sort ? (query.direction ?? 'desc') : 'asc');

/** One page of `list`. With `key`, it is wrapped in an object beside `total_count`. */
export function page({ query, url }, list, view, key = '') {
  const size = Math.min(Math.max(Number(query.per_page), 0) || 30, 100);
  const at = Math.max(Number(query.page ?? 1), 1);
  const last = Math.max(Math.ceil(list.length / size), 1);
  const targets = { ...(at > 1 && { prev: at - 1, first: 1 }), ...(at < last && { next: at + 1, last }) };
  const links = Object.entries(targets).map(([rel, number]) => {
    const target = new URL(url);
    target.searchParams.set('page', number);
    return `<${target}>; rel="${rel}"`;
  });
  const items = list.slice((at - 1) * size, at * size).map((each) => view(each));
  const headers = links.length > 0 ? { link: links.join(', ') } : {};
  return { status: 200, headers, body: key ? { total_count: list.length, [key]: items } : items };
}
