"""A real server as its operator meets it: through the admin port, and through `tiltyard ctl`."""
import http.client
import json
import os
import socket
import struct
import subprocess
import time

import rig

ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("TILTYARD_ADMIN")}
GAME = bytes.fromhex("c048821c7297cf11b74f00c0df413ed1")


def search_from(port):
    """DirectPlay's search for a session, by a game that listens on `port`."""
    return struct.pack("<IH", 0xFAB00000 | 52, 2) + struct.pack(">H12x", port) + b"play" + struct.pack("<HH16sII", 2, 14, GAME, 0, 1)


def run(*arguments, **environment):
    return subprocess.run([rig.PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=rig.PATIENCE,
                          check=False, env={**ENVIRONMENT, **environment})


class Server(rig.Server):
    """Its settings are in a file, which a test may rewrite, and its folder may be that of an earlier server."""

    def __init__(self, test, settings, folder):
        self.test, self.tls, self.folder = test, None, folder
        self.config, self.ready = folder / "tiltyard.ini", folder / "ready"
        self.ready.unlink(missing_ok=True)
        self.configure(*settings)
        with open(folder / "log", "wb") as log:
            self.process = subprocess.Popen([rig.PROGRAM, "serve", "--config", self.config, "--ready-file", self.ready],
                                            stdout=subprocess.DEVNULL, stderr=log)
        test.addCleanup(self.stop)
        rig.wait_for(lambda: self.ready.exists() or self.process.poll() is not None)
        test.assertIsNone(self.process.poll(), self.log())
        self.ports = json.loads(self.ready.read_text())
        self.port = self.ports["web"]

    @property
    def token(self):
        return (self.folder / "admin.token").read_text().strip()

    def configure(self, *settings):
        # The tests' players answer no ping while ctl runs, which under sanitizers takes seconds.
        usual = [*rig.QUIET, f"server.data_dir={self.folder}", "web.timeout_seconds=600"]
        values = dict(each.split("=", 1) for each in [*usual, *settings])
        self.config.write_text("".join("[{}]\n{} = {}\n".format(*name.split("."), value)
                                       for name, value in values.items()))

    def dial(self):
        stream = socket.create_connection(("127.0.0.1", self.ports["admin"]), rig.PATIENCE)
        self.test.addCleanup(stream.close)
        return stream

    def open(self, path, body=None, headers=None, method=None):
        """Sends a request with the token, unless `headers` says otherwise. A header that is None is left out."""
        connection = http.client.HTTPConnection("127.0.0.1", self.ports["admin"], timeout=rig.PATIENCE)
        self.test.addCleanup(connection.close)
        headers = dict(headers or {})
        if "Authorization" not in headers:
            headers["Authorization"] = f"Bearer {self.token}"
        connection.request(method or ("GET" if body is None else "POST"), path,
                           json.dumps(body) if isinstance(body, dict) else body,
                           {name: value for name, value in headers.items() if value is not None})
        response = connection.getresponse()
        self.test.addCleanup(response.close)
        return response

    def ask(self, path, body=None, **how):
        """(status, JSON)."""
        with self.open(path, body, **how) as response:
            return response.status, json.load(response)

    def api(self, route, body=None):
        status, answer = self.ask(f"/api/{route}", body)
        self.test.assertEqual(status, 200, answer)
        return answer

    def metrics_text(self):
        with self.open("/metrics", headers={"Authorization": None}) as response:
            self.test.assertEqual(response.status, 200)
            return response.read().decode()

    def metrics(self):
        samples = (line.rsplit(" ", 1) for line in self.metrics_text().splitlines() if not line.startswith("#"))
        return {name: float(value) for name, value in samples}

    def ctl_command(self, *arguments):
        return ["ctl", *arguments, "--config", self.config, "--ready-file", self.ready]

    def ctl(self, *arguments, status=0):
        """What it prints: on standard error, unless it is to succeed."""
        done = run(*self.ctl_command(*arguments))
        self.test.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stderr if status else done.stdout

    def spawn(self, *arguments):
        process = subprocess.Popen([rig.PROGRAM, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                                   env=ENVIRONMENT)
        self.test.addCleanup(process.communicate)
        self.test.addCleanup(process.kill)
        return process

    def bot(self, room, name="Bot"):
        return self.spawn("bot", "--server", f"127.0.0.1:{self.ports['enet']}", "--room", room, "--name", name)

    def await_log(self, text, count=1):
        rig.wait_for(lambda: self.log().count(text) >= count)

    def id_of(self, name):
        deadline = time.monotonic() + rig.PATIENCE
        while not (found := [player["id"] for player in self.api("players") if player["name"] == name]):
            assert time.monotonic() < deadline, f"{name} did not come"
            time.sleep(0.01)
        return found[0]


class AdminTest(rig.WebTest):
    def serve(self, *settings, folder=None):
        return Server(self, settings, folder or self.make_folder())
