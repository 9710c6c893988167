// The text of the GitHub Actions workflow that runs `pawl tick`.

import type { WorkflowEvents } from '../../../core/loops/workflow/events.ts';
import { type JobTimes, toCron } from '../../../core/loops/workflow/schedule.ts';
import { KEY_VARIABLE } from './state.ts';

export const WORKFLOW_NAME = 'pawl';
const FILE_NAME = `${WORKFLOW_NAME}.yml`;
export const WORKFLOW_FILE = `.github/workflows/${FILE_NAME}`;

export interface WorkflowOptions {
  schedule: JobTimes[];
  events: WorkflowEvents;
  /** The agents' npm packages. */
  packages: string[];
  /** The commands that install the project's package managers. */
  packageManagers: string[];
  /** The repository secrets to pass to pawl, each as a variable of the same name. */
  secrets: string[];
  sandbox: boolean;
}

/** pi needs 22.19. Node 22 also comes with npm 10, and npm 12 refuses git URLs and the agents' install scripts. */
const NODE_VERSION = '^22.19.0';
const STATE_FILE = '~/pawl-state.enc';
const SANDBOX_COMMANDS = [
  'sudo apt-get update -qq',
  'sudo apt-get install -y -qq bubblewrap',
  'sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0',
];

const expression = (text: string): string => `\${{ ${text} }}`;

export function actionsWorkflow(options: WorkflowOptions): string {
  const hasEvents = Object.keys(options.events).length > 0;
  const group = `(github.event_name == 'schedule' || inputs.command == 'tick') && !inputs.accept-loss && 'tick' || github.run_id`;
  return `name: ${WORKFLOW_NAME}

on:
${triggerLines(options).join('\n')}
  workflow_dispatch:
    inputs:
      command:
        description: What to do
        type: choice
        default: tick
        options: [tick, fire, approve, reject, show, loops, pause, unpause]
      name:
        description: The loop, or the id of the run
      accept-loss:
        description: Go on although state was lost, with budgets and history forgotten (accept-loss)
        type: boolean
        default: false

# A tick replaces a tick that is waiting, so that ticks never fill the queue. Anything else has a group of its own.
concurrency:
  group: pawl-${expression(group)}

permissions: {}

jobs:${hasEvents ? WAKE_JOB : ''}${pawlJob(options)}`;
}

/** JSON is valid YAML, and keeps a workflow's name or a time zone from being read as anything but text. */
function triggerLines({ schedule, events }: WorkflowOptions): string[] {
  const times = schedule.flatMap((each) => [
    `    - cron: '${toCron(each)}'`,
    ...(each.timezone ? [`      timezone: ${JSON.stringify(each.timezone)}`] : []),
  ]);
  const listened = Object.entries(events).flatMap(([name, filter]) => [
    `  ${name}:`,
    ...Object.entries<string[]>({ ...filter }).map(
      ([key, values]) => `    ${key}: [${values.map((value) => JSON.stringify(value)).join(', ')}]`,
    ),
  ]);
  return ['  schedule:', ...times, ...listened];
}

const WAKE_JOB = `
  # An event only asks for a tick on the default branch. Outside people can cause events, so this job gets no secret
  # and no code. It could not save the state either, as GitHub lets it only read the default branch's cache.
  wake:
    if: >-
      github.event_name != 'schedule' && github.event_name != 'workflow_dispatch' &&
      (!github.event.pull_request || github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: write
      contents: read
    steps:
      - name: Ask for a tick
        env:
          GH_TOKEN: ${expression('github.token')}
          GH_REPO: ${expression('github.repository')}
        run: gh workflow run ${FILE_NAME} --raw-field command=tick
`;

function scriptStep(name: string, commands: readonly string[]): string {
  if (commands.length === 0) return '';
  return `
      - name: ${name}
        run: |
${commands.map((command) => `          ${command}`).join('\n')}`;
}

function pawlJob(options: WorkflowOptions): string {
  return `
  pawl:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 200
    # One job at a time, because each starts from the state that the last one saved. Without the queue, a new job would
    # cancel one that is waiting, such as an approval.
    concurrency:
      group: pawl
      queue: max
    permissions:
      contents: write
      issues: write
      pull-requests: write
      actions: write
      checks: read
      statuses: read
      deployments: read
    steps:${setupSteps(options)}${runSteps(options)}`;
}

function setupSteps({ packages, packageManagers, sandbox }: WorkflowOptions): string {
  const optional = [
    scriptStep('Install the agents', packages.length > 0 ? [`npm install --global ${packages.join(' ')}`] : []),
    scriptStep('Install the package managers', packageManagers),
    scriptStep('Install the sandbox', sandbox ? SANDBOX_COMMANDS : []),
  ];
  return `
      - name: Refuse other branches
        if: github.event_name == 'workflow_dispatch' && github.ref != format('refs/heads/{0}', github.event.repository.default_branch)
        run: |
          echo '::error::Start this workflow on the default branch. Its jobs cannot read what another branch saves.'
          exit 1
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          # Otherwise the token is left on the disk, where an agent can read it.
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${NODE_VERSION}
          package-manager-cache: false
      - name: Install pawl
        env:
          PAWL_PACKAGE: ${expression('secrets.PAWL_PACKAGE || vars.PAWL_PACKAGE')}
        run: |
          npm install --global --install-links -- "\${PAWL_PACKAGE:?Set the variable PAWL_PACKAGE}"${optional.join('')}`;
}

function runSteps({ secrets }: WorkflowOptions): string {
  const stateKey = `${KEY_VARIABLE}: ${expression(`secrets.${KEY_VARIABLE}`)}`;
  const cache = `with:
          path: ${STATE_FILE}
          key: pawl-state-${expression('github.run_id')}-${expression('github.run_attempt')}`;
  return `
      - uses: actions/cache/restore@v5
        ${cache}
          restore-keys: pawl-state-
      - name: Restore the state
        id: restore
        env:
          ${stateKey}
          GH_TOKEN: ${expression('github.token')}
          ACCEPT_LOSS: ${expression("inputs.accept-loss && 'yes' || ''")}
        run: |
          gh auth setup-git
          [ -f ${STATE_FILE} ] || earlier=$(gh run list --workflow ${FILE_NAME} --event schedule --status success --limit 1 --json databaseId --jq '.[].databaseId')
          pawl state restore ${STATE_FILE} \${earlier:+--ran-before} \${ACCEPT_LOSS:+--accept-loss}
          bundle=~/.local/state/pawl/work.bundle
          [ ! -f "$bundle" ] || git fetch --quiet "$bundle" 'refs/pawl/*:refs/pawl/*' || echo '::warning::Earlier work could not be brought back.'
      - name: Run pawl
        timeout-minutes: 170
        env:
          COMMAND: ${expression("inputs.command || 'tick'")}
          NAME: ${expression('inputs.name')}
          GH_TOKEN: ${expression('secrets.PAWL_GITHUB_TOKEN || github.token')}
${secrets.map((name) => `          ${name}: ${expression(`secrets.${name}`)}\n`).join('')}        run: exec pawl "$COMMAND" \${NAME:+-- "$NAME"}
      - name: Save the state
        id: save
        if: always() && steps.restore.outcome == 'success'
        env:
          ${stateKey}
        run: |
          pawl gc || echo '::warning::Old logs could not be removed.'
          git bundle create --quiet ~/.local/state/pawl/work.bundle --glob='refs/pawl/*' --not "$GITHUB_SHA" || true
          pawl state save ${STATE_FILE}
      - uses: actions/cache/save@v5
        if: always() && steps.save.outcome == 'success'
        ${cache}
`;
}
