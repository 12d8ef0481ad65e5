#pragma once

/* A host kernel, loaded and called. */

#include <fenv.h>

#include "runner/backends/host/compiler.h"
#include "runner/backends/host/openmp.h"

typedef struct {
  void *handle;
  fenv_t float_mode; /* -ffast-math changes it on loading, which must not reach other kernels */
  KdOpenmp openmp;
} KdHostLibrary;

typedef struct {
  KdHostCompilers compilers;
  KdHostLibrary prebuilt; /* opened once, since only the first opening sets its mode */
} KdHostDevice;

typedef struct KdHostKernel KdHostKernel;

KdHostKernel *kd_host_kernel_load(KdHostDevice *device, const KdBuild *build, GError **error);
void kd_host_kernel_free(KdHostKernel *kernel);

/* `value` is the address of a scalar, or else the pointer to pass. */
void kd_host_kernel_set_argument(KdHostKernel *kernel, guint index, gpointer value);
gboolean kd_host_kernel_launch(KdHostKernel *kernel, guint repeats, double *time_ms,
                               GError **error);
