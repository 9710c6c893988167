// Takes a request to its route, and validates the request and the reply against GitHub's description.
import { createHash } from 'node:crypto';
import { contract } from './contract.ts';
import { NAME, OWNER } from './examples.ts';
import { fit } from './fit.ts';
import { Refusal, refusal } from './replies.ts';

/** Filters that GitHub has and no route applies. Ignoring such a filter would silently give a wrong list. */
const LACKING = 'actor app_id assignee issue_field_values mentioned milestone task type'.split(' ');

function compile([key, handle], owner) {
  const [method, path] = key.split(' ');
  // Only the name of a ref may hold a slash.
  const source = path.replace(/\{(\w+)\}/g, (_, name) => `(?<${name}>${/^(ref|branch)$/.test(name) ? '.+' : '[^/]+'})`);
  const pattern = new RegExp(`^/repos/${owner}/${NAME}${source}$`);
  return { method, handle, pattern, rules: contract(method, `/repos/{owner}/{repo}${path}`) };
}

function conditional(request, reply) {
  if (request.method !== 'GET' || reply.status !== 200) return reply;
  const tag = `"${createHash('sha256').update(JSON.stringify(reply.body)).digest('hex')}"`;
  const etag = `W/${tag}`;
  if (request.headers['if-none-match']?.includes(tag)) return { status: 304, headers: { etag } };
  return { ...reply, headers: { ...reply.headers, etag } };
}

/** `table` has keys such as "GET /issues/{issue_number}", and the first that matches is taken. */
export function router(table, { guard, violate }, owner = OWNER) {
  const routes = Object.entries(table).map((entry) => compile(entry, owner));

  function act({ handle, rules }, request) {
    try {
      const reply = handle({ ...request, body: request.body ?? {} });
      if (reply.body) reply.body = JSON.parse(JSON.stringify(fit(rules.replySchema(reply.status), reply.body)));
      const wrong = rules.reply(reply);
      return wrong.length > 0 ? violate(request, wrong.join('; ')) : conditional(request, reply);
    } catch (error) {
      if (error instanceof Refusal) return refusal(error.status, error.message, {}, error.errors);
      return violate(request, error.message);
    }
  }

  return (request) => {
    const route = routes.find(({ method, pattern }) => method === request.method && pattern.test(request.path));
    if (!route) return violate(request, 'the stand-in has no such route', 404);
    const groups = Object.entries(request.path.match(route.pattern).groups ?? {});
    const params = Object.fromEntries(groups.map(([name, text]) => [name, decodeURIComponent(text)]));
    const wrong = [
      ...route.rules.request({ ...request, params: { owner, repo: NAME, ...params } }),
      ...LACKING.filter((name) => name in request.query).map((name) => `the stand-in lacks the filter ${name}`),
    ];
    if (wrong.length > 0) return violate(request, wrong.join('; '));
    return guard(request, () => act(route, { ...request, params }));
  };
}
