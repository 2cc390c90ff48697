#!/usr/bin/env bash
# Uses an installed Tiltyard as a newcomer would, with nothing of the checkout. It needs only bash and coreutils.
#
#   play.sh match [SERVE_ARGUMENT]...   two bots fight, and the replay verifies
#   play.sh join SOURCE                 a program that is built through pkg-config joins a room
set -euo pipefail
work=$(mktemp -d)
cd "$work"
server=
trap '[ $? -eq 0 ] || cat log; [ -z "$server" ] || kill "$server"; wait; rm -rf "$work"' EXIT

serve() {
    local setting quiet=()
    for setting in server.address=127.0.0.1 server.data_dir=data directplay.mode=off {enet,sigs,web,admin}.port=0 \
        match.ticks_per_second=10000 match.countdown_ticks=0; do
        quiet+=(--set "$setting")
    done
    timeout 150 tiltyard serve "${quiet[@]}" --ready-file ready "$@" >log 2>&1 &
    server=$!
    until [ -e ready ]; do
        kill -0 "$server"
        sleep 0.02
    done
    [[ $(<ready) =~ \"enet\":\ ([0-9]+) ]]
    port=${BASH_REMATCH[1]}
}

match() {
    serve "$@"
    tiltyard bot --server "127.0.0.1:$port" --room duel --name Ann &
    tiltyard bot --server "127.0.0.1:$port" --room duel --name Bert
    wait $!
    kill "$server"
    wait "$server"
    server=
    tiltyard replay verify data/replays/*.tyr
}

join() {
    local flags
    flags=$(pkg-config --cflags --libs tiltyard)
    serve
    # shellcheck disable=SC2086
    cc -Wall -Wextra -Werror ${CFLAGS:-} "$1" $flags -o join
    ./join 127.0.0.1 "$port" duel
}

"$@"
