#!/usr/bin/env bash
# These tests mostly wait for a disk that is slow or locked, so more of them run at once than there are cores.
exec "$TILTYARD_BUILD_DIR/test_history" --jobs 10
