"""The real server on loopback, and HTTP and WebSocket clients that are able to misbehave."""
import contextlib
import http.client
import json
import os
import pathlib
import socket
import struct
import subprocess
import tempfile
import time
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
PROGRAM = pathlib.Path(os.environ.get("TILTYARD_BUILD_DIR", ROOT / "build")) / "tiltyard"
PATIENCE = 20
MORE, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10
QUIET = ["server.address=127.0.0.1", "directplay.mode=off",
         *(f"{name}.port=0" for name in ("enet", "sigs", "web", "admin"))]
FAST = ["match.ticks_per_second=10000", "match.countdown_ticks=0"]
UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13",
           "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA=="}


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


@contextlib.contextmanager
def reserved_port():
    """A port of 127.0.0.1 that no other test gets meanwhile: see tests/support/ports.h."""
    with socket.socket() as claim:
        for tried in range(4000):
            with contextlib.suppress(OSError):
                claim.bind(("127.0.0.254", 20000 + (os.getpid() + tried) % 4000))
                break
        else:
            raise AssertionError("no port is left to reserve")
        yield claim.getsockname()[1]


def read_to_end(stream):
    """All that the server sends until it ends the connection."""
    received = b""
    with contextlib.suppress(ConnectionResetError):
        while chunk := stream.recv(65536):
            received += chunk
    return received


def frame(kind, payload=b"", final=True):
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else (
        struct.pack(">BH", 0xFE, size) if size < 65536 else struct.pack(">BQ", 0xFF, size))
    return bytes([final << 7 | kind]) + length + bytes(4) + payload


class Refused(Exception):
    """The HTTP status of a WebSocket that was not accepted."""


class Client:
    def __init__(self, stream, path, headers):
        self.stream = stream
        self.reader = stream.makefile("rb")
        lines = [f"GET {path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
        stream.sendall("\r\n".join([*lines, "", ""]).encode())
        status = int(self.reader.readline().split()[1])
        while self.reader.readline().strip():
            pass
        if status != 101:
            self.close()
            raise Refused(status)

    def close(self):
        self.reader.close()
        self.stream.close()

    def send(self, op, **fields):
        self.stream.sendall(frame(TEXT, json.dumps({"op": op, **fields}).encode()))

    def read_frame(self):
        """(kind, payload), or (None, b"") at the end of the stream."""
        head = self.reader.read(2)
        if not head:
            return None, b""
        size = head[1] if head[1] < 126 else int.from_bytes(self.reader.read(2 if head[1] == 126 else 8), "big")
        return head[0] & 0xF, self.reader.read(size)

    def read(self):
        while (received := self.read_frame())[0] == PING:
            self.stream.sendall(frame(PONG, received[1]))
        assert received[0] == TEXT, received
        return json.loads(received[1])

    def read_through(self, op, **fields):
        """Every message up to the first that matches. An error that is not awaited fails the test."""
        deadline = time.monotonic() + PATIENCE
        messages = [self.read()]
        while not {"op": op, **fields}.items() <= messages[-1].items():
            assert messages[-1]["op"] != "error" and time.monotonic() < deadline, messages[-1]
            messages.append(self.read())
        return messages

    def expect(self, op, **fields):
        return self.read_through(op, **fields)[-1]

    def start_battle(self, **room):
        self.send("create_room", **room)
        self.send("seat_bot", bot="classic")
        self.send("ready")
        return self.expect("snapshot")


class Server:
    def __init__(self, test, settings, tls):
        self.test, self.tls = test, tls
        self.folder = test.make_folder()
        self.replays = self.folder / "replays"
        ready = self.folder / "ready"
        with open(self.folder / "out", "wb") as out, open(self.folder / "log", "wb") as log:
            self.process = subprocess.Popen([*command(self.folder, settings), "--ready-file", ready],
                                            stdout=out, stderr=log)
        test.addCleanup(self.stop)
        wait_for(lambda: ready.exists() or self.process.poll() is not None)
        test.assertIsNone(self.process.poll(), self.log())
        self.ports = json.loads(ready.read_text())
        self.port = self.ports["web"]

    def stop(self):
        """A leak under the sanitizers, or a handle left open, makes the exit code non-zero."""
        self.process.terminate()
        try:
            self.test.assertEqual(self.process.wait(PATIENCE), 0, self.log())
        finally:
            self.process.kill()

    def log(self):
        return (self.folder / "log").read_text()

    def connect(self, host="127.0.0.1", source=None):
        stream = socket.create_connection((host, self.port), PATIENCE, source and (source, 0))
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self.tls:
            stream = self.tls.wrap_socket(stream, server_hostname="localhost")
        self.test.addCleanup(stream.close)
        return stream

    def request(self, path, headers=None, method="GET", **route):
        """The response, with its `body` read."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.sock = self.connect(**route)
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def get_json(self, path, headers=None, **route):
        response = self.request(path, headers, **route)
        self.test.assertEqual((response.status, response.getheader("content-type")), (200, "application/json"))
        return json.loads(response.body)

    def socket(self, headers=None, path="/ws", **route):
        client = Client(self.connect(**route), path, {"Host": f"127.0.0.1:{self.port}", **UPGRADE, **(headers or {})})
        self.test.addCleanup(client.close)
        return client

    def player(self, name="Ann", **how):
        client = self.socket(**how)
        client.send("hello", version=1, name=name)
        client.expect("greeting")
        return client


def command(folder, settings):
    return [PROGRAM, "serve", *(f"--set={s}" for s in [*QUIET, f"server.data_dir={folder}", *settings])]


class WebTest(unittest.TestCase):
    def make_folder(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return pathlib.Path(folder.name)

    def serve(self, *settings, tls=None):
        return Server(self, settings, tls)

    def assert_does_not_start(self, settings, status, complaint):
        done = subprocess.run(command(self.make_folder(), settings), capture_output=True, text=True, timeout=PATIENCE,
                              check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(complaint, done.stderr)
        self.assertNotIn("Sanitizer", done.stderr)

    def assert_refused(self, status, server, **how):
        with self.assertRaises(Refused) as caught:
            server.socket(**how)
        self.assertEqual(caught.exception.args, (status,))
