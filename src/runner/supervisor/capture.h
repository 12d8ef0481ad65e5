#pragma once

#include <glib.h>

/* Drains a pipe, so that its writer never stalls, and keeps the start and the end of the text. */
typedef struct KdCapture KdCapture;

/* Takes `fd`. */
KdCapture *kd_capture_new(int fd);
void kd_capture_free(KdCapture *capture);

/* What was written since the last call, as valid UTF-8, or NULL if nothing was. Free it. */
char *kd_capture_take(KdCapture *capture);
