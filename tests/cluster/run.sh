#!/usr/bin/env bash
# The tests with real nodes spend their time waiting, so they run side by side.
exec "$TILTYARD_BUILD_DIR/test_cluster" --jobs 8
