# shellcheck shell=bash
# For with_wine: join.sh GUEST_SOURCE SERVER_PROGRAM

work=$WINE_ROOT/tmp
i686-w64-mingw32-gcc -O1 -Wall -Wextra -Werror -o "$work/guest.exe" "$1" -ldplayx

fail() {
    echo "FAILED wine: $1"
    tail -n 50 "$work"/*.log
    exit 1
}

# await FILE TEXT
await() {
    for _ in $(seq 600); do
        if grep -q -s -F "$2" "$work/$1"; then return; fi
        sleep 0.1
    done
    fail "\"$2\" did not appear in $1"
}

# The server is bound to one address, so this also shows that it still hears a broadcast.
"$2" serve --set server.address=127.0.0.1 --set "server.data_dir=$work/data" >"$work/server.log" 2>&1 &
server=$!
await server.log listening

in_wine wine /tmp/guest.exe Red 3 >"$work/red.log" 2>&1 &
await red.log "welcomed to slot 1 by its sender"
await red.log "granted shield 3"
in_wine wine /tmp/guest.exe Blue 4 >"$work/blue.log" 2>&1 &
await blue.log "welcomed to slot 2 by its sender"
await blue.log "in battle"
await red.log "in battle"
await server.log "Blue attacks Red"
await server.log replay_saved

kill "$server"
wait "$server" || fail "the server did not stop cleanly"
if grep -q ' warn ' "$work/server.log"; then fail "the server warned"; fi
in_wine wineserver -k || true
echo "Wine's DirectPlay found the server, joined it twice, and began a battle."
