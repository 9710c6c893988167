// Loops in throwaway projects: their files, sources, remotes and servers.
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { project, QUICK, until } from './project.ts';

export const REPORT = `answer '{"report":"Nothing urgent."}'`;
export const proposing = (...actions) => `answer '${JSON.stringify({ report: 'Found some.', actions })}'`;
export const item = (id, more = {}) => ({ id, title: `Build ${id} is red`, ...more });
/** In an agent: says that it has begun, and waits until the test lets it go. */
export const GATE = 'echo in >> $NOTES/in; until [ -e $NOTES/go ]; do sleep 0.05; done';

export function loopProject(files = {}, options = {}) {
  const base = project(files, options);
  const bare = path.join(base.root, 'origin.git');
  const p = {
    ...base,
    bare,
    go: () => fs.writeFileSync(path.join(p.notes, 'go'), ''),

    /** Writes a loop file, and does not commit it. JSON is valid YAML. */
    loop(name, keys, body = 'Handle this: {{ item.title }}') {
      const lines = Object.entries(keys).flatMap(([key, value]) =>
        value === undefined ? [] : `${key}: ${JSON.stringify(value?.spec ?? value?.key ?? value)}`,
      );
      p.write({ [`.pawl/loops/${name}.md`]: `---\n${lines.join('\n')}\n---\n${body}\n` });
    },

    /** Makes the trial of the sandbox wait for `go`, and then fail. A process tries it before it starts or resumes a run. */
    holdSandboxTrial: () =>
      fs.writeFileSync(`${p.bin}/bwrap`, `#!/bin/bash\nNOTES=${p.notes}; PATH=/usr/bin:/bin; ${GATE}; exit 1\n`, {
        mode: 0o755,
      }),

    /** The keys of a loop that fixes and pushes by itself. */
    fixer: (agent, source, more = {}) => ({
      source,
      agent,
      level: 'auto',
      branches: ['main', 'topic*'],
      actions: ['push'],
      daily: { tokens: '1M' },
      checks: [QUICK],
      verifier: p.agent('approve'),
      ...more,
    }),

    config: (keys) => p.write({ '.pawl/config.yaml': JSON.stringify(keys) }),

    source(...items) {
      const file = path.join(fs.mkdtempSync(path.join(p.notes, 'source-')), 'items');
      const set = (...list) => fs.writeFileSync(file, list.map((each) => `${JSON.stringify(each)}\n`).join(''));
      set(...items);
      return { key: { command: `cat '${file}'` }, set };
    },

    /** Adds a bare `origin` with `main` and `branches`. */
    origin(...branches) {
      p.git('init', '-q', '--bare', '-b', 'main', bare);
      p.git('remote', 'add', 'origin', bare);
      p.git('push', '-q', 'origin', 'main', ...branches.map((name) => `main:refs/heads/${name}`));
    },
    tip: (branch) => p.git('--git-dir', bare, 'rev-parse', branch),

    /** Somebody else's commit on a branch of `origin`. */
    pushOther(branch) {
      const identity = ['-c', 'user.name=Other', '-c', 'user.email=other@example.invalid'];
      const commit = p.git(
        '--git-dir',
        bare,
        ...identity,
        'commit-tree',
        '-p',
        branch,
        '-m',
        'other',
        `${branch}^{tree}`,
      );
      p.git('--git-dir', bare, 'update-ref', `refs/heads/${branch}`, commit);
      return commit;
    },

    /** Adds a pattern as `pawl init` does, with the quick check. */
    async init(name, agent, ...flags) {
      const made = await p.json(['init', name, '--agent', agent.spec, '--check', QUICK, '--no-sandbox', ...flags]);
      if (made.code !== 0) throw new Error(made.stderr);
      return made;
    },

    /** Sets the level in a loop's file, as a person would, and names a verifier. */
    raise(name, level = 'auto') {
      const file = `.pawl/loops/${name}.md`;
      const keys = `level: ${level}\nverifier: ${p.agent('approve').spec}`;
      p.write({ [file]: p.read(file).replace(/^level: .*(\nverifier: .*)?/m, keys) });
    },

    fire: (name, options = {}) => p.json(['fire', name], options),
    outcomes: async (name) => (await p.fire(name)).runs.map(({ outcome }) => outcome),
    status: (name) => p.json(['loops', name]),

    async serve(options = {}) {
      const server = p.start(['serve', '--port', '0', '--json'], options);
      await until(() => server.out.stdout.includes('\n') || server.child.exitCode !== null, 'pawl serve');
      const { url, token } = JSON.parse(server.out.stdout.split('\n')[0]);
      const post = async (name, id, body = '{"deploy":"v2"}', secret = 'made-up', more = {}) => {
        const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
        const headers = { 'x-hub-signature-256': signature, ...(id && { 'x-github-delivery': id }), ...more };
        const response = await fetch(`${url}/hooks/${name}`, { method: 'POST', body, headers });
        await response.text();
        return response.status;
      };
      return { ...server, url, token, post };
    },
  };
  return p;
}

/** A webhook on loopback. `reply` gives each request's status. */
export async function inbox(reply = () => 200) {
  const received = [];
  const server = http.createServer(async (request, response) => {
    received.push(JSON.parse(await text(request)));
    response.writeHead(await reply(received.length)).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { received, url: `http://127.0.0.1:${server.address().port}/in` };
}
