"""The native protocol over WebSocket."""
import contextlib
import json
import re
import socket
import subprocess
import time

from rig import (BINARY, CLOSE, FAST, MORE, PATIENCE, PING, PONG, PROGRAM, ROOT, TEXT, WebTest, frame, read_to_end,
                 wait_for)

PACKED_HELLO = b"\x92\xcc\x80\x81\xa7version\x01"
PACKED_LIST_ROOMS = b"\x92\xcc\x84\x80"
DEBIAN_PYTHON = "/usr/bin/python3"


def closed_with(code):
    return CLOSE, code.to_bytes(2, "big")


class Messages(WebTest):
    def setUp(self):
        self.server = self.serve(*FAST)

    def test_a_client_is_answered_in_the_form_of_its_first_message(self):
        packed = self.server.socket()
        packed.stream.sendall(frame(BINARY, PACKED_HELLO))
        packed.send("list_rooms")
        self.assertEqual([(kind, payload[:3]) for kind, payload in (packed.read_frame(), packed.read_frame())],
                         [(BINARY, b"\x92\xcc\x81"), (BINARY, b"\x92\xcc\x85")])
        spelled = self.server.player()
        spelled.stream.sendall(frame(BINARY, PACKED_LIST_ROOMS))
        spelled.expect("rooms")

    def test_a_message_may_come_in_pieces_with_a_ping_between(self):
        client = self.server.socket()
        for byte in (frame(TEXT, b'{"op":"hel', final=False) + frame(PING, b"hi") + frame(MORE, b"", final=False) +
                     frame(MORE, b'lo","version":1}')):
            client.stream.sendall(bytes([byte]))
            time.sleep(0.001)
        self.assertEqual(client.read_frame(), (PONG, b"hi"))
        client.expect("greeting")

    def test_sizes_are_checked(self):
        client = self.server.player()
        for size, answer in {2048: "rooms", 2049: "error", 65536: "error", 30: "rooms"}.items():
            client.stream.sendall(frame(TEXT, b'{"op":"list_rooms"}'.rjust(size)))
            self.assertEqual(client.expect(answer).get("code"), "too_large" if answer == "error" else None)
        client.stream.sendall(frame(TEXT, bytes(65537)))
        self.assertEqual(client.read_frame(), closed_with(1009))

    def test_bad_messages_get_a_sentence_and_the_connection_lives(self):
        client = self.server.player()
        for kind, payload in ((TEXT, b""), (TEXT, b"{"), (TEXT, b'{"op":"\xff"}'), (BINARY, b"\xdd\xff\xff\xff\xff")):
            client.stream.sendall(frame(kind, payload))
            client.expect("error", code="malformed", fatal=False)
        client.send("list_rooms")
        client.expect("rooms")

    def test_a_flood_is_refused_and_then_ended(self):
        client = self.server.player()
        client.stream.sendall(frame(TEXT, b'{"op":"list_rooms"}') * 100)
        client.expect("error", code="too_fast")
        while (message := client.read()).get("code") != "too_many_faults":
            self.assertIn(message.get("code"), ("too_fast", None))
        self.assertEqual(client.read_frame(), closed_with(1000))

    def test_a_wrong_version_is_told_before_the_close(self):
        client = self.server.socket()
        client.send("hello", version=2)
        client.expect("error", code="version", fatal=True)
        self.assertEqual(client.read_frame(), closed_with(1000))

    def test_a_room_is_shared_with_an_enet_client(self):
        player = self.server.player()
        player.send("create_room", room="both")
        player.expect("entered")
        with subprocess.Popen([PROGRAM, "bot", "--server", f"127.0.0.1:{self.server.ports['enet']}", "--room", "both",
                               "--json"], stdout=subprocess.PIPE) as bot:
            try:
                player.expect("setup_state", ready=[False, True])
                player.send("ready")
                player.expect("delta")
                player.send("retreat")
                self.assertEqual(player.expect("result")["hash"], json.loads(bot.communicate(timeout=PATIENCE)[0])["hash"])
            finally:
                bot.kill()

    def test_the_bot_in_the_manual_fights_to_a_result(self):
        source = re.search(r"```python\n(.*?)```", (ROOT / "docs/web.md").read_text(), re.DOTALL)[1]
        self.assertLess(source.count("\n"), 60)
        if subprocess.call(f"{DEBIAN_PYTHON} -c 'import websockets'", shell=True, stderr=subprocess.DEVNULL) != 0:
            self.skipTest("Debian's python3-websockets is not installed")
        done = subprocess.run([DEBIAN_PYTHON, "-c", source, f"ws://127.0.0.1:{self.server.port}/ws"],
                              capture_output=True, text=True, timeout=120, check=False)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertIn(json.loads(done.stdout)["winner"], ("attacker", "defender"))


class Origins(WebTest):
    def test_only_known_origins_may_connect(self):
        server = self.serve("web.origins=https://a.example, http://b.example:8080/", "web.public_url=https://c.example/x")
        for origin in (f"http://127.0.0.1:{server.port}", "https://a.example", "http://b.example:8080", "https://c.example"):
            server.player(headers={"Origin": origin})
        for origin in ("http://127.0.0.1", "null", "http://a.example", "https://a.example.org", "https://a.exam",
                       "http://b.example", "https:", "https:/"):
            with self.subTest(origin):
                self.assert_refused(403, server, headers={"Origin": origin})
        self.assert_refused(404, server, path="/elsewhere")

    def test_a_star_allows_any(self):
        self.serve("web.origins=*").player(headers={"Origin": "null"})


class Lifetime(WebTest):
    def test_a_full_server_says_so_and_still_serves_http(self):
        server = self.serve("limits.clients=1")
        server.player()
        late = server.socket()
        late.send("hello", version=1)
        late.expect("error", code="server_full", fatal=True, message="The server is full. Try again later.")
        self.assertEqual(server.request("/healthz").status, 200)

    def test_pings_find_a_dead_client_and_keep_a_quiet_one(self):
        server = self.serve("web.timeout_seconds=2")
        quiet, dead = server.player("Quiet"), server.player("Dead")
        dead.send("create_room", room="r")
        token = dead.expect("entered")["token"]
        quiet.send("join_room", room="r")
        dead.expect("room_state")
        while all(seat["connected"] for seat in quiet.expect("room_state")["seats"]):
            pass
        self.assertTrue(read_to_end(dead.stream).endswith(bytes([0x80 | PING, 1, 0])))
        returned = server.player()
        returned.send("resume", token=token)
        returned.expect("entered", slot=1)
        quiet.send("list_rooms")
        quiet.expect("rooms")

    def test_a_client_that_stops_reading_is_dropped_and_a_slow_one_is_not(self):
        server = self.serve(*FAST, "web.timeout_seconds=60")
        client = server.player()
        client.start_battle()
        client.send("retreat")
        name = client.expect("result")["replay"]
        client.send("leave_room")
        client.send("watch_replay", replay=name)
        client.expect("replay_state", playing=False)
        client.stream.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)

        def ask_for_a_snapshot():
            client.send("replay_control", action="seek", value=0)
            time.sleep(0.02)

        for _ in range(40):
            ask_for_a_snapshot()
        client.send("list_rooms")
        client.expect("rooms")
        with contextlib.suppress(ConnectionError):
            wait_for(lambda: ask_for_a_snapshot() or "client_not_reading" in server.log())
        wait_for(lambda: "client_not_reading" in server.log())
        read_to_end(client.stream)
        server.player()

    def test_a_flood_of_control_frames_ends_only_its_own_connection(self):
        server = self.serve("web.timeout_seconds=60")
        quiet, loud = server.player(), server.player()
        with self.assertRaises(ConnectionError):
            wait_for(lambda: loud.stream.sendall(frame(PONG, bytes(125)) * 2000))
        quiet.send("list_rooms")
        quiet.expect("rooms")

    def test_shutdown_says_goodbye_whatever_the_clients_are_doing(self):
        server = self.serve()
        fighter, arriving = server.player(), server.socket()
        fighter.start_battle()
        server.connect()
        server.connect().sendall(b"GET /hea")
        server.player().send("list_replays")
        server.stop()
        for client in (fighter, arriving):
            client.expect("error", code="shutting_down", fatal=True)
            self.assertEqual(client.read_frame(), closed_with(1001))
        self.assertEqual(len(list(server.replays.glob("*.tyr"))), 1)
