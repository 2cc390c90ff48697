# shellcheck shell=bash
# Completion for tiltyard in bash. The program knows the words; where it has none, bash offers files.
_tiltyard() {
    local program=${1/#\~\//$HOME/}
    # Bash breaks words at "=", so the value of a setting is not a word that the program would know.
    [[ ${COMP_WORDS[COMP_CWORD]} != = && ${COMP_WORDS[COMP_CWORD - 1]} != = ]] || return 0
    mapfile -t COMPREPLY < <("$program" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f 1)
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
    return 0
}
complete -o default -F _tiltyard tiltyard
