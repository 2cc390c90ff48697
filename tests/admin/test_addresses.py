"""A server on all addresses answers from the one that was called. All of 127/8 is this machine's, and the system's
own choice of a source there is 127.0.0.1."""
import json
import socket

import rig
from operator_rig import AdminTest, run, search_from

EVERYWHERE = ["server.address=0.0.0.0", "web.address6=off", *rig.FAST]


class Addresses(AdminTest):
    def discover(self, server, host):
        done = run("discover", "--no-broadcast", "--json", "--timeout", rig.PATIENCE - 5, f"{host}:{server.ports['enet']}")
        self.assertEqual([found["address"] for found in json.loads(done.stdout)], [host], done.stderr)

    def bound(self, kind):
        bound = socket.socket(type=kind)
        self.addCleanup(bound.close)
        bound.settimeout(rig.PATIENCE)
        bound.bind(("127.0.0.1", 0))
        return bound

    def test_bots_meet_by_two_addresses_however_many_others_are_asked(self):
        server = self.serve(*EVERYWHERE)
        def bot(host, name):
            return server.spawn("bot", "--server", f"{host}:{server.ports['enet']}", "--room", "duel", "--name", name)
        first = bot("127.0.0.2", "Ann")
        server.id_of("Ann")
        for number in range(1, 36):
            self.discover(server, f"127.0.1.{number}")
        self.assertEqual([bot("127.0.0.3", "Bob").wait(3 * rig.PATIENCE), first.wait(rig.PATIENCE)], [0, 0])

    def test_the_port_is_still_refused_to_anyone_else(self):
        server = self.serve(*EVERYWHERE)
        self.discover(server, "127.0.0.2")
        for host in "0.0.0.0", "127.0.0.2", "127.0.0.3":
            self.assert_does_not_start([f"server.address={host}", f"enet.port={server.ports['enet']}"], 1, "(enet.port)")
            with socket.socket(type=socket.SOCK_DGRAM) as other, self.assertRaises(OSError):
                other.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                other.bind((host, server.ports["enet"]))

    def test_directplay_dials_and_sends_from_the_address_that_the_game_called(self):
        datagrams, game = self.bound(socket.SOCK_DGRAM), self.bound(socket.SOCK_STREAM)
        game.listen()
        # Searching for a host is the one thing for which the server sends datagrams outside a session.
        server = self.serve(*EVERYWHERE, "directplay.mode=lan", "directplay.highest_game_port=65535",
                            f"directplay.dial=127.0.0.1:{datagrams.getsockname()[1]}",
                            *(f"directplay.{name}_port=0" for name in ["search", "tcp", "udp"]))
        self.assertEqual(datagrams.recvfrom(999)[1][0], "127.0.0.1")
        datagrams.sendto(search_from(game.getsockname()[1]), ("127.0.0.2", server.ports["directplay_search"]))
        stream, (source, _) = game.accept()
        self.addCleanup(stream.close)
        self.assertEqual(source, "127.0.0.2")
        rig.wait_for(lambda: datagrams.recvfrom(999)[1][0] == "127.0.0.2")
