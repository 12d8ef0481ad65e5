#pragma once

/* Each function fails with a KD_FAULT of KD_STATUS_CORRECTNESS that names the argument. */

#include "protocol/job.h"

/* `count` elements against the expected ones, within the argument's tolerances. Two integers must
 * be equal. */
gboolean kd_compare_output(const KdArgument *argument, const void *got, const void *expected,
                           KdElement expected_element, gsize count, GError **error);

/* Bit for bit. */
gboolean kd_compare_input(const KdArgument *argument, const void *got, const void *pristine,
                          gsize count, GError **error);

/* Where an array lies in its buffer. All other bytes are guards, and hold `guard`. */
typedef struct {
  gsize start;
  gsize end;
  gsize total;
  guint8 guard;
} KdLayout;

gboolean kd_compare_guards(const KdArgument *argument, const KdLayout *layout, const guint8 *buffer,
                           GError **error);
