"""Routes, bound addresses, TLS, and HTTP clients that are slow, many or wrong."""
import contextlib
import email.utils
import http.client
import json
import pathlib
import select
import shutil
import signal
import socket
import ssl
import subprocess
import time

from rig import CLOSE, PATIENCE, PROGRAM, ROOT, TEXT, WebTest, frame, read_to_end, wait_for

GET = b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"
TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def has_ipv6():
    with contextlib.suppress(OSError), socket.socket(socket.AF_INET6) as probe:
        probe.bind(("::1", 0))
        return True
    return False


def bound_addresses(server):
    """What the kernel says that the server listens on."""
    process = pathlib.Path(f"/proc/{server.process.pid}")
    own = {link.resolve().name for link in (process / "fd").iterdir()}
    found = set()
    for table, family in (("tcp", socket.AF_INET), ("tcp6", socket.AF_INET6)):
        path = process / "net" / table
        for row in map(str.split, path.read_text().splitlines()[1:] if path.exists() else []):
            address, port = row[1].split(":")
            if f"socket:[{row[9]}]" in own and int(port, 16) == server.port:
                words = [socket.ntohl(int(address[i:i + 8], 16)).to_bytes(4, "big") for i in range(0, len(address), 8)]
                found.add(socket.inet_ntop(family, b"".join(words)))
    return found


class Routes(WebTest):
    def setUp(self):
        self.server = self.serve("server.name=<The \"Yard\">", "limits.clients_per_address=500")

    def test_an_answer_has_the_date(self):
        before = int(time.time())
        date = email.utils.parsedate_to_datetime(self.server.request("/nothing").getheader("date"))
        self.assertTrue(before <= date.timestamp() <= time.time(), date)

    def test_an_unknown_subprotocol_gets_an_answer(self):
        self.assert_refused(400, self.server, headers={"Sec-WebSocket-Protocol": "chat, tiltyard2"})
        self.server.player(headers={"Sec-WebSocket-Protocol": "chat, tiltyard"})

    def test_the_printed_address_is_the_one_served(self):
        url = f"http://127.0.0.1:{self.server.port}/"
        self.assertEqual((self.server.folder / "out").read_text(), f"To play, open {url}\n")
        info = self.server.get_json("/api/info")
        self.assertRegex(info.pop("version"), r"^\d+\.\d+\.\d+$")
        kit = {"kit": True} if (PROGRAM.parent / "kit/SNWValid.dll").exists() else {}
        self.assertEqual(info, {"name": '<The "Yard">', "public_url": url, **kit})

    def test_every_file_of_the_page_is_served_as_it_is(self):
        files = {f"/{path.name}": path for path in (ROOT / "server/web/page").glob("*") if path.suffix in TYPES}
        self.assertIn("/index.html", files)
        for route, path in {**files, "/?room=x": files["/index.html"]}.items():
            response = self.server.request(route)
            self.assertEqual((response.body, response.headers.get_content_type()), (path.read_bytes(), TYPES[path.suffix]))

    def test_the_policy_allows_only_this_origin(self):
        response = self.server.request("/")
        policy = response.getheader("content-security-policy")
        self.assertTrue(policy.startswith("default-src 'self'; img-src 'self' data:;"))
        self.assertNotIn("unsafe", policy)
        self.assertEqual(response.getheader("x-content-type-options"), "nosniff")

    def test_rooms_are_listed_as_text_and_private_ones_are_not(self):
        self.assertEqual(self.server.get_json("/api/rooms"), [])
        for room in ({"room": "</script>\"é"}, {"private": True}):
            player = self.server.player("<i>Ann")
            player.send("create_room", **room)
            player.expect("entered")
        self.assertEqual(self.server.get_json("/api/rooms"),
                         [{"name": "</script>\"é", "kind": "hosted", "phase": "setup", "players": ["<i>Ann"],
                           "spectators": 0, "title": "Long Meadow", "open": True, "watchable": True}])

    def test_an_answer_larger_than_one_write_arrives_whole(self):
        names = [str(number).ljust(64, '"') for number in range(400)]
        for name in names:
            player = self.server.player()
            player.send("create_room", room=name)
            player.expect("entered")
        for headers in ({}, {"Connection": "close"}, {"Content-Length": "0"}, {"Connection": "Upgrade", "Upgrade": "h2c"}):
            self.assertEqual([room["name"] for room in self.server.get_json("/api/rooms", headers)], names)
        stream = self.server.connect()
        stream.sendall(GET.replace(b"healthz", b"api/rooms") * 8 + b"GET /healthz HTTP/1.0\r\n\r\n")
        answers = read_to_end(stream).split(b"HTTP/1.")[1:]
        self.assertEqual([len(json.loads(answer.partition(b"\r\n\r\n")[2])) for answer in answers[:-1]], [400] * 8)

    def test_long_answers_wait_for_a_slow_reader_and_outlive_no_connection(self):
        for number in range(400):
            player = self.server.player()
            player.send("create_room", room=str(number).ljust(64, '"'))
            player.expect("entered")
        slow, gone, stalled = streams = [self.server.connect() for _ in range(3)]
        for stream in streams:
            stream.sendall(GET.replace(b"healthz", b"api/rooms") * 8)
            stream.recv(1, socket.MSG_PEEK)
        gone.close()
        slow.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
        self.assertEqual(self.server.request("/healthz").status, 200)
        answers = read_to_end(slow)
        self.assertEqual((answers.count(b'"Long Meadow"'), answers[-3:]), (8 * 400, b"ok\n"))
        self.server.stop()
        self.assertLess(len(read_to_end(stalled)), len(answers) - 100000)

    def test_one_connection_carries_many_requests(self):
        connection = http.client.HTTPConnection("127.0.0.1")
        connection.sock = stream = self.server.connect()
        for method, path, status, body in [("GET", "/healthz", 200, b"ok\n"), ("HEAD", "/healthz", 200, b""),
                                           ("HEAD", "/absent", 404, b""), ("GET", "/api/rooms", 200, b"[]")]:
            connection.request(method, path)
            response = connection.getresponse()
            self.assertEqual((response.status, response.read(), connection.sock), (status, body, stream))

    def test_a_body_behind_another_request_holds_up_nobody(self):
        for path in (b"api/matches", b"api/ladder", b"api/replays/none.tyr", b"healthz"):
            for length, body in ((1, b""), (1, b"x"), (1, b"xyz"), (999, b"x")):
                with self.subTest(path=path, length=length, body=body), self.server.connect() as stream:
                    stream.sendall(GET + b"GET /%s HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n%s" % (path, length, body))
                    self.assertIn(b" 200 ", read_to_end(stream))
        stream = self.server.connect()
        stream.sendall(b"GET /api/matches HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\n{}")
        self.assertTrue(read_to_end(stream).endswith(b"\r\n\r\n[]"))

    def test_other_paths_and_methods_are_refused(self):
        for path in ("/absent", "/../CMakeLists.txt", "/%2e%2e/web.h", "/api", "/" + "a" * 3000):
            self.assertIn(self.server.request(path).status, (403, 404), path)
        for method in ("POST", "PUT", "DELETE", "OPTIONS"):
            response = self.server.request("/api/rooms", method=method)
            self.assertEqual((response.status, response.getheader("allow")), (405, "GET, HEAD"))
        self.assertEqual(self.server.request("/ws").status, 400)
        self.assertEqual(self.server.request("/api/info", {"Host": "a\"><b"}).status, 400)

    def test_what_is_not_a_request_ends_only_its_own_connection(self):
        for nonsense in (bytes(range(256)), b"CONNECT localhost:1 HTTP/1.1\r\n\r\n", b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
                         b"GET /%00 HTTP/1.0\r\n\r\n", b"GET x HTTP/1.0\r\n\r\n",
                         b"GET /healthz HTTP/1.1\r\nCookie: " + b"a" * 20000 + b"\r\n\r\n"):
            stream = self.server.connect()
            stream.settimeout(10)
            stream.sendall(nonsense)
            self.assertNotIn(b"ok\n", read_to_end(stream))
        self.assertEqual(self.server.request("/healthz", {"Cookie": "a" * 8000}).status, 200)


class Addresses(WebTest):
    def test_one_address_is_the_only_one_bound(self):
        self.assertEqual(bound_addresses(self.serve()), {"127.0.0.1"})

    def test_ipv6_is_served_beside_ipv4(self):
        if not has_ipv6():
            self.skipTest("this machine has no IPv6 loopback (allowed in CI)")
        for settings, bound in {("web.address6=::1",): {"127.0.0.1", "::1"},
                                ("server.address=0.0.0.0",): {"0.0.0.0", "::"}}.items():
            server = self.serve(*settings)
            self.assertEqual(bound_addresses(server), bound)
            server.player(host="::1").start_battle()
            wait_for(lambda: "address=::1" in server.log())
            server.stop()

    def test_a_request_over_loopback_learns_the_network_address(self):
        server = self.serve("server.address=0.0.0.0", "web.address6=off")
        self.assertEqual(bound_addresses(server), {"0.0.0.0"})
        printed = (server.folder / "out").read_text().split()
        if "Others" not in printed:
            self.skipTest("this machine is on no network (allowed in CI)")
        self.assertRegex(printed[-1], rf"^http://(?!127\.)[\d.]+:{server.port}/$")
        self.assertEqual(server.get_json("/api/info")["lan_url"], printed[-1])
        self.assertIn("lan_url", server.get_json("/api/info", {"Host": "localhost:1"}))
        self.assertNotIn("lan_url", server.get_json("/api/info", {"Host": "example.org"}))

    def test_the_public_address_comes_from_the_settings(self):
        for setting, url in {"server.public_address=example.org": "http://example.org:{}/",
                             "server.public_address=example.org:81": "http://example.org:81/",
                             "server.public_address=2001:db8::1": "http://[2001:db8::1]:{}/",
                             "web.public_url=https://example.org/a": "https://example.org/a/"}.items():
            server = self.serve(setting)
            self.assertEqual(server.get_json("/api/info")["public_url"], url.format(server.port))

    def test_bad_settings_and_a_taken_port_are_explained(self):
        for setting in ("web.address6=127.0.0.1", "web.public_url=example.org", "web.public_url=http://",
                        "web.proxies=proxy", "web.proxies=10.0.0.0/33", "web.key=alone.pem"):
            self.assert_does_not_start([setting], 2, setting.partition("=")[0])
        self.assert_does_not_start([f"web.port={self.serve().port}"], 1, "(web.port): Address already in use")


class Tls(WebTest):
    def make_certificate(self):
        if not shutil.which("openssl"):
            self.skipTest("openssl is not installed")
        folder = self.make_folder()
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", "/CN=localhost", "-keyout", folder / "key", "-out", folder / "certificate"],
                       check=True, capture_output=True)
        return folder / "certificate", folder / "key"

    def test_the_routes_and_the_socket_work_under_tls(self):
        certificate, key = self.make_certificate()
        trust = ssl.create_default_context(cafile=certificate)
        trust.set_alpn_protocols(["h2", "http/1.1"])
        server = self.serve(f"web.certificate={certificate}", f"web.key={key}", "web.timeout_seconds=2", tls=trust)
        self.assertEqual(server.connect().selected_alpn_protocol(), "http/1.1")
        self.assertEqual(server.get_json("/api/info", {"Host": "localhost"})["public_url"], "https://localhost/")
        for opening in (GET, b"\x16\x03"):
            with socket.create_connection(("127.0.0.1", server.port), 10) as plain:
                plain.sendall(opening)
                self.assertNotIn(b"ok\n", read_to_end(plain))
        upgrade = (b"GET /ws HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                   b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n")
        for opening, answer in ((GET, rb" 301 .*location: https://x/"), (upgrade, rb" 400 .*speaks only TLS")):
            with socket.create_connection(("127.0.0.1", server.port), 10) as plain:
                server.request("/healthz")  # So the server has taken the connection before its first byte.
                plain.sendall(opening)
                self.assertRegex(read_to_end(plain), rb"(?s)^HTTP/1.\d" + answer)
        player = server.player()
        self.assertEqual(len(player.start_battle()["terrain"]), 6400)
        player.stream.sendall(frame(TEXT, bytes(40000)) + frame(TEXT, b'{"op":"list_rooms"}'))
        player.expect("error", code="too_large")
        player.expect("rooms")
        server.stop()
        player.expect("error", code="shutting_down")
        self.assertEqual(player.read_frame()[0], CLOSE)

    def test_a_crowd_of_handshakes_is_spread_over_turns_and_all_are_served(self):
        certificate, key = self.make_certificate()
        trust = ssl.create_default_context(cafile=certificate)
        server = self.serve(f"web.certificate={certificate}", f"web.key={key}", "web.timeout_seconds=120", tls=trust)
        streams = [trust.wrap_socket(socket.create_connection(("127.0.0.1", server.port), PATIENCE),
                                     server_hostname="localhost", do_handshake_on_connect=False) for _ in range(250)]
        server.request("/healthz")  # So the server has taken them all.
        server.process.send_signal(signal.SIGSTOP)
        try:
            wait_for(lambda: pathlib.Path(f"/proc/{server.process.pid}/stat").read_text().split()[2] == "T")
            for stream in streams:
                self.addCleanup(stream.close)
                stream.setblocking(False)
                self.assertRaises(ssl.SSLWantReadError, stream.do_handshake)
        finally:
            server.process.send_signal(signal.SIGCONT)
        for stream in streams:
            stream.settimeout(PATIENCE)
            stream.do_handshake()
            stream.sendall(GET)
        for stream in streams:
            self.assertIn(b" 200 ", stream.recv(4096))
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.ports["admin"], PATIENCE)) as admin:
            admin.request("GET", "/metrics")
            self.assertRegex(admin.getresponse().read(), rb"share_waits_total [1-9]")

    def test_unusable_files_are_explained(self):
        certificate, key = self.make_certificate()
        other_key = self.make_certificate()[1]
        for files, complaint in {(certificate, "absent"): "cannot read absent (web.key)", (key, key): "as PEM",
                                 (certificate, other_key): "a certificate and its key"}.items():
            self.assert_does_not_start([f"web.certificate={files[0]}", f"web.key={files[1]}"], 2, complaint)


class Limits(WebTest):
    def test_silent_idle_and_slow_clients_are_timed_out(self):
        server = self.serve("web.timeout_seconds=1")
        silent, idle, slow = server.connect(), server.connect(), server.connect()
        idle.sendall(GET)
        slow.sendall(GET[:-2] + b"Cookie: ")
        with contextlib.suppress(ConnectionError):
            wait_for(lambda: slow.send(b"a") and select.select([slow], [], [], 0)[0])
        self.assertEqual([read_to_end(stream)[-3:] for stream in (silent, idle, slow)], [b"", b"ok\n", b""])

    def test_one_address_makes_room_only_among_its_own_connections(self):
        server = self.serve("limits.clients_per_address=1")
        other, player = server.connect(source="127.0.0.2"), server.player()
        held = [server.connect() for _ in range(40)]
        self.assertEqual(server.request("/healthz").status, 200)
        self.assertEqual([read_to_end(stream) for stream in held[:9]], [b""] * 9)
        for stream in (other, held[9]):
            stream.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
            self.assertIn(b"ok\n", read_to_end(stream))
        player.send("list_rooms")
        player.expect("rooms")

    def test_a_player_joins_past_more_unfinished_handshakes_than_there_are_slots(self):
        server = self.serve("limits.clients=2")
        first = server.player()
        held = []
        for i in range(450):
            source = f"127.0.1.{i % 200 + 1}"
            held.append(server.socket(source=source).stream if i % 3 == 0 else server.connect(source=source))
            if i % 3 == 1:
                held[-1].sendall(b"GET /ws HTTP/1.1\r\nHost: ")
        server.player().start_battle()
        self.assertEqual([read_to_end(stream) for stream in held[:3]], [b""] * 3)
        first.send("list_rooms")
        first.expect("rooms")

    def test_a_lan_party_opens_the_page_at_once(self):
        stream = self.serve("web.requests_per_second=10").connect()
        connection = http.client.HTTPConnection("127.0.0.1")
        connection.sock = stream
        parts = [f"/{file.name}" for file in (ROOT / "server/web/page").iterdir()]
        # A tenth of the default rate, for a tenth of a party of 200.
        for path in ["/", "/api/info", *parts] * 20:
            connection.request("GET", path)
            with connection.getresponse() as response:
                self.assertEqual((response.status, bool(response.read())), (200, True))

    def test_one_address_gets_only_a_few_long_lists_of_rooms_at_once(self):
        server = self.serve("web.requests_per_second=100000")
        for number in range(400):
            host = server.player(source=f"127.0.1.{number % 200 + 1}")
            host.send("create_room")
            host.expect("entered")
            host.close()

        def some_of_a_crowd_of_requests_are_refused():
            with contextlib.ExitStack() as stack:
                streams = [stack.enter_context(server.connect()) for _ in range(200)]
                server.process.send_signal(signal.SIGSTOP)
                for stream in streams:
                    stream.sendall(GET.replace(b"/healthz", b"/api/rooms"))
                server.process.send_signal(signal.SIGCONT)
                return {int(stream.recv(4096).split()[1]) for stream in streams} == {200, 429}

        wait_for(some_of_a_crowd_of_requests_are_refused)
        self.assertEqual(server.request("/api/rooms", source="127.0.0.2").status, 200)

    def test_requests_are_limited_by_address(self):
        server = self.serve("web.requests_per_second=1")
        statuses = [server.request("/healthz").status for _ in range(30)]
        self.assertEqual((statuses[:10], max(statuses)), ([200] * 10, 429))
        self.assertEqual(server.request("/healthz", source="127.0.0.2").status, 200)
