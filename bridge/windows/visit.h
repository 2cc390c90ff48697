/* One stay at a server, from InitializeDLL to CloseDLL: a sigs_seat, a thread for the network and a thread
 * for the window. */
#pragma once

#include "bridge/sigs/seat.h"

typedef struct windows_visit windows_visit;

/* NULL if out of memory or threads. */
windows_visit *windows_visit_begin(void);

/* Says goodbye to the server and joins the threads. The caller must not hold the lock or use it again. */
void windows_visit_end(windows_visit *visit);

/* The one lock, for every visit and for the exports. Nobody holds it while waiting. */
void windows_visit_prepare_lock(void);
void windows_visit_lock(void);
void windows_visit_unlock(void);

/* With the lock held. After changing the seat, call windows_visit_wake(). */
sigs_seat *windows_visit_seat(windows_visit *visit);
void windows_visit_wake(windows_visit *visit);
