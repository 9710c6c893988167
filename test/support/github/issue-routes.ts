// Issues and their comments. As on GitHub, these routes take a pull request for an issue.
import { canWrite, VIEWER } from './people.ts';
import { created, found, inState, invalid, matches, ok, page, since, sorted, sortedComments } from './replies.ts';
import { sameName } from './tracker.ts';
import { on } from './views.ts';

const LONGEST_BODY = 65_536;
const names = (list = []) => list.map((each) => each.name ?? each.login ?? each);

export function checkText(resource, { title, body }) {
  if (title === '') throw invalid(resource, { code: 'missing_field', field: 'title' });
  if (body?.length > LONGEST_BODY) {
    const message = `body is too long (maximum is ${LONGEST_BODY} characters)`;
    throw invalid(resource, { code: 'custom', field: 'body', message });
  }
}

function commentText({ body }) {
  if (!body.trim()) throw invalid('IssueComment', { code: 'custom', field: 'body', message: 'Body cannot be blank' });
  checkText('IssueComment', { body });
  return body;
}

export function issueRoutes({ t, v, now }) {
  const named = ({ params }) => found(t.find(params.issue_number));

  function fieldsOf({ title, body, labels, assignees, state, state_reason, ...rest }) {
    if (Object.keys(rest).length > 0) throw new Error(`the stand-in lacks ${Object.keys(rest).join(', ')}`);
    checkText('Issue', { title, body });
    if (!names(assignees).every(canWrite)) throw invalid('Issue', { code: 'invalid', field: 'assignees' });
    return {
      ...(title && { title: String(title) }),
      ...(body !== undefined && { body }),
      ...(labels && { labels: t.known(names(labels)) }),
      ...(assignees && { assignees: names(assignees) }),
    };
  }

  /** Only a real change moves `updated_at`. */
  function change(item, fields) {
    Object.assign(item, fields);
    t.sync();
    return v.issue(item);
  }

  return {
    'GET /issues': (request) => {
      const { query } = request;
      const wanted = query.labels?.split(',').filter(Boolean) ?? [];
      const list = since(query, t.all())
        .filter((item) => inState(query, item) && matches(query.creator, item.user))
        .filter((item) => wanted.every((name) => item.labels.some((label) => sameName(label, name.trim()))));
      const by = query.sort === 'comments' ? (item) => on(t.comments, item).length : query.sort;
      return page(request, sorted(list, by, query.direction), v.issue);
    },

    'POST /issues': ({ body }) => created(v.issue(t.issue({ user: VIEWER, ...fieldsOf(body) }))),

    'GET /issues/comments': (request) => page(request, sortedComments(request.query, t.comments), v.comment),

    'PATCH /issues/comments/{comment_id}': ({ params, body }) => {
      const comment = found(t.comments.find(({ id }) => id === Number(params.comment_id)));
      Object.assign(comment, { body: commentText(body), updated_at: now() });
      t.touch(t.get(comment.number));
      return ok(v.comment(comment));
    },

    'GET /issues/{issue_number}': (request) => ok(v.issue(named(request))),

    'PATCH /issues/{issue_number}': (request) => {
      const { state, state_reason } = request.body;
      const item = named(request);
      if (state === 'open' && item.merged) throw invalid('Issue', { code: 'invalid', field: 'state' });
      const fields = fieldsOf(request.body);
      if (state === 'closed' && item.state === 'open') t.close(item, state_reason ?? undefined);
      if (state === 'open' && item.state === 'closed') t.reopen(item);
      return ok(change(item, fields));
    },

    'GET /issues/{issue_number}/comments': (request) =>
      page(request, since(request.query, on(t.comments, named(request))), v.comment),

    'GET /issues/{issue_number}/events': (request) =>
      page(request, on(t.events, named(request)), ({ id, event, created_at }) => ({
        id,
        event,
        created_at,
        node_id: `E_${id}`,
        url: `${v.home}/issues/events/${id}`,
        actor: v.user(VIEWER),
        commit_id: null,
        commit_url: null,
        performed_via_github_app: null,
      })),

    'POST /issues/{issue_number}/comments': (request) =>
      created(v.comment(t.comment(named(request).number, { user: VIEWER, body: commentText(request.body) }))),

    'POST /issues/{issue_number}/labels': (request) => {
      const item = named(request);
      return ok(change(item, { labels: t.known([...item.labels, ...names(request.body.labels)]) }).labels);
    },

    'POST /issues/{issue_number}/assignees': (request) => {
      const item = named(request);
      const assignees = new Set([...item.assignees, ...names(request.body.assignees).filter(canWrite)]);
      return created(change(item, { assignees: [...assignees] }));
    },
  };
}
