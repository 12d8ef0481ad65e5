#pragma once

/* Timing one launch with events. All work goes to the default stream, which orders it after the
 * copies. A process has one context, and so one timer. */

#include "runner/backends/cuda/device.h"

/* The PTX of "kdyno_delay", which keeps one thread busy for as many cycles as its parameter. */
extern const char kd_cuda_delay_ptx[];

/* Call before a launch's time limit starts: the first call has the driver load its PTX compiler. */
gboolean kd_cuda_timer_prepare(const KdCudaDevice *device, GError **error);
/* Queues the start of the timed span. Unless `is_first` for its kernel, the GPU is held up until
 * the kernel and the span's end have had time to be queued too. */
gboolean kd_cuda_timer_start(const KdCudaDevice *device, gboolean is_first, GError **error);
/* Ends the span and waits for it. */
gboolean kd_cuda_timer_stop(double *time_ms, GError **error);
