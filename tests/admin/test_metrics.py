"""/metrics of the real server, its manual, and the example alerts."""
import os
import re
import shutil
import subprocess

import rig
from operator_rig import AdminTest

# .ci/steps/13-prometheus.sh unpacks one.
PROMTOOL = shutil.which("promtool", path=f"{os.environ['PATH']}:{rig.ROOT}/build-promtool/usr/bin")
ALERTS = rig.ROOT / "deploy/alerts.yml"
EVERY_TRANSPORT = ["directplay.mode=lan", *(f"directplay.{name}_port=0" for name in ["search", "tcp", "udp"])]


class Metrics(AdminTest):
    def promtool(self, *arguments, text=None):
        if not PROMTOOL:
            self.skipTest("promtool is not installed; .ci/steps/13-prometheus.sh fetches it")
        done = subprocess.run([PROMTOOL, *arguments], input=text, capture_output=True, text=True, timeout=120, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_they_follow_what_happens(self):
        server = self.serve("match.countdown_ticks=0")
        ann = server.player("Ann")
        ann.send("join_room", room="nowhere")
        ann.expect("error", code="no_such_room")
        ann.start_battle(room="hall", private=True)
        ann.expect("delta")
        server.bot("duel")
        server.api("ban", {"address": "127.0.0.2"})
        server.request("/", source="127.0.0.2")
        rig.wait_for(lambda: len(server.api("rooms")) == 2)
        found = server.metrics()
        expected = {'rooms{kind="hosted",phase="battle"}': 1, 'rooms{kind="hosted",phase="setup"}': 1,
                    'rooms{kind="relayed",phase="battle"}': 0, 'players{transport="web",role="playing"}': 1,
                    'players{transport="enet",role="playing"}': 1, "running_matches": 1, "bans": 1, "draining": 0,
                    'refusals_total{transport="web",reason="no_such_room"}': 1, "desyncs_total": 0,
                    'refusals_total{transport="web",reason="banned"}': 1, 'disk_faults_total{store="journal"}': 0}
        self.assertEqual({name: found[f"tiltyard_{name}"] for name in expected}, expected)
        for transport in ["web", "enet"]:
            for direction in ["sent", "received"]:
                self.assertGreater(found[f'tiltyard_bytes_total{{transport="{transport}",direction="{direction}"}}'], 0)
        buckets = [value for name, value in found.items() if name.startswith("tiltyard_tick_lateness_seconds_bucket")]
        self.assertEqual((buckets, buckets[-1]), (sorted(buckets), found["tiltyard_tick_lateness_seconds_count"]))
        self.assertGreater(buckets[-1], 0)
        self.assertGreater(found["process_resident_memory_bytes"], 1e6)
        self.assertAlmostEqual(found["process_open_fds"], len(os.listdir(f"/proc/{server.process.pid}/fd")), delta=8)

        sent = 'tiltyard_bytes_total{transport="web",direction="sent"}'
        server = self.serve()
        self.assertEqual(len(server.request("/").body), server.metrics()[sent])

    def test_the_manual_names_every_family_and_the_alerts_no_other(self):
        families = set(re.findall(r"^# TYPE (\S+)", self.serve(*EVERY_TRANSPORT).metrics_text(), re.M))
        manual = (rig.ROOT / "docs/metrics.md").read_text()
        self.assertEqual({name for name in families if f"`{name.removeprefix('tiltyard_')}`" not in manual}, set())
        used = {re.sub("_(bucket|count)$", "", name) for name in re.findall(r"\b(?:tiltyard|process)_\w+", ALERTS.read_text())}
        self.assertEqual(used - families, {"tiltyard_cluster_connected"})

    def test_promtool_accepts_the_live_text(self):
        self.promtool("check", "metrics", text=self.serve(*EVERY_TRANSPORT).metrics_text())

    def test_promtool_accepts_the_alerts_and_their_tests(self):
        self.promtool("check", "rules", ALERTS)
        self.promtool("test", "rules", rig.ROOT / "tests/admin/alerts_test.yml")
