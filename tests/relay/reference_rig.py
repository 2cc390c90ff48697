"""The real programs on loopback, for scripts whose first two arguments are SERVER_PROGRAM and REFERENCE_MODULE."""
import contextlib
import json
import os
import subprocess
import sys

program, reference = sys.argv[1:3]
sys.path[:0] = os.path.dirname(reference), os.path.join(os.path.dirname(__file__), "../web")
import dplay  # noqa: F401
from rig import reserved_port, wait_for  # noqa: F401

FREE_PORTS = {"tcp_port": 0, "udp_port": 0}
DIRECTPLAY = ["server.address=127.0.0.1", "directplay.search_port=0", "directplay.tcp_port=0", "directplay.udp_port=0",
              "directplay.lowest_game_port=1024", "directplay.highest_game_port=65535"]


class Running(contextlib.AbstractContextManager):
    """A command that takes --ready-file. Leaving the block stops it, which it must take well."""

    def __init__(self, log, *arguments):
        self.log, self.arguments = log, arguments
        self.start()

    def start(self):
        ready = self.log.with_suffix(".ready")
        ready.unlink(missing_ok=True)
        with open(self.log, "ab") as log:
            self.process = subprocess.Popen([program, *self.arguments, "--ready-file", ready], stdout=log, stderr=log)
        try:
            wait_for(ready.exists)
        except BaseException as error:
            self.__exit__(type(error))
            raise
        self.ports = json.loads(ready.read_text())
        self.search_port = self.ports.get("directplay_search")

    def await_log(self, text, count=1):
        wait_for(lambda: self.log.read_text().count(text) >= count)

    def __exit__(self, failure, *_):
        self.process.terminate()
        status = self.process.wait(20)
        if failure or status:
            print(f"--- {self.log.name}\n{self.log.read_text()}", file=sys.stderr)
        assert failure or status == 0, status


def as_options(settings):
    return [f"--set={setting}" for setting in settings]


def serve(folder, *settings):
    ports = [f"{name}.port=0" for name in ("enet", "sigs", "web", "admin")]
    return Running(folder / "log", "serve", *as_options([*DIRECTPLAY, f"server.data_dir={folder}", *ports, *settings]))


def bridge(log, server, *options):
    return Running(log, "bridge", "--server", f"127.0.0.1:{server.ports['sigs']}", *as_options(DIRECTPLAY), *options)
