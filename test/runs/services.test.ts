// A goal's services, with a small server. test/real/goal-services.test.ts has PostgreSQL.
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { isPortFree } from '../../src/process/port.ts';
import { which } from '../../src/process/which.ts';
import { expectOutcome, project, until } from '../support/project.ts';

/** Answers a line with its sum and the number of earlier requests. It loads the code once, and keeps files of each kind. */
const SERVE = `const fs = require('node:fs');
const add = require('./src/add.js');
fs.mkdirSync('.data');
fs.appendFileSync('README.md', 'started\\n');
process.stdin.on('end', () => process.exit(9)).resume();
process.on('SIGTERM', () => process.exit(fs.writeFileSync('dump.db', '')));
require('node:net').createServer((socket) => socket.on('error', () => {}).on('data', (line) => {
  if (String(line).includes('crash')) throw new Error('the request was too much');
  const earlier = fs.readdirSync('.data').length;
  fs.writeFileSync('.data/' + earlier, '');
  fs.mkdirSync('uploads', { recursive: true });
  fs.writeFileSync('uploads/' + Math.random(), '');
  socket.end(add(2, 3) + ' ' + earlier);
})).listen(process.env.PORT, '127.0.0.1', () => console.log('listening'));
`;
const ask = (line = 'sum', port = 'PORT') => `(exec 3<>/dev/tcp/127.0.0.1/$${port}; echo ${line} >&3; cat <&3)`;
const IS_FRESH_AND_RIGHT = `test "$( ${ask()} )" = '5 0'`;

function withServer(keys, files = {}) {
  const p = project({ 'serve.js': SERVE, ...files });
  const file = path.join(p.notes, 'goal.json');
  const goal = { text: 'Fix add', services: 'node serve.js', checks: IS_FRESH_AND_RIGHT, ...keys };
  fs.writeFileSync(file, JSON.stringify(goal).replaceAll('@NOTES@', p.notes));
  const args = (agent, ...flags) => ['goal', '--file', file, '--agent', agent.spec, ...flags];
  return { ...p, args, run: (agent, ...flags) => p.json(args(agent, ...flags)) };
}

describe('a service', () => {
  test('is fresh and runs the current code for each use, and none of its files is in the change', async () => {
    const p = withServer({ services: { run: 'node serve.js', data: 'uploads' }, holdouts: IS_FRESH_AND_RIGHT });
    const agent = p.agent(
      `${ask()} > $NOTES/agent; ${ask()}; echo $PORT > $NOTES/port; fix add; git clean -fdq; ${ask()} >> $NOTES/agent`,
    );
    const verifier = p.agent(`${IS_FRESH_AND_RIGHT} && approve`);
    const run = await p.run(agent, '--verifier', verifier.spec);
    expectOutcome(run, 'met');
    expect(p.changed(run)).toEqual(['src/add.js']);
    expect(p.note('agent')).toBe('777 0777 2');
    const port = p.note('port').trim();
    expect(agent.prompt(1)).toContain(`\`node serve.js\` is up. Its port on localhost: $PORT (${port})`);
    expect(await isPortFree(Number(port))).toBe(true);
    expect((await p.pawl(['logs', run.id])).stdout).toMatch(/baseline-service.*listening/s);
  });

  test.skipIf(!which('bwrap', process.env))('shares a network with offline checks, and has no other', async () => {
    const offline = 'test $(grep -c : /proc/net/dev) = 1';
    const db = { run: 'node serve.js', env: { DB_PASSWORD: 'at-$PORT' } };
    const other = { run: 'sleep 600', ready: `test $PORT != $DB_PORT && ${ask('sum', 'DB_PORT')}` };
    const checks = `${offline} && test $DB_PASSWORD = at-$DB_PORT && test "$( ${ask('sum', 'DB_PORT')} )" = '5 1'`;
    const p = withServer({ services: { db, other }, checks });
    const agent = p.agent(
      `${ask('sum', 'DB_PORT')} && grep -q listening "$(dirname "$PWD")"/../../../../runs/*/*db-service.log && fix add`,
    );
    expectOutcome(await p.run(agent, '--offline-checks', '--max-turns', '1'), 'met');
  });

  test.each([
    ['dies', { run: 'echo no disk; exit 3' }, /exited with 3 before it was ready.*no disk/s],
    [
      'is never ready',
      { run: 'echo slow; sleep 600', ready: 'echo refused; false', readyTimeout: '1s' },
      /not ready within 1.*refused.*slow/s,
    ],
    [
      'cannot be set up',
      { run: 'sleep 600', ready: 'true', setup: 'echo bad SQL; false' },
      /could not be set up.*bad SQL/s,
    ],
    [
      'dies by itself once ready',
      { run: 'until rm go; do sleep 0.05; done; echo gone; exit 4', ready: 'touch go' },
      /exited with 4.*gone/s,
    ],
  ])('that %s at the start ends the run before any turn', async (_, services, reason) => {
    const p = withServer({ services, checks: 'while test -f go; do sleep 0.05; done; sleep 0.5; false' });
    const agent = p.agent('fix add');
    const run = await p.run(agent, '--unconfined');
    expectOutcome(run, 'check-broken');
    expect(run.reason).toMatch(reason);
    expect(agent.calls()).toBe(0);
  });

  test('that a check crashes, or that the change breaks, is a failure that the agent is told', {
    tags: ['long'],
  }, async () => {
    const p = withServer({
      checks: `grep -q 777 src/add.js && { ${ask('crash')}; sleep 0.5; }; ${IS_FRESH_AND_RIGHT}`,
    });
    const agent = p.agent(`if [ $CALL = 1 ]; then echo 'throw new Error("half done")' > src/add.js; else fix add; fi`);
    expectOutcome(await p.run(agent), 'met');
    expect(agent.prompt(1)).toMatch(/exited with 1.*the request was too much/s);
    expect(agent.prompt(2)).toMatch(/before it was ready.*half done.*`node serve.js` is not up/s);
  });

  test('that runs as a daemon is seen to die', async () => {
    const p = withServer({ services: 'node serve.js <&0 &', checks: `${ask('crash')}; sleep 0.5; false` });
    const agent = p.agent('true');
    await p.run(agent, '--max-turns', '1');
    expect(agent.prompt(1)).toMatch(/no longer listens on \$SERVICE_PORT.*the request was too much/s);
  });

  test('is ended and stopped after kill -9, and is up again for a takeover and a resume', {
    tags: ['long'],
  }, async () => {
    const p = withServer({
      services: { run: 'node serve.js', data: 'uploads', stop: 'echo $PORT $COMPOSE_PROJECT_NAME >> @NOTES@/stops' },
    });
    const agent = p.agent(`if [ $CALL = 1 ]; then ${ask()}; echo $PORT > $NOTES/port; sleep 600; fi`);
    const { child } = p.start(p.args(agent));
    const port = Number(await until(() => p.note('port'), 'the turn'));
    child.kill('SIGKILL');
    await until(() => isPortFree(port), 'the end of the service');
    await until(() => p.note('stops').split('\n').length > 2, 'the stop command');
    const [{ id }] = await p.json(['runs']);
    expect(p.note('stops').split('\n')[1]).toMatch(new RegExp(`^${port} pawl-${id}-\\d+$`));

    const { worktree, services } = await p.json(['takeover', id]);
    const held = Number(services.variables.PORT);
    expect(await isPortFree(held)).toBe(false);
    fs.writeFileSync(path.join(worktree, 'src/add.js'), 'module.exports = (a, b) => a + b;\n');
    const run = await p.json(['resume', id]);
    expectOutcome(run, 'met');
    expect(p.changed(run)).toEqual(['src/add.js']);
    expect(await isPortFree(held)).toBe(true);
  });

  test('that still listens after it was stopped ends the run, since it would not be fresh', async () => {
    const p = withServer({ services: 'echo $PORT > @NOTES@/port', checks: 'false' });
    const agent = p.agent('fix add');
    const ended = p.run(agent);
    // Like a container, this server is no process of the service.
    const server = net
      .createServer((socket) => socket.end())
      .listen(Number(await until(() => p.note('port'), 'the port')), '127.0.0.1');
    const run = await ended.finally(() => server.close());
    expectOutcome(run, 'check-broken');
    expect(run.reason).toMatch(/still listens .* needs a "stop"/);
    expect(agent.calls()).toBe(0);
  });

  test('is up for the checks of an audit', async () => {
    const config = JSON.stringify({ services: 'node serve.js', checks: `test "$( ${ask()} )" = '777 0'` });
    const p = withServer({}, { '.pawl/config.yaml': config });
    const { checks } = await p.json(['audit', '--faults', '1']);
    expect(checks).toMatchObject([{ health: 'green' }]);
  });
});
