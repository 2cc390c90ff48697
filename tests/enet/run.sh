#!/usr/bin/env bash
# These tests mostly wait for ENet's timers, so more run at once than there are processors.
exec "$TILTYARD_BUILD_DIR/test_enet" --jobs 6
