import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { execute, ON_POSTGRES } from '../support/database.ts';
import { github } from '../support/github/index.ts';
import { inbox, item, loopProject, proposing, REPORT } from '../support/loops.ts';
import { QUICK } from '../support/project.ts';

const FIX = 'fix add mul neg';
const onTopic = (p, more = {}) => p.source(item('1', { branch: 'topic', ...more }));

test('at report nothing changes and nothing is sent, whatever the agent does, and its proposals are kept', async () => {
  const p = loopProject();
  const { url, received } = await inbox();
  const identity = '-c user.name=a -c user.email=a@example.invalid';
  const agent = p.agent(`${FIX}; git ${identity} commit -qam mine; git push origin HEAD:topic;
    ${proposing({ kind: 'notify', body: 'Hello' }, { kind: 'comment', body: 'Please rebase' })}`);
  p.loop('sweep', p.fixer(agent, onTopic(p), { level: 'L1', actions: ['push', { notify: url }] }));
  p.origin('topic');
  const refs = p.git('for-each-ref');
  const [run] = (await p.fire('sweep')).runs;
  expect(run).toMatchObject({ outcome: 'reported', report: 'Found some.', level: 'report', files: [] });
  expect(run.actions.map(({ kind, status }) => `${kind} ${status}`)).toEqual(['notify kept', 'comment kept']);
  expect(agent.prompt(1)).toContain('mul works');
  expect((await p.pawl(['show', run.id])).stdout).toContain('Please rebase');
  expect((await p.json(['approve', run.id])).opinion).toBe('accepted');
  expect([p.tip('topic'), p.git('for-each-ref'), received]).toEqual([p.tip('main'), refs, []]);
});

test('a loop that is raised takes up what it only reported on, from the tip on origin', async () => {
  const p = loopProject();
  const agent = p.agent(`[ $PAWL_ROLE = report ] && ${REPORT}; ${FIX}`);
  const source = onTopic(p);
  p.origin('topic');
  const theirs = p.pushOther('topic');
  p.loop('sweep', p.fixer(agent, source, { level: 'report' }));
  expect(await p.outcomes('sweep')).toEqual(['reported']);
  p.loop('sweep', p.fixer(agent, source));
  p.write({ 'README.md': 'not committed' });
  const [run] = (await p.fire('sweep')).runs;
  expect([run.outcome, run.base, p.tip('topic')]).toEqual(['met', theirs, run.commit]);
  expect(p.at(run.commit, 'README.md')).toBe('sample');

  source.set(item('1', { branch: 'topic', revision: run.commit }));
  expect(await p.fire('sweep')).toMatchObject({ runs: [], skipped: [] });
});

test('at assist one approval covers a sensitive path and the actions as shown, and each is performed once', async () => {
  const p = loopProject();
  const actions = ['push', { command: `cat >> ${p.notes}/filed` }];
  p.loop('sweep', p.fixer(p.agent(`${FIX}; mkdir auth; echo x > auth/a.js`), onTopic(p), { level: 'assist', actions }));
  p.origin('topic');
  const [run] = (await p.fire('sweep')).runs;
  expect(run.approval.doubts.map(({ kind }) => kind)).toEqual(['review', 'actions']);
  expect(run.approval.actions).toMatchObject([
    { kind: 'push', branch: 'topic', commit: run.commit },
    { kind: 'command' },
  ]);
  expect((await p.fire('sweep')).skipped[0].reason).toContain(`${run.id} is waiting`);
  expect([p.tip('topic'), p.note('filed'), (await p.status('sweep')).claims]).toEqual([p.tip('main'), '', []]);

  await Promise.all([1, 2].map(() => p.pawl(['approve', run.id])));
  expect((await p.json(['show', run.id])).outcome).toBe('met');
  expect(p.tip('topic')).toBe(run.commit);
  expect(JSON.parse(p.note('filed'))).toMatchObject({ kind: 'command', item: { id: '1' }, commit: run.commit });
});

test.each([
  ['a sensitive path', 'mkdir billing; echo x > billing/a.js', 'needs-human'],
  ['a new setting of the checks', 'echo fund=false > .npmrc', 'needs-human'],
  ['an addition to a test file', 'echo "// more" >> test/add.test.js', 'met'],
  ['a new test', 'cp test/add.test.js test/more.test.js', 'met'],
])('at auto, %s waits only if it must', async (_, edit, outcome) => {
  const p = loopProject();
  p.loop('sweep', p.fixer(p.agent(`${FIX}; ${edit}`), onTopic(p)));
  p.origin('topic');
  const [run] = (await p.fire('sweep')).runs;
  expect([run.outcome, p.tip('topic')]).toEqual([outcome, outcome === 'met' ? run.commit : run.base]);
  await p.json(['approve', run.id]);
  expect(p.tip('topic')).toBe(run.commit);
});

test.each([
  [{}, 'needs-human'],
  [{ acceptChangedTests: true }, 'met'],
])('at auto with %j, a changed expectation that the verifier accepts is %s', async (keys, outcome) => {
  const p = loopProject({ 'test/days.sh': 'grep -q 21 days\n', days: '21\n' }, { sample: {} });
  const verifier = p.agent(`answer '{"verdict":"approve","concerns":"accepted"}'`);
  const more = { ...keys, verifier, checks: ['for test in test/*; do sh $test; done'] };
  p.loop('sweep', p.fixer(p.agent('sed -i s/21/28/ days test/days.sh'), onTopic(p), more));
  p.origin('topic');
  const [run] = (await p.fire('sweep')).runs;
  expect(run).toMatchObject({ outcome, concerns: [{ kind: 'changed-test', ruling: { by: 'verifier' } }] });
  expect(p.tip('topic')).toBe(outcome === 'met' ? run.commit : run.base);
});

test('a push that the remote refuses waits for a person, who can have it tried again', async () => {
  const p = loopProject();
  p.loop('sweep', p.fixer(p.agent(FIX), onTopic(p)));
  p.origin('topic');
  const hook = path.join(p.bare, 'hooks/pre-receive');
  fs.writeFileSync(hook, '#!/bin/sh\necho protected branch >&2; exit 1\n', { mode: 0o755 });
  const [run] = (await p.fire('sweep')).runs;
  expect([run.outcome, run.reason]).toEqual(['needs-human', expect.stringContaining('protected branch')]);
  fs.rmSync(hook);
  expect(await p.json(['approve', run.id])).toMatchObject({ outcome: 'met', code: 0 });
  expect(p.tip('topic')).toBe(run.commit);
});

test('a push that is killed is made again', async () => {
  const p = loopProject();
  p.loop('sweep', p.fixer(p.agent(FIX), onTopic(p)));
  p.origin('topic');
  // Git has a process group of its own.
  fs.writeFileSync(path.join(p.bare, 'hooks/pre-receive'), '#!/bin/sh\nrm "$0"; kill -9 0\n', { mode: 0o755 });
  const [run] = (await p.fire('sweep')).runs;
  expect([run.outcome, p.tip('topic')]).toEqual(['met', run.commit]);
});

test.runIf(ON_POSTGRES)(
  'a run that goes to another after its action is recorded neither pushes nor labels',
  async () => {
    const p = loopProject();
    const gh = await github(p);
    const issue = gh.issue({ title: 'Mine' });
    gh.pull({ branch: 'topic', title: 'A feature', files: { 'a.txt': 'a\n' } });
    const before = p.tip('topic');
    p.loop('sweep', p.fixer(p.agent(FIX), onTopic(p)));
    const agent = p.agent(proposing({ kind: 'label', values: ['bug'] }));
    p.loop('triage', { source: { github: 'issues' }, level: 'auto', actions: ['label'], agent });
    await p.json(['runs']);
    execute(
      p,
      `create function take() returns trigger language plpgsql as $$ begin
      update runs set owner = '{"pid":1,"started":"never","mark":"other"}' where owner is not null; return new; end $$;
    create trigger take after insert on memos for each row when (new.key like '% did %') execute function take()`,
    );
    for (const name of ['sweep', 'triage'])
      expect((await p.pawl(['fire', name])).stderr).toContain('has gone to another process');
    expect([p.tip('topic'), issue.labels]).toEqual([before, []]);
  },
);

test('proposals are held to the kinds, the target and the count that the loop allows', async () => {
  const p = loopProject();
  const file = (body, more = {}) => ({ kind: 'command', body, ...more });
  const agent = p.agent(
    proposing(
      { kind: 'push' },
      { kind: 'constructor' },
      file('other', { target: '2' }),
      file('$(touch ran)'),
      file('$(touch ran)'),
      file('b'),
      file('c'),
    ),
  );
  const actions = [{ command: { run: `cat >> ${p.notes}/filed`, max: 2 } }];
  p.loop('triage', { source: p.source(item('1')), level: 'auto', agent, actions });
  const [run] = (await p.fire('triage')).runs;
  expect(run.outcome).toBe('reported');
  expect(run.actions.map(({ status }) => status)).toEqual([
    'refused',
    'refused',
    'refused',
    'done',
    'refused',
    'done',
    'refused',
  ]);
  expect(
    p
      .note('filed')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).body),
  ).toEqual(['$(touch ran)', 'b']);
  expect(fs.existsSync(path.join(p.repo, 'ran'))).toBe(false);
});

test('notices tell of endings and of what needs a person, once, as text, and never of an idle fire', {
  tags: ['long'],
}, async () => {
  const p = loopProject();
  const { url, received } = await inbox();
  const source = p.source();
  const keys = { level: 'assist', actions: ['push', 'notify'] };
  p.loop('sweep', p.fixer(p.agent(FIX), source, keys));
  p.origin('topic');
  const env = { PAWL_NOTIFY_URL: url };
  await p.fire('sweep', { env });
  expect(received).toEqual([]);
  source.set({ id: '1', title: '<!channel> & co', branch: 'topic' });
  const [run] = (await p.fire('sweep', { env })).runs;
  await p.fire('sweep', { env });
  expect(received.map(({ text }) => text)).toEqual([
    expect.stringMatching(`^sweep: &lt;!channel&gt; &amp; co\n.*\n.*pawl approve ${run.id}`),
  ]);
  await p.json(['approve', run.id], { env });
  expect(received.map(({ text }) => text).slice(1)).toEqual([expect.stringContaining('met:')]);
});

test('a report that found nothing is not announced, and a notice that is turned away harms no run', async () => {
  const p = loopProject();
  const { url, received } = await inbox(() => 500);
  const agent = p.agent(`[ $CALL = 1 ] && answer '{"report":"Fine.","quiet":true}' || ${REPORT}`);
  p.loop('watch', { level: 'auto', agent, actions: [{ notify: { url, format: 'json' } }] }, 'Look.');
  expect([await p.outcomes('watch'), received.length]).toEqual([['reported'], 0]);
  expect(await p.outcomes('watch')).toEqual(['reported']);
  expect(received).toMatchObject([
    { event: 'ended', outcome: 'reported', text: expect.stringContaining('Nothing urgent.') },
  ]);
  expect((await p.status('watch')).notes[0].text).toMatch(/answered 500.*tried again/);
});

test('agents, checks and set-up get no secret but those that the loop lists', async () => {
  const p = loopProject();
  const dump = (name) => `env > ${p.notes}/${name}`;
  const keys = {
    checks: [`${dump('check')}; ${QUICK}`],
    setup: dump('setup'),
    verifier: p.agent(`${dump('verifier')}; approve`),
    env: 'LISTED_TOKEN',
  };
  p.loop('sweep', p.fixer(p.agent(`${dump('agent')}; ${FIX}`), p.source(item('1')), keys));
  const hidden = {
    GITHUB_TOKEN: 'hidden',
    SSH_AUTH_SOCK: '/hidden',
    AWS_SECRET_ACCESS_KEY: 'hidden',
    ANTHROPIC_API_KEY: 'hidden',
  };
  const env = { ...hidden, LISTED_TOKEN: 'yes', https_proxy: 'http://127.0.0.1:9', JAVA_HOME: '/opt/java' };
  expect((await p.fire('sweep', { env })).runs[0].outcome).toBe('met');
  for (const name of ['agent', 'verifier', 'check', 'setup']) {
    expect(p.note(name), name).not.toContain('hidden');
    for (const kept of ['LISTED_TOKEN=yes', 'JAVA_HOME=', 'https_proxy=', 'LANG=', 'HOME=', 'PORT='])
      expect(p.note(name)).toContain(kept);
  }
});

test('two rejections in a row drop a loop a level, and its record shows the cost of what was accepted', {
  tags: ['long'],
}, async () => {
  const p = loopProject();
  const source = p.source();
  const agent = p.agent(`usage 10 1; [ $PAWL_ROLE = report ] && ${REPORT}; ${FIX}`);
  p.loop('sweep', p.fixer(agent, source, { level: 'assist' }));
  p.origin('topic1', 'topic2', 'topic3');
  source.set(...['1', '2', '3'].map((id) => item(id, { branch: `topic${id}` })));
  const [first, second, third] = (await p.fire('sweep')).runs;
  await p.json(['approve', first.id]);
  await p.json(['reject', second.id]);
  expect((await p.status('sweep')).level).toBe('assist');
  expect((await p.json(['reject', third.id, '--reason', 'Too clever'])).stderr).toContain(
    'dropped from assist to report',
  );
  expect(await p.status('sweep')).toMatchObject({
    level: 'report',
    writtenLevel: 'assist',
    record: { accepted: 1, rejected: 2, costUsd: 3, costPerAcceptedUsd: 3 },
  });

  source.set(item('3', { branch: 'topic3' }), item('4', { branch: 'topic3' }));
  expect(await p.outcomes('sweep')).toEqual(['reported']);
  expect(agent.prompt(4)).toContain('Too clever');
  await p.json(['unpause', 'sweep']);
  expect(await p.outcomes('sweep')).toEqual(['needs-human']);
});

test('five accepted reports make a loop ready for assist', async () => {
  const p = loopProject();
  p.loop('triage', { source: p.source(...['1', '2', '3', '4', '5'].map((id) => item(id))), agent: p.agent(REPORT) });
  for (const { id } of (await p.fire('triage')).runs) {
    expect((await p.status('triage')).readiness.ready).toBe(false);
    await p.json(['approve', id]);
  }
  expect((await p.pawl(['loops'])).stdout).toContain('ready for assist');
});

test.each([
  ['repeated failures', 'exit 1', 5, /5 failed runs in a row/],
  ['a bad login', `echo '{"type":"error","kind":"auth"}'`, 1, /cannot sign in/],
])('after %s a loop is paused, and says so once', async (_, script, runs, reason) => {
  const p = loopProject();
  const { url, received } = await inbox();
  const source = p.source(...Array.from({ length: 8 }, (_, at) => item(String(at))));
  p.loop('triage', { source, agent: p.agent(script), level: 'auto', actions: [{ notify: { url, format: 'json' } }] });
  expect((await p.fire('triage')).runs).toHaveLength(runs);
  expect(await p.status('triage')).toMatchObject({ state: 'paused', reason: expect.stringMatching(reason) });
  expect(await p.fire('triage')).toMatchObject({ runs: [], code: 0 });
  expect(received.filter(({ event }) => event === 'loop')).toHaveLength(1);
});
