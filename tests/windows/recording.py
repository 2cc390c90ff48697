"""Turns `tiltyard decode --json` on standard input into the script that lords2.exe plays."""
import json
import sys

frames = [line for line in map(json.loads, sys.stdin) if "id" in line]
guest = frames[0]["sender"]  # A session begins with the guest's hello.
for frame in frames:
    payload = bytes.fromhex(frame["payload"])
    slot = 2 if frame["sender"] == guest else 1
    head = [slot, frame["addressee"] != 0, frame["id"], len(payload), 0, frame["seq"] | frame["copy"] << 6]
    sys.stdout.buffer.write(bytes(head) + payload)
