# shellcheck shell=bash
# The test's little internet, inside with_wine: a server's machine, and two homes whose routers let nothing in.
# Each machine has its own network namespace and its own Wine, since a Wine's sockets all live in one namespace.

work=$WINE_ROOT/tmp
SERVER_ADDRESS=192.0.2.1
declare -A home_address=([left]=192.0.2.11 [right]=192.0.2.12)

# on MACHINE COMMAND...
on() {
    local machine=$1
    shift
    if [ "$machine" = server ]; then "$@"; else nsenter --net="$work/$machine.net" "$@"; fi
}

# wine_on MACHINE COMMAND...: a program that hangs is ended, and so fails.
wine_on() {
    local machine=$1
    shift
    on "$machine" timeout "${patience:-60}" chroot "$WINE_ROOT" env -i PATH=/usr/bin HOME=/root LANG=C.UTF-8 \
        "WINEPREFIX=/tmp/$machine/prefix" WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= XDG_RUNTIME_DIR=/tmp "$@"
}

make_prefix() {
    local folder=$work/$1 original=$WINE_ROOT/root/prefix
    mkdir -p "$folder"/{prefix,changes,scratch}
    mount -t overlay overlay -o "lowerdir=$original,upperdir=$folder/changes,workdir=$folder/scratch" \
        "$folder/prefix" 2>/dev/null || cp -a "$original/." "$folder/prefix"
}

make_home() {
    local home=$1
    touch "$work/$home.net"
    unshare --net="$work/$home.net" ip link set lo up
    ip link add name "to-$home" type veth peer name uplink netns "$work/$home.net"
    ip link set "to-$home" master internet up
    on "$home" ip address add "${home_address[$home]}/24" dev uplink
    on "$home" ip link set uplink up
    on "$home" ip route add broadcast 255.255.255.255 dev lo src 127.0.0.1 table local
    on "$home" nft -f - <<<'table inet router {
        chain inbound { type filter hook input priority 0; iifname "uplink" ct state != established drop; }
    }'
    make_prefix "$home"
    # With this driver Wine makes windows although there is no display. The server's Wine can make none.
    printf '\n[Software\\\\Wine\\\\Drivers]\n"Graphics"="null"\n' >>"$work/$home/prefix/user.reg"
}

make_machines() {
    ip link add name internet type bridge
    ip address add "$SERVER_ADDRESS/24" dev internet
    ip link set internet up
    make_prefix server
    make_home left
    make_home right
    local machine
    for machine in server left right; do
        wine_on "$machine" wineserver --persistent
    done
}
