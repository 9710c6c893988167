name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Allow the user namespaces that the sandbox and the offline tests need
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run all

  # The tests on real outside programs need Linux's namespaces, so macOS runs the others.
  macos:
    runs-on: macos-15
    timeout-minutes: 60
    # This job has never run, and some tests still use Linux's own tools. Remove this line once it passes.
    continue-on-error: true
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - name: Build, and see that Seatbelt takes both profiles
        run: |
          npm run build
          node dist/pawl.cjs doctor --json | tee "$RUNNER_TEMP/doctor.json"
          jq -e '[.. | objects | select(.subject == "confinement" or .subject == "sandbox") | .status] == ["ok", "ok"]' "$RUNNER_TEMP/doctor.json"
      # Without CI, the tests that need a missing program, such as bubblewrap, are skipped.
      - run: env -u CI npm test
