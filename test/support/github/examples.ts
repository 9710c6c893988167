// Payloads that GitHub really sent, moved to the stand-in's repository.
import { createRequire } from 'node:module';

export const OWNER = 'acme';
export const NAME = 'widgets';
export const REPO = `${OWNER}/${NAME}`;
export const WEB = `https://github.com/${REPO}`;

const EVENTS = createRequire(import.meta.url)('@octokit/webhooks-examples');
const isObject = (value) => value?.constructor === Object;

/** Objects are merged at every depth. Anything else, an array too, is replaced. */
export function merge(base, overrides) {
  if (!isObject(base) || !isObject(overrides)) return overrides;
  const merged = Object.entries(overrides).map(([key, value]) => [key, merge(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

/** API links are pointed at `api`, so that a client which follows one stays on loopback. */
export function example(api, event, action) {
  const found = EVENTS.find(({ name }) => name === event)?.examples.find((each) => !action || each.action === action);
  if (!found) throw new Error(`There is no example of the event ${event} with the action ${action}.`);
  const text = JSON.stringify(found).replaceAll('https://api.github.com', api);
  if (!found.repository) return JSON.parse(text);
  const { full_name } = found.repository;
  const owner = { login: OWNER, type: 'Organization' };
  const identity = { id: 1, name: NAME, owner, default_branch: 'main', fork: false };
  const move = (_, value) => (value?.full_name === REPO ? merge(value, identity) : value);
  return JSON.parse(text.replaceAll(full_name, REPO), move);
}
