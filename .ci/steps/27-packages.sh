#!/usr/bin/env bash
# The Debian packages, built from a fresh clone of HEAD. They are linted, and then installed, played and purged in a
# bare Debian tree, which proves their Depends and leaves this machine as it was.
set -euo pipefail
# shellcheck source=deploy/prepare.sh
source deploy/prepare.sh
need_packages git lintian mmdebstrap debian-archive-keyring iproute2 systemd

work=$(mktemp -d)
trap 'wait; rm -rf --one-file-system "$work"' EXIT
chmod 755 "$work"
git clone --quiet . "$work/clone"

# The script runs in a mount and process namespace of its own, so all that it mounts or starts ends with it.
# Without --mount-proc, `unshare --net=FILE` looks itself up in the outer /proc, and pins the machine's own network.
in_tree() {
    # shellcheck disable=SC2016
    unshare --mount --pid --fork --kill-child --mount-proc bash -euc '
        mount -t proc proc "$0/proc"
        mount --rbind /dev "$0/dev"
        touch "$0/check/network"
        unshare --net="$0/check/network" ip link set lo up
        exec chroot "$0" env -u TMPDIR PATH=/usr/sbin:/usr/bin "$1"' "$work/tree" "$1"
}

# Of this machine's release, from the mirror that apt already uses.
make_tree() {
    local mirror
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    unshare --mount mmdebstrap --quiet --variant=apt "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" \
        "$work/tree" "$mirror"
}

tree_maker=
if [ "$(id -u)" -eq 0 ] && unshare --mount --net --pid --fork true 2>/dev/null; then
    flock "$APT_LOCK" apt-get update -qq
    make_tree &
    tree_maker=$!
fi
"$work/clone/deploy/deb.sh" "$work/packages"
rm -rf "$work/clone"
lintian --allow-root --fail-on error,warning "$work"/packages/*.deb &
linter=$!

# The unit is checked against the packaged program.
dpkg-deb --extract "$work"/packages/tiltyard_*.deb "$work/files"
sed "s|=/usr/bin/tiltyard|=$work/files/usr/bin/tiltyard|" "$work/files/lib/systemd/system/tiltyard.service" \
    >"$work/tiltyard.service"
complaints=$(systemd-analyze verify --man=no --recursive-errors=no "$work/tiltyard.service" 2>&1)
[ -z "$complaints" ] || { echo "$complaints" && exit 1; }
systemd-analyze security --offline=true --threshold=20 "$work/tiltyard.service" | tail -n 1

if [ -n "$tree_maker" ]; then
    wait "$tree_maker"
    install -D -t "$work/tree/check" "$work"/packages/*.deb tests/install/{deb,play}.sh
    in_tree /check/deb.sh
else
    echo "SKIPPED installing the packages: it takes root, and the right to make namespaces. Their files are played."
    PATH=$work/files/usr/bin:$PATH tests/install/play.sh match
fi
wait "$linter"
