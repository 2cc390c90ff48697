# shellcheck shell=bash
# For with_wine: scenes.sh BUILD_FOLDER [SCENE]...
# The scenes run side by side, each in a room of its own, because they mostly wait.

here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=tests/windows/homes.sh
source "$here/homes.sh"
build=$1
shift

fail() {
    echo "FAILED windows: $1"
    exit 1
}

# expect FILE TEXT
expect() {
    grep -q -s -F -- "$2" "$work/$1" || fail "\"$2\" is not in $1: $(tail -n 20 "$work/$1")"
}

# await FILE TEXT
await() {
    for _ in $(seq 300); do
        if grep -q -s -F -- "$2" "$work/$1"; then return; fi
        sleep 0.1
    done
    expect "$@"
}

# install FOLDER [INI_LINE]...: a game's folder, with the kit in it.
install() {
    mkdir "$work/$1"
    cp "$build"/kit-tests/kit/* "$build/kit-tests/tests/lords2.exe" "$work/$1"
    [ $# -eq 1 ] || printf '%s\r\n' "${@:2}" >"$work/$1/tiltyard.ini"
}

# play MACHINE FOLDER ARGUMENT...
play() {
    wine_on "$1" wine "/tmp/$2/lords2.exe" "${@:3}" >"$work/$2/out" 2>&1 ||
        fail "$2 failed or hung: $(tail -n 20 "$work/$2/out" "$work/$2"/*.log 2>&1)"
    expect "$2/out" passed
}

# duel LEFT_FOLDER RIGHT_FOLDER ARGUMENT...: one game in each home. Both must report the same.
duel() {
    play left "$1" "${@:3}" &
    play right "$2" "${@:3}"
    wait $!
    diff "$work/$1/out" "$work/$2/out" || fail "$1 and $2 disagree"
}

# sigs_duel ROOM PORT ARGUMENT...
sigs_duel() {
    install "$1-a" "server = $SERVER_ADDRESS:$2" "room = $1" "code = secret"
    install "$1-b" "server = $SERVER_ADDRESS:$2" "room = ${1^^}" "code = secret"
    duel "$1-a" "$1-b" sigs "${@:3}"
}

scene_files() {
    local file imports
    for file in "$build"/kit-tests/kit/*; do
        i686-w64-mingw32-objdump -p "$file" >"$work/headers"
        expect headers pei-i386
        imports=$(awk '/DLL Name:/ { print tolower($3) }' "$work/headers" |
            grep -v -x -E '(kernel32|user32|gdi32|msvcrt|ws2_32)\.dll' || true)
        [ -z "$imports" ] || fail "$file imports $imports"
    done
    echo "The kit is 32-bit and imports only system DLLs."
}

scene_firewall() {
    local home status
    for home in left right; do
        # Without the router, a connection would be taken or refused at once.
        status=0
        timeout 2 bash -c ": </dev/tcp/${home_address[$home]}/2300" 2>/dev/null || status=$?
        [ "$status" -eq 124 ] || fail "the $home home answered a connection"
    done
    echo "Both homes drop inbound connections."
}

scene_rematch() {
    sigs_duel rematch 2461 skirmishes 2
    expect rematch-a/out "battle 2:"
    echo "Two DLLs played a skirmish, left, were matched again and played another."
}

rounds() {
    sigs_duel "rounds$1" 2461 rounds "$1"
    echo "Two DLLs were loaded, matched and unloaded $1 times."
}

scene_few_rounds() {
    rounds 5
}

scene_fifty_rounds() {
    patience=150 rounds 50
}

scene_cuts() {
    timeout 60 python3 "$here/cutter.py" "$SERVER_ADDRESS" 2462 2461 >"$work/cutter.log" 2>&1 &
    await cutter.log listening
    sigs_duel cuts 2462 skirmishes 1
    local cuts
    cuts=$(cat "$work"/cuts-?/tiltyard.log | grep -c Reconnected || true)
    [ "$cuts" -ge 6 ] || fail "the links were cut only $cuts times"
    echo "The links were cut $cuts times, and every frame that was sent arrived."
}

scene_recording() {
    local capture=${TILTYARD_SHARED:-$here/../../../shared}/captures/skirmish.pcapng
    if [ ! -e "$capture" ]; then
        skip "windows recording" "captures/skirmish.pcapng is not part of the project, and is absent (allowed in CI)"
        return
    fi
    "$build/tiltyard" decode "$capture" --json | python3 "$here/recording.py" >"$work/script"
    install creator "server = $SERVER_ADDRESS"
    install guest
    play left creator sigs recording /tmp/script &
    await creator/tiltyard.log Connected
    play server guest directplay recording /tmp/script
    wait $!
    expect creator/out "slot 1 sent"
    echo "The recorded skirmish passed between the DLL and Wine's DirectPlay: $(head -n 1 "$work/creator/out" | tr -d '\r')."
}

# linux_bridge HOME ROOM: sets `bridge` to its process.
linux_bridge() {
    nsenter --net="$work/$1.net" "$build/tiltyard" bridge --server "$SERVER_ADDRESS" --room "$2" \
        2>"$work/bridge-$1.log" &
    bridge=$!
    await "bridge-$1.log" answers
}

scene_bridges() {
    local bridge
    linux_bridge right bridged
    linux_bridge left bridged
    install bridged-a
    install bridged-b
    duel bridged-a bridged-b directplay skirmishes 1
    kill "$bridge"
    wait "$bridge" || fail "the bridge did not stop cleanly"
    echo "Wine's DirectPlay played a skirmish through a tiltyard bridge in each home."

    install exe "server = $SERVER_ADDRESS" "room = elsewhere"
    wine_on left wine /tmp/exe/tiltyard-bridge.exe --room bridged >"$work/exe/out" 2>&1 &
    await exe/out answers
    duel bridged-a bridged-b directplay skirmishes 1
    expect exe/tiltyard-bridge.log "It has joined"
    echo "It did so again through tiltyard-bridge.exe on the game's own machine."
}

# Wine cannot host, so the host that is dialled is the server's own DirectPlay.
scene_dial() {
    install dialler "server = $SERVER_ADDRESS" "room = dialled" "dial = 127.0.0.1"
    wine_on server wine /tmp/dialler/tiltyard-bridge.exe >"$work/dialler/out" 2>&1 &
    await dialler/out "It hosts, and waits for a guest"
    await dialler/out Connected
    echo "tiltyard-bridge.exe joined the host that its ini names."
}

# refused FOLDER TEXT: the window and the log say so, and the game is given its title screen.
refused() {
    play right "$1" sigs title Close
    expect "$1/out" "$2"
    expect "$1/tiltyard.log" "$2"
    expect "$1/tiltyard.log" "The player closed the window"
}

# A stand-in for a game that presses Create: Wine cannot host, but a tiltyard bridge binds the same ports.
scene_create() {
    local bridge
    install created "server = $SERVER_ADDRESS" "room = created"
    wine_on left wine /tmp/created/tiltyard-bridge.exe >"$work/created/out" 2>&1 &
    await created/out "press Join or Create"
    install idle "server = $SERVER_ADDRESS" "room = idle"
    wine_on left wine /tmp/idle/lords2.exe sigs title none >/dev/null 2>&1 &
    await created/out "The game is running"
    linux_bridge left hosting
    await created/out "It hosts, and waits for a guest"
    kill "$bridge"
    await created/out "It has left"

    install joiner
    wine_on left wine /tmp/joiner/lords2.exe directplay skirmishes 1 >/dev/null 2>&1 &
    await created/out "It has joined"
    echo "One tiltyard-bridge.exe, with no dial, carried a game that pressed Create and then one that pressed Join."
}

# Sets `server` to its process.
serve_table() {
    "$build/tiltyard" serve --set directplay.mode=off --set sigs.port=2471 --set enet.port=0 --set web.port=0 \
        --set admin.port=0 --set "server.data_dir=$work/table-data" >>"$work/table.log" 2>&1 &
    server=$!
}

# It has a server of its own, which is killed in mid-campaign.
scene_table() {
    local server
    serve_table
    await table.log listening
    local ini=("server = $SERVER_ADDRESS:2471" "room = Friday" "code = sesame" "game = Full") name players=() player
    for name in table-{1..5} table-bridge; do install "$name" "${ini[@]}"; done
    play left table-1 sigs campaign 5 &
    players+=($!)
    await table-1/tiltyard.log Connected
    wine_on right wine /tmp/table-bridge/tiltyard-bridge.exe >"$work/table-bridge/out" 2>&1 &
    await table-bridge/out answers
    for player in "left table-2 sigs" "right table-3 directplay" "right table-4 sigs" "right table-5 directplay"; do
        # shellcheck disable=SC2086 # It holds three arguments.
        play $player campaign 5 &
        players+=($!)
    done
    await table-1/out "turn 1:"
    kill -9 "$server"
    wait "$server" 2>/dev/null || true
    serve_table
    for player in "${players[@]}"; do wait "$player" || fail "the table's log ends: $(tail -n 40 "$work/table.log")"; done
    for name in table-{1..5}; do diff "$work/table-1/out" "$work/$name/out" || fail "$name disagrees"; done
    expect table-1/tiltyard.log Reconnected
    expect table-bridge/out Reconnected
    echo "Three DLLs and two of Wine's DirectPlay guests behind the bridge played a campaign at one table, across a kill -9."
}

# TILTYARD_RELEASED_KIT names a folder with the Windows files of an earlier release.
scene_released() {
    local name
    for name in old-1 old-2 old-3 old-bridge new-1 old-guest; do
        install "$name" "server = $SERVER_ADDRESS" "room = released"
        [[ $name == new-* ]] || cp "$TILTYARD_RELEASED_KIT"/* "$work/$name"
    done
    duel old-1 old-2 sigs skirmishes 1
    duel old-3 new-1 sigs skirmishes 1
    wine_on left wine /tmp/old-bridge/tiltyard-bridge.exe >"$work/old-bridge/out" 2>&1 &
    await old-bridge/out answers
    for name in old-1 new-1; do
        play left old-guest directplay skirmishes 1 &
        play right "$name" sigs skirmishes 1
        wait $!
    done
    echo "The released DLLs and bridge played each other, and the new DLLs."
}

scene_unreachable() {
    install unreachable "server = $SERVER_ADDRESS:9"
    refused unreachable "The server cannot be reached (connection refused)"
    echo "An unreachable server is reported."
}

scene_mistakes() {
    install missing
    refused missing "tiltyard.ini is missing"
    install misspelt "[tiltyard]" "sever = $SERVER_ADDRESS"
    refused misspelt 'tiltyard.ini: line 2: there is no setting "sever"'
    install web "server = $SERVER_ADDRESS:2463"
    printf 'HTTP/1.0 400 Bad request\r\n\r\n' >"$work/web/answer"
    timeout 30 python3 -c 'import socket, sys
listener = socket.create_server((sys.argv[1], 2463))
print("listening", flush=True)
caller = listener.accept()[0]
caller.sendall(sys.stdin.buffer.read())
while caller.recv(99): pass' "$SERVER_ADDRESS" <"$work/web/answer" >"$work/web/listener" 2>&1 &
    await web/listener listening
    refused web "is not a Tiltyard server's SIGS port"

    install keeper "server = $SERVER_ADDRESS" "room = locked" "code = right"
    wine_on left wine /tmp/keeper/lords2.exe sigs title none >/dev/null 2>&1 &
    await keeper/tiltyard.log Connected
    install guesser "server = $SERVER_ADDRESS" "room = locked" "code = wrong"
    refused guesser "The join code is wrong"

    install windowless "game = Joust"
    play server windowless sigs title none
    expect windowless/tiltyard.log "game must be Skirmish or Full"
    echo "A missing or broken ini, a wrong port and a wrong code are reported."
}

scene_encodings() {
    local form mark
    for form in UTF-8 UTF-8+ UTF-16LE+ UTF-16BE+ UTF-16LE WINDOWS-1252; do
        install "$form"
        mark=${form//[^+]/}
        printf '%s\r\n' "${mark:+$'\xef\xbb\xbf'}server = $SERVER_ADDRESS" "room = Château $form" |
            iconv -f UTF-8 -t "${form%+}" >"$work/$form/tiltyard.ini"
        play left "$form" sigs title Cancel
        expect "$form/out" "Waiting for an opponent in the room \"Château $form\""
    done
    echo "The ini is read in each of Notepad's encodings, and Cancel gives the title screen back."
}

scenes=("$@")
[ $# -gt 0 ] || scenes=(files firewall rematch few_rounds cuts recording bridges dial unreachable mistakes encodings)

make_machines
"$build/tiltyard" serve --set directplay.mode=lan --set "server.data_dir=$work/data" >"$work/server.log" 2>&1 &
server=$!
await server.log listening

# Wine's first program takes seconds to start, which no scene's time-outs allow for.
running=()
for machine in server left right; do
    wine_on "$machine" wine cmd /c exit >/dev/null 2>&1 &
    running+=($!)
done
wait "${running[@]}"

running=()
for scene in "${scenes[@]}"; do
    "scene_$scene" &
    running+=($!)
done
failed=
for process in "${running[@]}"; do
    wait "$process" || failed=yes
done
# A wineserver that spins or is blocked stops every program of its machine, and shows only here.
[ -z "$failed" ] || ps -e -o pid,netns,stat,time,wchan:24,comm
kill "$server"
wait "$server" || fail "the server did not stop cleanly"
[ -z "$failed" ] || fail "the server's log ends: $(tail -n 40 "$work/server.log")"
if grep ' warn ' "$work/server.log"; then fail "the server warned"; fi
