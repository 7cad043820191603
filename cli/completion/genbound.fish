function __genbound_candidates
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    $words[1] __complete $words[2..-1] "$current" 2>/dev/null
end
complete -c genbound -n '__genbound_candidates | string length -q' -f -a '(__genbound_candidates)'
