// The scripts that make a shell ask pawl for completions. Each candidate is a line, with a tab before its description.

export const COMPLETION_SCRIPTS: Record<string, string> = {
  bash: `_pawl() {
  local IFS=$'\\n'
  COMPREPLY=($(pawl completion --words -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1))
}
complete -o default -F _pawl pawl`,
  zsh: `_pawl() {
  local -a found
  found=(\${(f)"$(pawl completion --words -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=(\${found/$'\\t'/:})
  if (( $#found )); then _describe -V pawl found; else _files; fi
}
compdef _pawl pawl`,
  fish: `function __pawl_words
  set -l current (commandline -ct)
  pawl completion --words -- (commandline -opc)[2..-1] "$current" 2>/dev/null
end
complete -c pawl -k -f -a '(__pawl_words)'
complete -c pawl -F -n '__fish_prev_arg_in --file --set --context'`,
};
