// Which files in a worktree are the services', and which are the agent's work.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { expectOutcome, project } from '../support/project.ts';

async function runWith(files, service, checks, script) {
  const p = project(files, { sample: { 'README.md': '' } });
  const file = path.join(p.notes, 'goal.json');
  const services = { ...service, run: `${service.run} && touch up.pid && sleep 600`, ready: 'test -f up.pid' };
  fs.writeFileSync(file, JSON.stringify({ text: 'Do it', services, checks }));
  const run = await p.json(['goal', '--file', file, '--agent', p.agent(script).spec, '--max-turns', '2']);
  expectOutcome(run, 'met');
  return {
    files: run.files,
    warnings: run.warnings.join('\n'),
    show: (name) => p.git('show', `${run.commit}:${name}`),
  };
}

test('the agent’s files stay, also in a folder that a service or a check makes', async () => {
  const { files, warnings } = await runWith(
    {},
    {
      run: 'mkdir -p public empty build var && touch public/made.js build/made.js && mkdir var/pg && touch var/pg/PG_VERSION && { test -f site.json || echo 1 > site.json; }',
    },
    'mkdir -p sql; touch sql/.lock; test ! -e var/pg/table && test -f done',
    'mkdir -p sql; touch done sql/{.lock,001.sql} public/about.html empty/a.html build/deploy.sh var/pg/table; echo 2 > site.json',
  );
  expect(files).toEqual(['build/deploy.sh', 'done', 'empty/a.html', 'public/about.html', 'site.json', 'sql/001.sql']);
  expect(warnings).toMatch(/left out.*var\/pg/);
  expect(warnings).toMatch(/left out.*public\/made\.js/);
});

test('data that git ignores is reset, also in a cache, and other data gets advice', async () => {
  const { files, warnings } = await runWith(
    { '.gitignore': 'app.db\n.cache\ntarget\n' },
    { run: 'mkdir -p .cache target/debug && mkdir .cache/db target/mine && echo >> target/debug/app.d' },
    'test ! -e app.db && test -f done',
    'touch app.db other.db; test $(wc -l < target/debug/app.d) -gt 1 && touch done',
  );
  expect(files).toEqual(['done', 'other.db']);
  expect(warnings).toContain('data: [other.db]');
});

test('a tracked file that a service generates from the change is part of it', async () => {
  const { files, show } = await runWith(
    { 'steps/1': 'a\n', 'schema.rb': 'a\n', stale: 'old\n', stamp: '', listed: '' },
    {
      run: 'echo new > stale',
      data: 'listed',
      setup: 'cat steps/* | tee listed > schema.rb; echo $RANDOM$RANDOM > stamp',
    },
    'grep -q b schema.rb',
    'echo b > steps/2',
  );
  expect(files).toEqual(['schema.rb', 'steps/2']);
  expect(show('schema.rb')).toBe('a\nb');
});

test('the files that a generator adds and removes come with the one that it changes', async () => {
  const generate = 'rm gen/*; for m in $(ls models); do echo $m > gen/$m.js; done; ls models > gen/index';
  const { files, warnings } = await runWith(
    { 'models/a': '', 'gen/a.js': 'a\n', 'gen/index': 'a\n' },
    { run: 'echo 1 > made', setup: generate },
    'grep -q b gen/index',
    'rm models/a; echo model > models/b',
  );
  expect(files).toEqual(['gen/a.js', 'gen/b.js', 'gen/index', 'models/a', 'models/b']);
  expect(warnings).not.toMatch(/left out.*gen/);
});

test('a later turn’s start replaces what pawl has generated, and never the agent’s edit', async () => {
  const { show } = await runWith(
    { 'steps/1': 'a\n', 'schema.rb': 'a\n', 'app.conf': 'retries=1\n' },
    { run: 'sed -i s/prod/local/ app.conf', setup: 'cat steps/* > schema.rb' },
    'grep -q c schema.rb',
    'if [ $CALL = 1 ]; then echo b > steps/2; echo host=prod > app.conf; else echo c > steps/3; fi',
  );
  expect([show('schema.rb'), show('app.conf')]).toEqual(['a\nb\nc', 'host=prod']);
});

test('a file that the agent has generated itself follows the later turns', async () => {
  const { show, warnings } = await runWith(
    { 'steps/1': 'a\n', 'schema.rb': 'a\n', 'app.conf': 'prod\n' },
    { run: 'echo local > app.conf', setup: 'cat steps/* > schema.rb' },
    'grep -q c schema.rb',
    'if [ $CALL = 1 ]; then echo b > steps/2; cat steps/* > schema.rb; else echo c > steps/3; fi',
  );
  expect(show('schema.rb')).toBe('a\nb\nc');
  expect(warnings).toMatch(/rewrite app.conf.*not in the change/);
});
