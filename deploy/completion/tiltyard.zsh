#compdef tiltyard
# Completion for tiltyard in zsh. The program knows the words; where it has none, zsh offers files.
local -a offers
offers=(${(f)"$(${~words[1]} --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (( $#offers == 0 )); then
    _files
elif [[ $offers[1] == *=$'\t' ]]; then
    compadd -S '' -- ${offers%$'\t'}
else
    offers=(${offers/$'\t'/:})
    _describe tiltyard offers
fi
