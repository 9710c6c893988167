// The state of workflow runs, commit statuses and deployments.

/** A run has no job if it could not start, or if it waits for another run. */
export const hasJob = ({ conclusion, status }) => conclusion !== 'startup_failure' && status !== 'pending';

export function builds(git, t, { now, nextId }) {
  const runs = [];
  const reruns = [];
  const statuses = [];
  const deployments = [];
  /** The state of each workflow that is not active, by its name. */
  const workflowStates = {};
  /** Runs as they were before each re-run, whose jobs and logs can still be read. */
  const earlier = [];
  const stamps = () => ({ created_at: now(), updated_at: now() });
  const add = (list, fields) => list[list.push({ id: nextId(), ...stamps(), ...fields }) - 1];
  const commitOf = (ref) => {
    const sha = git.sha(ref);
    if (!sha) throw new Error(`The stand-in's repository has no ${ref}.`);
    return sha;
  };

  return {
    runs,
    reruns,
    statuses,
    deployments,
    workflowStates,
    /** Oldest first. An attempt has one job, so it stands for that job and for its check run too. */
    attempts: () => [...earlier, ...runs].filter(hasJob).sort((a, b) => a.jobId - b.jobId),

    run({ pull, conclusion = 'failure', ...fields } = {}) {
      const target = pull && t.get(pull);
      const branch = fields.branch ?? target?.branch ?? 'main';
      const sha = fields.sha ?? target?.sha ?? commitOf(branch);
      return add(runs, {
        workflow: 'CI',
        event: pull ? 'pull_request' : 'push',
        job: 'test',
        step: 'Run npm test',
        log: '##[error]Process completed with exit code 1.',
        title: git.subject(sha),
        fork: !!target?.fork,
        jobId: nextId(),
        suiteId: nextId(),
        run_attempt: 1,
        run_number: runs.length + 1,
        run_started_at: now(),
        status: conclusion ? 'completed' : 'in_progress',
        ...fields,
        branch,
        sha,
        pull,
        conclusion,
      });
    },

    /** As on GitHub, the run keeps its id and the job gets a new one. */
    rerun(run, kind) {
      earlier.push({ ...run });
      reruns.push({ id: run.id, jobId: run.jobId, kind });
      Object.assign(run, { status: 'queued', conclusion: null, run_started_at: now(), updated_at: now() });
      Object.assign(run, { jobId: nextId(), run_attempt: run.run_attempt + 1 });
    },

    finish: (run, conclusion = 'success') => Object.assign(run, { status: 'completed', conclusion, updated_at: now() }),

    status: (ref, fields = {}) =>
      add(statuses, { sha: commitOf(ref), context: 'default', state: 'failure', description: null, ...fields }),

    deployment: ({ ref = 'main', ...fields } = {}) =>
      add(deployments, { ref, sha: commitOf(ref), environment: 'production', state: 'success', ...fields }),
  };
}
