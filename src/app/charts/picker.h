#pragma once

#include <glib.h>

/* Finds the point nearest the pointer, in a time that does not grow with the number of points. */
typedef struct KdPicker KdPicker;

KdPicker *kd_picker_new(int width, int height);
void kd_picker_free(KdPicker *picker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdPicker, kd_picker_free)

/* A point hides any added before on its pixel. One outside the area is left out. */
void kd_picker_add(KdPicker *picker, double x, double y, guint id);
/* FALSE if no point lies within `radius` pixels. */
gboolean kd_picker_find(const KdPicker *picker, double x, double y, int radius, guint *id);
