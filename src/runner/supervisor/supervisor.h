#pragma once

/* Serves a tuner on the standard streams until the input closes, and returns the exit status. It
 * loads no driver and no user code: workers (runner/worker.h) do. */
int kd_supervisor_main(void);
