#!/bin/sh
# Runs at every prompt and every stop, so it starts pawl only when there is a goal to set or to check.

input=$(cat)

has_goal() {
  case ${XDG_STATE_HOME:-} in
    /*) state=$XDG_STATE_HOME ;;
    *) state=$HOME/.local/state ;;
  esac
  for file in "${PAWL_HOME:-$state/pawl}"/conversations/*; do
    case $input in *"\"${file##*/}\""*) [ -f "$file" ] && return 0 ;; esac
  done
  return 1
}

if [ "$1" = stop ]; then
  has_goal || exit 0
else
  # This lets through any prompt that names the command. `pawl hook` looks whether it begins with it.
  case $input in *'"prompt"'*pawl:goal*) ;; *) exit 0 ;; esac
fi

# hooks.json gives a hook 1200 seconds.
if reply=$(printf '%s' "$input" | pawl hook --seconds 1140); then
  printf '%s\n' "$reply"
elif [ "$1" = stop ]; then
  echo '{"systemMessage":"pawl: NOT CHECKED. pawl has crashed, or is not on PATH. To find out why: pawl doctor"}'
else
  echo '{"systemMessage":"pawl: No goal is set. pawl has crashed, or is not on PATH. The plugin needs the pawl command."}'
fi
