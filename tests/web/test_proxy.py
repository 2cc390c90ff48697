"""Behind a reverse proxy."""
import copy
import re
import shutil
import socket
import subprocess

from rig import PATIENCE, ROOT, WebTest, reserved_port, wait_for

FORWARDED = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "example.org", "X-Forwarded-Prefix": "/play/"}
NGINX = """daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    server { listen 127.0.0.1:PORT; EXAMPLE }
}"""
HAPROXY = """frontend front
    mode http
    timeout client 30s
    bind 127.0.0.1:PORT
    default_backend tiltyard
EXAMPLE"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Proxy(WebTest):
    def address_seen(self, server, forwarded_for, **how):
        """The address that the log gives for a player who joins."""
        joins = server.log().count("player_joined")
        server.player(headers={"X-Forwarded-For": forwarded_for}, **how).send("create_room")
        wait_for(lambda: server.log().count("player_joined") > joins)
        return re.findall(r"player_joined .*address=(\S+)", server.log())[-1]

    def test_only_a_configured_proxy_is_believed(self):
        server = self.serve("web.proxies=127.0.0.2/31, 2001:db8:f::/48")
        for source, forwarded_for, client in [("127.0.0.1", "192.0.2.1", "127.0.0.1"),
                                              ("127.0.0.4", "192.0.2.1", "127.0.0.4"),
                                              ("127.0.0.3", "192.0.2.1", "192.0.2.1"),
                                              ("127.0.0.2", "192.0.2.9, 192.0.2.1, 2001:db8:f::1", "192.0.2.1"),
                                              ("127.0.0.2", "192.0.2.9\r\nX-Forwarded-For: 2001:db8::1", "2001:db8::1"),
                                              ("127.0.0.2", "203.0.113.7:51234", "203.0.113.7"),
                                              ("127.0.0.2", "[2001:db8::7]:443, 127.0.0.3:80", "2001:db8::7"),
                                              ("127.0.0.2", "[2001:db8::8]", "2001:db8::8"),
                                              ("127.0.0.2", "::ffff:203.0.113.8", "203.0.113.8"),
                                              ("127.0.0.2", "203.0.113.7:http", "127.0.0.2"),
                                              ("127.0.0.2", "192.0.2.9, unknown", "127.0.0.2")]:
            self.assertEqual(self.address_seen(server, forwarded_for, source=source), client)
        self.assertEqual(re.findall(r"forwarded_for_unreadable .*detail=(\S+)", server.log()),
                         ["203.0.113.7:http", "unknown"])
        self.assertEqual(server.get_json("/api/info", FORWARDED)["public_url"], f"http://127.0.0.1:{server.port}/")
        self.assertEqual(server.get_json("/api/info", FORWARDED, source="127.0.0.2")["public_url"],
                         "https://example.org/play/")
        page = {**FORWARDED, "Origin": "https://example.org"}
        server.player(headers=page, source="127.0.0.2")
        self.assert_refused(403, server, headers=page)

    def test_a_proxy_that_drops_the_upgrade_is_logged_but_not_without_end(self):
        server = self.serve()
        self.assertEqual(server.request("/ws").status, 400)
        for _ in range(30):
            self.assertEqual(server.request("/ws", {"Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA=="}).status, 400)
        server.player().send("create_room")
        wait_for(lambda: "player_joined" in server.log())
        self.assertIn(server.log().count("websocket_not_upgraded"), range(10, 20))

    def test_limits_fall_on_the_clients_and_not_on_the_proxy(self):
        server = self.serve("web.proxies=127.0.0.1", "limits.clients_per_address=1")
        for host in range(40):
            server.player(headers={"X-Forwarded-For": f"192.0.2.{host}"})
        second = server.socket(headers={"X-Forwarded-For": "192.0.2.1"})
        second.send("hello", version=1)
        second.expect("error", code="server_full")
        for host in range(33):
            server.socket(headers={"X-Forwarded-For": f"2001:db8::{host}"})
        self.assert_refused(503, server, headers={"X-Forwarded-For": "2001:db8::ffff"})
        server.socket(headers={"X-Forwarded-For": "2001:db8:0:1::1"})

    def test_the_public_path_may_be_left_on_or_taken_off(self):
        server = self.serve("web.public_url=https://example.org/games/tilt")
        for prefix in ("", "/games/tilt"):
            self.assertEqual(server.request(f"{prefix}/healthz").status, 200)
            server.player(path=f"{prefix}/ws")
        moved = server.request("/games/tilt")
        self.assertEqual((moved.status, moved.getheader("location")), (302, "https://example.org/games/tilt/"))
        self.assertEqual(server.request("/games/tilthealthz").status, 404)

    def check_example(self, name, template, options):
        """Runs the proxy `name` with the manual's example inside the configuration `template`."""
        program = shutil.which(name) or shutil.which(name, path=f"/usr/sbin:{ROOT}/build-{name}/usr/sbin")
        if not program:
            self.skipTest(f"{name} is not installed; .ci/steps/12-web.sh fetches it")
        server = self.serve("web.proxies=127.0.0.1")
        front = copy.copy(server)
        front.port = self.enterContext(reserved_port())
        example = re.search(rf"```{name}\n(.*?)```", (ROOT / "docs/web.md").read_text(), re.DOTALL)[1]
        (server.folder / "proxy.conf").write_text(
            template.replace("PORT", str(front.port)).replace("EXAMPLE", example.replace("2480", str(server.port))))
        proxy = subprocess.Popen([program, *options], cwd=server.folder)
        self.addCleanup(proxy.wait, PATIENCE)
        self.addCleanup(proxy.kill)
        wait_for(lambda: is_listening(front.port))

        origin = f"http://127.0.0.1:{front.port}"
        self.assertEqual(front.get_json("/play/api/info")["public_url"], f"{origin}/play/")
        front.player(path="/play/ws", headers={"Origin": origin}).start_battle()
        wait_for(lambda: "battle_started" in server.log())
        self.assertEqual(self.address_seen(front, "192.0.2.1", path="/play/ws", source="127.0.0.5"), "127.0.0.5")

    def test_the_nginx_example_of_the_manual(self):
        self.check_example("nginx", NGINX, ["-p", ".", "-c", "proxy.conf", "-e", "stderr"])

    def test_the_haproxy_example_of_the_manual(self):
        self.check_example("haproxy", HAPROXY, ["-f", "proxy.conf", "-n", "100"])
