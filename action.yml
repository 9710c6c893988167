name: pawl check
description: Runs pawl's proof on a pull request, with a job summary and annotations. It needs no model key.

inputs:
  check:
    description: The commands that must pass, one on each line. By default, those in the base's .pawl/config.yaml, or the project's own test command.
    default: ""
  setup:
    description: A command that prepares a worktree. By default, pawl installs from the project's lockfile.
    default: ""
  needs-human:
    description: Whether the job is to "fail" or "pass" when the checks pass and a concern waits for a person.
    default: fail
  working-directory:
    description: The folder in which the checks run.
    default: "."

outputs:
  outcome:
    description: met, needs-human or failed.
    value: ${{ steps.check.outputs.outcome }}

runs:
  using: composite
  steps:
    - name: Install pawl
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
    - name: Check the pull request
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_CHECK: ${{ inputs.check }}
        ACTION_SETUP: ${{ inputs.setup }}
        ACTION_NEEDS_HUMAN: ${{ inputs.needs-human }}
        ACTION_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        ACTION_HEAD: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
        ACTION_FROM_FORK: ${{ github.event.pull_request != null && github.event.pull_request.head.repo.full_name != github.repository }}
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"
