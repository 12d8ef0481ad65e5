#pragma once

/* A worker's open job: its device, its data and the builds that it has loaded. */

#include "protocol/report.h"

typedef struct KdSession KdSession;

/* Takes `job`, fills in `opened` and makes the job's directory the working one. A session lasts as
 * long as its process. */
KdSession *kd_session_open(const char *folder, KdJob *job, KdOpened *opened, GError **error);

/* These two add to `report`. The failure of the configuration is a KD_FAULT. */
gboolean kd_session_compile(KdSession *session, guint id, const KdVariant *variant,
                            KdReport *report, GError **error);
gboolean kd_session_measure(KdSession *session, const KdMeasureRequest *request, KdReport *report,
                            GError **error);

void kd_session_release(KdSession *session, guint id);
