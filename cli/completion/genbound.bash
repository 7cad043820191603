# shellcheck shell=bash
_genbound() {
  local program=${1/#\~\//$HOME/}
  mapfile -t COMPREPLY < <("$program" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _genbound genbound
