"""Reports, from a join that really fails to the operator's download."""
import json
import socket

from operator_rig import AdminTest, run, search_from


class Reports(AdminTest):
    def fail_to_join(self, server):
        """Searches, naming a port of our own on which nothing listens."""
        with socket.socket() as deaf, socket.socket(type=socket.SOCK_DGRAM) as searcher:
            for port in range(2400, 2299, -1):
                try:
                    deaf.bind(("127.0.0.1", port))
                    break
                except OSError:
                    continue
            searcher.sendto(search_from(deaf.getsockname()[1]), ("127.0.0.1", server.ports["directplay_search"]))
            server.await_log("report_saved")

    def test_a_failed_join_is_saved_listed_downloaded_and_decoded(self):
        folder, game = self.make_folder(), self.make_folder()
        (game / "TROOPS.ENG").write_bytes(b"\x01\x02\xff")
        (folder / "reports").mkdir()
        (folder / "reports" / "notes.json").write_text("mine")
        for i in range(64):
            (folder / "reports" / f"20200101-0000{i:02}-000-abcd-{'sums_differ' if i else 'self_check'}.json").write_text("{}")
        server = self.serve("directplay.mode=lan", *(f"directplay.{name}_port=0" for name in ("search", "tcp", "udp")), f"server.game_dir={game}", folder=folder)
        self.fail_to_join(server)

        listed = server.api("reports")
        name = listed[0]["name"]
        self.assertEqual((len(listed), listed[0]["cause"]), (64, "join_failed"))
        self.assertEqual([report["name"][9:15] for report in listed[-2:]], ["000002", "000000"], "the commonest cause gives way")
        self.assertTrue((folder / "reports" / "notes.json").exists())
        self.assertIn(name, server.ctl("reports"))
        text = server.ctl("report", name)
        self.assertNotIn("127.0.0", text)
        self.assertEqual(json.loads(text)["files"], [{"name": "TROOPS.ENG", "size": 3, "sum": 258}])
        (folder / "saved").write_text(text)
        decoded = run("decode", folder / "saved").stdout
        self.assertRegex(decoded, r"game 1 > server +EnumSessions ")
        self.assertRegex(decoded, r"server > game 1 +EnumSessionsReply ")
        self.assertIn("dial-back to [address] failed", decoded)

    def test_only_a_report_can_be_fetched_and_only_with_the_token(self):
        server = self.serve()
        self.assertEqual(server.ctl("reports"), "There are no reports.\n")
        self.assertEqual(server.ask("/api/reports", headers={"Authorization": None})[0], 401)
        self.assertEqual(server.ask("/api/report")[0], 400)
        self.assertEqual(server.ask("/api/report?name=../admin.token")[0], 404)
        self.assertIn("no such report", server.ctl("report", "absent", status=1))
        self.assertIn("no report's name", server.ctl("report", "a&b", status=2))
