#compdef genbound
_genbound() {
  local -a found
  found=(${(f)"$(${~words[1]} __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  compadd -a found || _files
}
# Loaded from fpath, this file is the function. Sourced, it registers it.
if [[ $funcstack[1] == _genbound ]]; then _genbound "$@"; else compdef _genbound genbound; fi
