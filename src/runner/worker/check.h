#pragma once

#include "runner/worker/data.h"

/* Judges what one launch did to freshly reset data. A wrong result is a KD_FAULT. With
 * KD_CHECK_RECORD, a launch that passes has its outputs kept and their digest put in `report`. */
gboolean kd_check_launch(KdData *data, KdCheck check, KdReport *report, GError **error);

/* Leaves each array, and what `check` expects of it, as a .npy file for the supervisor to send. */
gboolean kd_check_save_arrays(KdData *data, KdCheck check, GError **error);
