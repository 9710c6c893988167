// The GitHub Actions workflow that runs `pawl tick`, and carries pawl's state from one job to the next.

export interface WorkflowOptions {
  /** The agents' npm packages. */
  packages: string[];
  /** The repository secrets to pass to pawl, each as a variable of the same name. */
  secrets: string[];
  sandbox: boolean;
}

const expression = (text: string): string => `\${{ ${text} }}`;

const SANDBOX_STEP = `
      - name: Install the sandbox
        run: |
          sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`;

export function actionsWorkflow({ packages, secrets, sandbox }: WorkflowOptions): string {
  const state = `
          path: |
            ~/.local/state/pawl/pawl.db*
            ~/.local/state/pawl/work.bundle
            ~/.local/state/pawl/runs
          key: pawl-${expression('github.run_id')}-${expression('github.run_attempt')}`;
  return `name: pawl

on:
  schedule:
    - cron: '7,22,37,52 * * * *'
  workflow_dispatch:
    inputs:
      command:
        description: What to do
        type: choice
        options: [tick, fire, approve, reject, show, loops, pause, unpause]
      name:
        description: The loop, or the id of the run

# One job at a time, because each starts from the state that the last one saved.
concurrency: pawl

permissions:
  contents: write
  issues: write
  pull-requests: write
  actions: write
  checks: read
  statuses: read
  deployments: read

jobs:
  pawl:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          # Otherwise the token is left in .git, where an agent can read it.
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install pawl and the agents
        env:
          PAWL_PACKAGE: ${expression('vars.PAWL_PACKAGE')}
        run: npm install --global --install-links "\${PAWL_PACKAGE:?Set the variable PAWL_PACKAGE}" ${packages.join(' ')}${sandbox ? SANDBOX_STEP : ''}
      - uses: actions/cache/restore@v4
        with:${state}
          restore-keys: pawl-
      - name: Bring back the work of earlier runs
        run: |
          bundle=~/.local/state/pawl/work.bundle
          [ ! -f "$bundle" ] || git fetch --quiet "$bundle" 'refs/pawl/*:refs/pawl/*' || echo '::warning::Earlier work could not be brought back.'
      - name: Run pawl
        timeout-minutes: 170
        env:
          COMMAND: ${expression("inputs.command || 'tick'")}
          NAME: ${expression('inputs.name')}
          GH_TOKEN: ${expression('secrets.PAWL_GITHUB_TOKEN || github.token')}
${secrets.map((name) => `          ${name}: ${expression(`secrets.${name}`)}\n`).join('')}        run: |
          gh auth setup-git
          exec pawl "$COMMAND" \${NAME:+"$NAME"}
      - name: Pack the work
        if: always()
        run: |
          pawl gc

          git bundle create --quiet ~/.local/state/pawl/work.bundle --glob='refs/pawl/*' --not "$GITHUB_SHA" || true
      - uses: actions/cache/save@v4
        if: always()
        with:${state}
`;
}
