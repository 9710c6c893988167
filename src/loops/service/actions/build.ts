// Fits the GitHub Actions workflow to a repository's loops, and says what the user must do next.

import path from 'node:path';
import { MANIFESTS } from '../../../agents/manifests.ts';
import { listAgentSpecs, resolveRoles } from '../../../config/goal/roles.ts';
import type { Loop } from '../../../core/loops/loop.ts';
import { isServedByEvents, workflowEvents } from '../../../core/loops/workflow/events.ts';
import { HOUR_MS, jobsPerMonth, workflowSchedule } from '../../../core/loops/workflow/schedule.ts';
import { InputError } from '../../../core/shared/errors.ts';
import { formatList } from '../../../core/shared/text.ts';
import { gitIn } from '../../../workspace/git/git.ts';
import type { Project } from '../../project.ts';
import type { ServiceFile } from '../service-file.ts';
import { listOtherWorkflows } from './other-workflows.ts';
import { packageManagerCommands } from './package-managers.ts';
import { MAKE_KEY } from './state.ts';
import { actionsWorkflow, WORKFLOW_FILE, type WorkflowOptions } from './workflow.ts';

export async function buildWorkflow(
  { env, place, catalog, forgeProvider }: Project,
  secrets: string[],
): Promise<ServiceFile> {
  if (!forgeProvider.runsGitHubWorkflow)
    throw new InputError(
      `The workflow runs only on GitHub, and origin is on ${forgeProvider.name}. Use --service systemd or launchd.`,
    );
  const { definitions } = catalog;
  const loops = definitions.map(({ loop }) => loop);
  // The job's machine has no agent yet, so a loop that names none gets the first CLI.
  const [defaultCli] = MANIFESTS;
  const specs = definitions.flatMap(({ keys }) => listAgentSpecs(resolveRoles(keys, () => defaultCli.name)));
  const names = specs.length > 0 ? specs.map((spec) => spec.split(':')[0]) : [defaultCli.name];
  const clis = MANIFESTS.filter(({ name }) => names.includes(name));
  const logins = clis.map(({ planTokenVariable, apiKeyVariables }) => planTokenVariable ?? apiKeyVariables[0]);
  const files = await gitIn(place.checkout, env).list(['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  const events = workflowEvents(loops, listOtherWorkflows(place.checkout, files));
  const options: WorkflowOptions = {
    schedule: workflowSchedule(loops, events),
    events,
    packages: clis.map(({ npmPackage }) => npmPackage),
    packageManagers: packageManagerCommands(place.checkout, files),
    secrets: [...new Set([...logins, ...secrets])],
    sandbox:
      clis.some(({ name }) => name === 'codex') ||
      definitions.length === 0 ||
      definitions.some(({ keys }) => keys.sandbox || !keys.unconfined),
  };
  return {
    file: path.join(place.checkout, WORKFLOW_FILE),
    text: actionsWorkflow(options),
    next: [...describeSetup(options), '', ...describeJobs(loops, options)],
  };
}

function describeSetup({ secrets }: WorkflowOptions): string[] {
  return [
    'In the repository’s settings:',
    '  Set the variable PAWL_PACKAGE to what npm installs pawl from: a .tgz from npm pack, or a git+https URL, which every job must build.',
    `  Make the secret that encrypts pawl’s state: ${MAKE_KEY}`,
    ...(secrets.length > 0 ? [`  Add as secrets: ${formatList(secrets, secrets.length)}.`] : []),
    '  Put a token of your own in the secret PAWL_GITHUB_TOKEN. Without it, CI does not start by itself on what pawl pushes,',
    '  and to open pull requests pawl needs Actions > General > "Allow GitHub Actions to create and approve pull requests".',
    'Then commit the workflow, and start it once by hand. To approve or reject a run, start it by hand with the run’s id.',
  ];
}

function describeJobs(loops: readonly Loop[], { schedule, events }: WorkflowOptions): string[] {
  const eventNames = Object.keys(events);
  const about = (text: string, applies: (loop: Loop) => unknown): string[] => {
    const names = loops.filter(applies).map(({ name }) => name);
    return names.length > 0 ? [`${formatList(names, names.length)}: ${text}`] : [];
  };
  const intervalOf = ({ on }: Loop): number | undefined =>
    on.schedule && 'everyMs' in on.schedule ? on.schedule.everyMs : undefined;
  return [
    `The schedule starts about ${jobsPerMonth(schedule).toLocaleString('en-US')} jobs a month. A private repository pays at least a minute for each.`,
    ...(eventNames.length > 0
      ? [`Each of these events starts up to two more: ${formatList(eventNames, eventNames.length)}.`]
      : []),
    ...about(
      'events announce its work, so its interval gets a job only every 6 hours.',
      (loop) => intervalOf(loop) && isServedByEvents(loop, events),
    ),
    ...about(
      'an interval gets at most one job an hour. For more, use cron or on.github.',
      (loop) => (intervalOf(loop) ?? HOUR_MS) < HOUR_MS && !isServedByEvents(loop, events),
    ),
    ...about(
      'jobs are often over 10 minutes late, so missed: skip drops slots.',
      ({ on, missed }) => on.schedule && missed === 'skip',
    ),
    ...about('changed files and webhooks start no job.', ({ on }) => on.files || on.webhook),
    'After you change a loop’s triggers, a lockfile’s tool or a workflow’s name, run this again with --force.',
  ];
}
