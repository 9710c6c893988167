// A simulation of GitHub Actions for pawl's workflow. It runs the workflow's own scripts and conditions, each job in a
// fresh clone and a fresh home. Copies play the cache, a script plays `gh`, and the steps that install are left out.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { PAWL } from './project.ts';

const KEY = 'made-up-'.repeat(4);
const GH = `#!/bin/sh
case $1 in
  run) cat "$NOTES/passed-schedules" 2>/dev/null || true;;
  workflow) echo "$@" >> "$NOTES/gh";;
esac
`;

/** The expressions that the workflow uses are JavaScript too, once a name with a hyphen is in brackets. */
function evaluate(expression: string, contexts: object) {
  const source = expression.replace(/\.(\w+-\w+)/g, "['$1']");
  const scope = { ...contexts, always: () => true, format: (text, value) => text.replace('{0}', value) };
  return new Function(...Object.keys(scope), `return (${source})`)(...Object.values(scope));
}

function fillIn(text: string, contexts: object): string {
  return text.replace(/\$\{\{(.*?)\}\}/g, (_, expression) => evaluate(expression, contexts) ?? '');
}

function isSimulated({ uses, name = '' }): boolean {
  return uses ? uses.startsWith('actions/cache/') : !name.startsWith('Install');
}

export function simulateActions(p, workflow) {
  const home = path.join(p.root, 'runner');
  const caches: { key: string; paths: string; folder: string }[] = [];
  let runId = 0;
  fs.writeFileSync(path.join(p.bin, 'gh'), GH, { mode: 0o755 });
  fs.symlinkSync(PAWL, path.join(p.bin, 'pawl'));

  const contextsOf = (name: string, { inputs = {}, key = KEY, ref = 'refs/heads/main', event = {} }) => ({
    github: {
      event_name: name,
      event: { repository: { default_branch: 'main' }, ...event },
      repository: 'acme/app',
      ref,
      run_id: ++runId,
      run_attempt: 1,
    },
    inputs,
    secrets: { PAWL_STATE_KEY: key },
    steps: { restore: {}, save: {} },
  });

  function bash(script: string, variables = {}) {
    const env = { ...p.env, HOME: home, PAWL_HOME: undefined, NOTES: p.notes, GITHUB_SHA: p.tip('main'), ...variables };
    const { status, stdout, stderr } = spawnSync('bash', ['-ec', script], { cwd: p.repo, env, encoding: 'utf8' });
    return { ok: status === 0, output: stdout + stderr };
  }

  /** As on GitHub, an entry is found only by a step with the same paths, and the newest entry wins. */
  function useCache({ uses, with: { path: paths, key, 'restore-keys': prefix } }, contexts: object) {
    if (uses.includes('restore')) {
      const entry = caches.findLast((each) => each.paths === paths && each.key.startsWith(prefix));
      return bash(entry ? `cp -r '${entry.folder}'/. ~` : '');
    }
    const folder = fs.mkdtempSync(path.join(p.root, 'cache-'));
    caches.push({ key: fillIn(key, contexts), paths, folder });
    const relative = paths.replaceAll('~/', '').replaceAll('\n', ' ');
    return bash(`cd; cp -r --parents ${relative} '${folder}' || true`);
  }

  function runJob({ steps }, contexts) {
    for (const folder of [p.repo, home]) fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(home);
    execFileSync('git', ['clone', '-q', '--no-local', p.bare, p.repo], { env: p.env });
    const job = { ok: true, output: '' };
    for (const step of steps.filter(isSimulated)) {
      if (!(job.ok || step.if?.includes('always()')) || !evaluate(step.if ?? 'true', contexts)) continue;
      const variables = Object.entries<string>(step.env ?? {}).map(([name, value]) => [name, fillIn(value, contexts)]);
      const { ok, output } = step.uses ? useCache(step, contexts) : bash(step.run, Object.fromEntries(variables));
      contexts.steps[step.id] = { outcome: ok ? 'success' : 'failure' };
      job.ok &&= ok;
      job.output += output;
    }
    return job;
  }

  return {
    caches,

    run(event: string, options = {}) {
      const contexts = contextsOf(event, options);
      const jobs = Object.keys(workflow.jobs).filter((name) => evaluate(workflow.jobs[name].if ?? 'true', contexts));
      const results = jobs.map((name) => runJob(workflow.jobs[name], contexts));
      const ok = results.every((each) => each.ok);
      if (ok && event === 'schedule') fs.writeFileSync(path.join(p.notes, 'passed-schedules'), `${runId}\n`);
      return { ok, jobs, output: results.map(({ output }) => output).join('') };
    },

    groupOf: (event: string, options = {}) => fillIn(workflow.concurrency.group, contextsOf(event, options)),

    /** The runs in the store of the latest job. */
    runs: () => p.json(['runs'], { env: { PAWL_HOME: path.join(home, '.local/state/pawl') } }),

    cachedFiles: () =>
      caches
        .flatMap(({ folder }) => fs.readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`))
        .filter((file) => fs.statSync(file).isFile()),
  };
}
