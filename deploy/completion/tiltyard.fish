# Completion for tiltyard in fish. The program knows the words; where it has none, fish offers files.
function __tiltyard_offers
    set -l words (commandline --tokenize --cut-at-cursor --current-process)
    set -l typed (commandline --current-token)
    set -e words[1]
    tiltyard --complete $words "$typed" 2>/dev/null | string match '*'
end
complete --command tiltyard --condition '__tiltyard_offers >/dev/null' --no-files --arguments '(__tiltyard_offers)'
