# shellcheck shell=bash
# Completes ldv's subcommands and flags from its own --help, and otherwise file names.
_ldv() {
  local command=("${COMP_WORDS[0]}") word subcommands
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}" ''; do
    subcommands=$("${command[@]}" --help | sed -n '/^Subcommands:/,$ s/^  \([a-z-]\+\).*/\1/p')
    if [[ -z $word ]] || ! grep -qxF -e "$word" <<<"$subcommands"; then break; fi
    command+=("$word")
  done
  local choices=$subcommands
  if [[ ${COMP_WORDS[COMP_CWORD]} == -* ]]; then
    choices=$("${command[@]}" --help | grep -oE '^  -[a-z,-]+' | tr ',' ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "${COMP_WORDS[COMP_CWORD]}")
}
complete -o default -F _ldv ldv
