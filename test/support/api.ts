// A client of `pawl serve`.
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { until } from './project.ts';

export async function served(p, ...flags) {
  const server = p.start(['serve', '--json', ...(flags.includes('--port') ? flags : ['--port', '0', ...flags])]);
  await until(() => server.out.stdout.includes('\n') || server.child.exitCode !== null, 'pawl serve');
  const entrance = JSON.parse(server.out.stdout.split('\n')[0]);
  if (entrance.error) throw new Error(entrance.error.message);
  /** With node:http, because fetch lets nobody set Host or Origin. */
  const open = (route, { body, token = entrance.token, headers = {} } = {}) =>
    new Promise((resolve, reject) => {
      const options = {
        method: body === undefined ? 'GET' : 'POST',
        agent: false,
        headers: { authorization: `Bearer ${token}`, ...headers },
      };
      http
        .request(`${entrance.url}${route}`, options, resolve)
        .on('error', reject)
        .end(typeof body === 'object' ? JSON.stringify(body) : body);
    });
  const ask = async (route, options) => {
    const response = await open(route, options);
    const said = await text(response);
    return {
      status: response.statusCode,
      headers: response.headers,
      value: /^[[{]/.test(said) ? JSON.parse(said) : said,
    };
  };
  const get = async (route) => (await ask(`/api/${route}`)).value;
  return {
    ...server,
    ...entrance,
    open,
    ask,
    get,
    post: (route, body = {}) => ask(`/api/${route}`, { body }),
    ended: (id) =>
      until(async () => {
        const run = await get(`runs/${id}`);
        return run.outcome && run;
      }, `the end of run ${id}`),
    async end() {
      server.child.kill();
      await server.done;
    },
  };
}
