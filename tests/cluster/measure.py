#!/usr/bin/env python3
"""What a cluster costs: three nodes of 1,000 rooms each on loopback, beside a server that stands alone.

    tests/cluster/measure.py    takes about a minute, and needs a build and nats-server
"""
import json
import os
import pathlib
import statistics
import subprocess
import sys
import time

sys.dont_write_bytecode = True
sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "web"))
import rig

ROOMS, CHANGES_PER_SECOND, SECONDS, REQUESTS = 1000, 10, 20, 100
SETTINGS = ["limits.clients_per_address=2000", "limits.rooms=2000", "web.requests_per_second=10000",
            "match.resume_seconds=600", "log.level=warn"]


def start_nats(test):
    folder = test.make_folder()
    nats = subprocess.Popen([os.environ.get("TILTYARD_NATS_SERVER", "/usr/sbin/nats-server"), "-a", "127.0.0.1", "-p",
                             "-1", "-js", "-sd", folder, "--ports_file_dir", folder], stderr=subprocess.DEVNULL)
    test.addCleanup(nats.wait)
    test.addCleanup(nats.kill)
    rig.wait_for(lambda: any(path.stat().st_size for path in folder.glob("*.ports")))
    return nats, json.loads(next(folder.glob("*.ports")).read_text())["nats"][0]


def open_room(server, name):
    """The room stays when its player has gone, since the seat is kept. Gives the seconds that the answer took."""
    player = server.player()
    began = time.monotonic()
    player.send("create_room", room=name)
    player.expect("entered")
    took = time.monotonic() - began
    player.close()
    return took


def cpu_seconds(process):
    return sum(int(path.read_text().split()[0]) for path in pathlib.Path(f"/proc/{process.pid}/task").glob(
        "*/schedstat")) / 1e9


def measure(test):
    nats, url = start_nats(test)
    nodes = [test.serve(*SETTINGS, f"cluster.nats_url={url}") for _ in range(3)]
    alone = test.serve(*SETTINGS)
    servers = [*nodes, alone]
    for number, server in enumerate(servers):
        for room in range(ROOMS):
            open_room(server, f"room {number}-{room}")
    rig.wait_for(lambda: all(len(node.get_json("/api/rooms")) == 3 * ROOMS for node in nodes))

    watchers = [[server.player() for _ in range(CHANGES_PER_SECOND)] for server in servers]
    processes = {"a node": nodes[0].process, "a server alone": alone.process, "nats-server": nats}
    before = {name: cpu_seconds(process) for name, process in processes.items()}
    began = time.monotonic()
    for change in range(SECONDS * CHANGES_PER_SECOND):
        second, turn = divmod(change, CHANGES_PER_SECOND)
        for number, own in enumerate(watchers):
            own[turn].send("leave_room" if second % 2 else "join_room", room=f"room {number}-{change}", spectate=True)
            own[turn].expect("left" if second % 2 else "entered")
        time.sleep(max(0, began + (change + 1) / CHANGES_PER_SECOND - time.monotonic()))
    for name, process in processes.items():
        print(f"{name}: {100 * (cpu_seconds(process) - before[name]) / (time.monotonic() - began):.2f}% of a core")

    for name, server in ("a node", nodes[0]), ("a server alone", alone):
        median = statistics.median(open_room(server, f"timed {number}") for number in range(REQUESTS))
        print(f"{name}: a new room in {1000 * median:.2f} ms (median)")

    victim = nodes[2].process
    victim.kill()
    victim.wait()
    victim.returncode = 0  # The rig expects a clean end.
    began = time.monotonic()
    rig.wait_for(lambda: time.sleep(0.1) or len(nodes[0].get_json("/api/rooms")) == 2 * ROOMS + REQUESTS)
    print(f"a killed node's rooms left the list after {time.monotonic() - began:.1f} s")


if __name__ == "__main__":
    bench = rig.WebTest()
    try:
        measure(bench)
    finally:
        bench.doCleanups()
