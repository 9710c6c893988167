#!/usr/bin/env bash
# Runs `pawl check` on the pull request that a workflow was started for. action.yml sets the ACTION_ variables.
set -euo pipefail

refuse() {
  echo "::error title=pawl check::$1"
  exit 2
}

has_commit() { git cat-file -e "$1^{commit}" 2>/dev/null; }

[[ $ACTION_NEEDS_HUMAN =~ ^(fail|pass)$ ]] || refuse 'The input needs-human must be "fail" or "pass".'
[[ -n $ACTION_BASE ]] || refuse 'This action runs on the events pull_request and merge_group.'
[[ $(git rev-parse --is-shallow-repository) == false ]] && has_commit "$ACTION_BASE" && has_commit "$ACTION_HEAD" ||
  refuse 'pawl needs the history of the pull request. Give actions/checkout the input "fetch-depth: 0".'

# For pull_request, GitHub checks out the pull request merged into its base, which is what would land.
if [[ $(git rev-parse --quiet --verify 'HEAD^2' || true) == "$ACTION_HEAD" ]]; then
  flags=(--base "$(git rev-parse 'HEAD^1')" --head "$(git rev-parse HEAD)")
else
  flags=(--base "$ACTION_BASE" --head "$ACTION_HEAD")
fi
while IFS= read -r line; do
  line=${line%$'\r'}
  [[ $line =~ ^[[:space:]]*$ ]] || flags+=(--check "$line")
done <<<"$ACTION_CHECK"
[[ -z $ACTION_SETUP ]] || flags+=(--setup "$ACTION_SETUP")
[[ $ACTION_FROM_FORK != true ]] || flags+=(--fork)

# The log quotes what the pull request's code has printed, and the runner must take none of that as a command.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
code=0
{
  annotations=$(node "$(dirname "$0")/../dist/pawl.cjs" check "${flags[@]}" --verifier none \
    --format annotations --summary "$GITHUB_STEP_SUMMARY" 2>&3) || code=$?
} 3>&1
printf '\n::%s::\n%s\n' "$token" "$annotations"

case $code in
  0) outcome=met ;;
  3) outcome=needs-human ;;
  *) outcome=failed ;;
esac
echo "outcome=$outcome" >>"$GITHUB_OUTPUT"
[[ $outcome == needs-human && $ACTION_NEEDS_HUMAN == pass ]] || exit "$code"
