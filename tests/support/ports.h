/* Ports for a server that stops and comes back, or that cannot be told to choose its own.
 *
 * A port that the kernel chose may go to any other socket as soon as it is closed. So these are drawn from
 * below the kernel's range, and a test claims one by binding that TCP port on another loopback address.
 * tests/web/rig.py and tests/browser/harness.js claim theirs in the same way. */
#pragma once

#include <stdint.h>

/* A port of 127.0.0.1, for TCP or UDP, that no other test gets until this one ends. */
uint16_t test_reserve_port(void);
