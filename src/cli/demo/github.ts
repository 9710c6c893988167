// The demo's GitHub: a simulation with one pull request, over a real repository. Its CI really runs the tests.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import type { Env } from '../../process/which.ts';

export const PULL = { number: 7, title: 'Parse durations', branch: 'durations' };

export interface SimulatedGitHub {
  url: string;
  comments: { body: string }[];
  /** Runs the tests on the pull request's commit, and returns whether they pass. Until then the commit's CI is pending. */
  runCi(): { commit: string; passed: boolean };
  close(): void;
}

export async function simulateGitHub(origin: string, env: Env): Promise<SimulatedGitHub> {
  const shell = (script: string, ...args: string[]): { status: number | null; stdout: string } =>
    spawnSync('/bin/sh', ['-c', script, 'sh', ...args], { cwd: origin, env, encoding: 'utf8' });
  const head = (): string => shell('git rev-parse "$1"', PULL.branch).stdout.trim();
  const checks: { id: number; commit: string; conclusion: string; log: string }[] = [];
  const comments: SimulatedGitHub['comments'] = [];
  const repo = { full_name: 'demo/durations' };
  const pull = (): object => ({
    number: PULL.number,
    title: PULL.title,
    state: 'open',
    labels: [{ name: 'agent-watch' }],
    mergeable_state: 'clean',
    head: { ref: PULL.branch, sha: head(), repo },
    base: { ref: 'main', repo },
    comments: 0,
    review_comments: 0,
  });
  const app = new Hono()
    .basePath('/repos/:owner/:name')
    .get('/pulls', (reply) => reply.json([pull()]))
    .get('/pulls/:number', (reply) => reply.json(pull()))
    .get('/pulls/:number/reviews', (reply) => reply.json([]))
    .get('/issues/:number/comments', (reply) => reply.json([]))
    .post('/issues/:number/comments', async (reply) => reply.json({ id: comments.push(await reply.req.json()) }, 201))
    .get('/commits/:commit/status', (reply) => reply.json({ statuses: [] }))
    .get('/commits/:commit/check-runs', (reply) => {
      const runs = checks.filter(({ commit }) => commit === reply.req.param('commit'));
      return reply.json({
        check_runs: runs.map(({ id, conclusion }) => ({
          id,
          conclusion,
          name: 'test',
          app: { slug: 'github-actions' },
        })),
      });
    })
    .get('/actions/runs', (reply) => reply.json({ workflow_runs: [] }))
    .get('/actions/jobs/:id/logs', (reply) => reply.text(checks[Number(reply.req.param('id')) - 1]?.log ?? ''));
  const server = http.createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    comments,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    runCi(): { commit: string; passed: boolean } {
      const commit = head();
      const { status, stdout } = shell(
        'mkdir -p "../ci/$1" && git archive "$1" | tar -xC "../ci/$1" && cd "../ci/$1" && node --test 2>&1',
        commit,
      );
      checks.push({ id: checks.length + 1, commit, conclusion: status === 0 ? 'success' : 'failure', log: stdout });
      return { commit, passed: status === 0 };
    },
    close(): void {
      server.closeAllConnections();
      server.close();
    },
  };
}
