"""Plays the first session of a recording of several players, between peers that are stricter than Windows.

usage: reference_table.py SERVER_PROGRAM REFERENCE_MODULE RECORDING {dial,suffix,mix,bridges,strangers,restarts}
"""
import contextlib
import itertools
import pathlib
import signal
import struct
import sys
import tempfile

sys.dont_write_bytecode = True
from reference_rig import FREE_PORTS, bridge, dplay, reserved_port, serve

HELLO, WELCOME, ROSTER, ROSTER_BRIEF, LOADED, BACK_TO_SHIELDS = 0x01, 0x02, 0x03, 0x0E, 0x0F, 0x19
NOT_ADMITTED = 0x51
ID_OFFSETS = {HELLO: [0], WELCOME: [0], ROSTER: range(19, 39, 4), ROSTER_BRIEF: range(19, 39, 4), LOADED: [4]}
SHIELD_REQUEST = 0x05
SENT_ONCE = {0x0A, 0x0E, 0x1D, 0x23, 0x27, 0x31, 0x42, 0x43, 0x44, 0x54, 0x59}
PATIENCE = 20


def first_session(path):
    """Rows of the sender's number, the addressee's or None, the frame's id and its payload."""
    lines = pathlib.Path(path).read_text().split("# Session")[1].splitlines()[1:]
    for sender, to, frame in (line.split("\t") for line in lines if not line.startswith("#")):
        frame = bytes.fromhex(frame)
        yield int(sender), None if to == "all" else int(to), frame[0], frame[4:]


def with_suffixes(rows):
    """The same rows, from players named Ann-fri to Eve-fri."""
    for sender, to, frame_id, payload in rows:
        payload = bytearray(payload)
        if at := {HELLO: 4, WELCOME: 4, SHIELD_REQUEST: 8, ROSTER: 39}.get(frame_id):
            struct.pack_into("16s", payload, at, b"Ann Bob Cat Dan Eve".split()[sender] + b"-fri")
        yield sender, to, frame_id, bytes(payload)


class Game:
    """A peer, and the ids by which its session knows the recording's numbers."""

    def __init__(self, peer, number):
        self.peer, self.number, self.sequence = peer, number, 0
        self.ids = {number: peer.me.player_id, 0 if number else 1: peer.peer.player_id}

    def localised(self, frame_id, payload):
        payload = bytearray(payload)
        for at in ID_OFFSETS.get(frame_id, []):
            if recorded := struct.unpack_from("<I", payload, at)[0]:
                struct.pack_into("<I", payload, at, self.ids[recorded - 1])
        return bytes(payload)

    def send(self, to, frame_id, payload):
        self.peer.send(frame_id, self.localised(frame_id, payload), to=0 if to is None else self.ids[to],
                       copies=1 if frame_id in SENT_ONCE else 3, seq=self.sequence)
        self.sequence = self.sequence % dplay.MAX_SEQ + 1

    def meet(self, number):
        if number not in self.ids:
            notice = self.peer.recv(PATIENCE)
            assert notice[0] == "created", (self.number, number, notice)
            self.ids[number] = notice.player_id

    def expect(self, sender, to, frame_id, payload):
        got = self.peer.recv(PATIENCE)
        wanted = dplay.Frame(self.ids[sender], 0 if to is None else self.ids[to], frame_id, getattr(got, "seq", 0), 0,
                             self.localised(frame_id, payload))
        assert got == wanted, (self.number, got, wanted)


def play(rows, host, join, between=lambda index, sent: None):
    """Whatever reaches a game must be the next thing that was meant for it."""
    games = {}
    for index, (sender, to, frame_id, payload) in enumerate(rows):
        newcomer = sender not in games
        if newcomer:
            games[sender] = Game(join(sender), sender)
        between(index, False)
        games[sender].send(to, frame_id, payload)
        between(index, True)
        if 0 not in games:
            host.accept(PATIENCE)
            games[0] = Game(host, 0)
        for number in sorted(games) if newcomer else []:
            games[number].meet(sender)
            games[sender].meet(number)
        for game in games.values():
            if game.number != sender and to in (None, game.number):
                game.expect(sender, to, frame_id, payload)
            if frame_id == BACK_TO_SHIELDS:
                game.sequence = 0
    return games


def part(games):
    """The guests leave one by one. Since each deletion is the next thing to arrive, nothing else was sent."""
    for number in sorted(games.keys() - {0}):
        leaver = games.pop(number).peer
        leaver.ping()
        leaver.leave()
        for game in games.values():
            assert game.peer.recv(PATIENCE) == dplay.Notice("deleted", game.ids[number]), (game.number, number)
    with contextlib.suppress(dplay.PeerLeft):
        raise AssertionError(games[0].peer.recv(PATIENCE))


def greet(guest, name):
    guest.send(HELLO, struct.pack("<I32sII", guest.me.player_id, name.ljust(16).encode(), 1, 0), copies=3)


def call_late(join):
    """While the campaign runs, one more guest is sent away, and two friends meet. The table hears of neither."""
    late = join(5)
    greet(late, "Late")
    assert late.recv(PATIENCE).id == NOT_ADMITTED
    assert late.recv(PATIENCE)[0] == "deleted"
    slots = []
    for number, name in ((6, "Red-7"), (7, "Blue-7")):
        friend = join(number)
        greet(friend, name)
        welcome = friend.recv(PATIENCE)
        assert welcome.id == WELCOME, welcome
        slots += struct.unpack_from("<I", welcome.payload, 40)
    assert slots == [1, 2], slots


def restarter(server):
    """Ends the server in the lobby and in the campaign, each time with one frame sent while it is down."""
    ends = {20: signal.SIGKILL, 70: signal.SIGTERM, 100: signal.SIGKILL}

    def between(index, sent):
        if index in ends and not sent:
            server.process.send_signal(ends[index])
            server.process.wait(PATIENCE)
        elif index in ends:
            server.start()

    return between


def run(stack, folder, rows, scenario):
    session = dplay.Session(name=b"Friends-fri\0\0\0") if scenario == "suffix" else dplay.Session()
    host = stack.enter_context(dplay.Host("127.0.0.2", enum_port=0, session=session, several=True, **FREE_PORTS))
    address = f"127.0.0.2:{host.enum_port}"
    if scenario in ("dial", "suffix", "mix"):
        server = stack.enter_context(serve(folder, f"directplay.dial={address}"))
        server.await_log("directplay_host_found")
        bridges = [stack.enter_context(bridge(folder / "a", server))] if scenario == "mix" else []
        doors = itertools.cycle([*bridges, server])
    else:
        server = stack.enter_context(serve(folder, f"sigs.port={stack.enter_context(reserved_port())}"))
        room = ("--game", "Full") if scenario == "strangers" else ("--room", "friday", "--code", "sesame")
        stack.enter_context(bridge(folder / "host", server, *room, "--dial", address))
        server.await_log("sigs_connected", 2)
        doors = itertools.cycle([stack.enter_context(bridge(folder / name, server, *room)) for name in "abc"])

    def join(number):
        guest = dplay.Guest(bind=f"127.0.0.{2 + number}", enum_port=next(doors).search_port, several=True, **FREE_PORTS)
        stack.callback(guest.close)
        guest.join(PATIENCE)
        return guest

    if scenario == "suffix":
        rows = with_suffixes(rows)
    games = play(rows, host, join, *([restarter(server)] if scenario == "restarts" else []))
    if scenario in ("dial", "suffix"):
        call_late(join)
    part(games)
    warnings = [line for line in server.log.read_text().splitlines() if " warn " in line]
    assert not warnings, warnings


with tempfile.TemporaryDirectory() as temporary, contextlib.ExitStack() as running:
    run(running, pathlib.Path(temporary), list(first_session(sys.argv[3])), sys.argv[4])
