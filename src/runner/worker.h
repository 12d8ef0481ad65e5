#pragma once

#include <glib.h>

/* A worker is the runner's own program, started again by the supervisor, and the only process that
 * loads drivers and user code. It speaks the protocol on these descriptors, without a HELLO, and
 * serves one request at a time. Its standard output and error go to the supervisor, which attaches
 * them to the report. */
enum { KD_WORKER_READ_FD = 3, KD_WORKER_WRITE_FD = 4, KD_WORKER_WATCHDOG_FD = 5 };

/* The supervisor's private folder, which all its workers share, holds:
 *   files/       what the tuner sent
 *   builds/ID/   made and removed by the supervisor, which leaves the request in variant.json
 * there; one worker compiles into it and another loads from it recorded/    the outputs kept by
 * KD_CHECK_RECORD tmp/         the workers' TMPDIR */
int kd_worker_main(const char *folder);
