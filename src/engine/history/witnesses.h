#pragma once

/* A witness is an earlier result that is measured again, to tell whether those like it hold. */

#include "engine/session.h"

enum { KD_MOST_WITNESSES = 32 };

/* An array of KdTrial. Free it. */
GPtrArray *kd_witnesses_new(void);
/* Measures them. Under a time budget, those that there is no time for keep a NULL result. */
gboolean kd_witnesses_hear(KdSession *session, const GPtrArray *witnesses, GError **error);
