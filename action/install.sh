#!/usr/bin/env bash
# Builds pawl from the action's own files, and lets it confine commands.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ $(uname) == Linux ]] && ! bwrap --unshare-user --ro-bind / / true 2>/dev/null; then
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  if ! command -v bwrap >/dev/null; then
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq bubblewrap
  fi
  # Ubuntu 24.04 forbids the user namespaces that bubblewrap needs.
  if [[ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]]; then
    "${as_root[@]}" sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
  fi
fi

npm run --silent build
