import { createHmac } from 'node:crypto';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, type Figure, milliseconds } from '../figure.ts';
import { PAWL, succeed, withProject } from '../project.ts';
import { median } from '../rounds.ts';
import { loopFile, REPORTER, serving } from './serving.ts';

const PER_SECOND = 200;
const SECONDS = 20;
const SECRET = 'made-up';

interface Answer {
  status: number;
  ms: number;
}

/** Each delivery starts a run, so the server is busy with runs while it answers. */
export function webhook(): Promise<Figure[]> {
  const file = loopFile({ on: { webhook: { secretEnv: 'SECRET' } }, agent: REPORTER });
  return withProject({ '.pawl/loops/hook.md': file }, (project) =>
    serving({ ...project, env: { ...project.env, SECRET } }, async ({ url }) => {
      const agent = new http.Agent({ keepAlive: true });
      const body = JSON.stringify({ text: 'x'.repeat(8000) });
      const answers: Promise<Answer>[] = [];
      // Each delivery is sent on schedule, even if earlier ones have no answer yet, and is timed from when it was due.
      for (let began = performance.now(), at = 0; at < PER_SECOND * SECONDS; at++) {
        const due = began + (at * 1000) / PER_SECOND;
        if (due > performance.now()) await sleep(due - performance.now());
        answers.push(post(`${url}/hooks/hook`, `d${at}`, body, agent, Math.min(due, performance.now())));
      }
      const all = await Promise.all(answers);
      const oversized = await post(`${url}/hooks/hook`, 'large', 'x'.repeat(2_000_000), agent, performance.now());
      agent.destroy();
      const times = all.map(({ ms }) => ms).sort((a, b) => a - b);
      const runs = JSON.parse((await succeed(project, ['node', PAWL, 'runs', '--all', '--json'])).stdout).length;
      return [
        milliseconds(`Median answer, of ${all.length} at ${PER_SECOND} a second`, median(times)),
        atMost('99th percentile', times[Math.floor(times.length * 0.99)] as number, 50, ' ms', 1),
        atMost('Not answered with 202', all.filter(({ status }) => status !== 202).length, 0, '', 0),
        { name: 'Runs made meanwhile', measured: String(runs) },
        milliseconds(`A delivery of 2 MB, answered with ${oversized.status}`, oversized.ms),
      ];
    }),
  );
}

function post(url: string, id: string, body: string, agent: http.Agent, since: number): Promise<Answer> {
  const signature = `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`;
  const headers = { 'x-github-delivery': id, 'x-hub-signature-256': signature };
  return new Promise((resolve, reject) => {
    http
      .request(url, { method: 'POST', headers, agent }, (response) =>
        response.resume().on('end', () => resolve({ status: response.statusCode ?? 0, ms: performance.now() - since })),
      )
      .on('error', reject)
      .end(body);
  });
}
