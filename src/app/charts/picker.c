#include "app/charts/picker.h"

struct KdPicker {
  int width, height;
  guint owners[]; /* for each pixel, one more than its point's id, or 0 */
};

KdPicker *kd_picker_new(int width, int height) {
  KdPicker *picker = g_malloc0(sizeof(KdPicker) + sizeof(guint) * width * height);
  picker->width = width;
  picker->height = height;
  return picker;
}

void kd_picker_free(KdPicker *picker) {
  g_free(picker);
}

void kd_picker_add(KdPicker *picker, double x, double y, guint id) {
  if (x >= 0 && x < picker->width && y >= 0 && y < picker->height)
    picker->owners[(int)y * picker->width + (int)x] = id + 1;
}

gboolean kd_picker_find(const KdPicker *picker, double x, double y, int radius, guint *id) {
  int centre_x = (int)x, centre_y = (int)y, least = radius * radius + 1;
  int right = MIN(centre_x + radius, picker->width - 1);
  int bottom = MIN(centre_y + radius, picker->height - 1);
  for (int py = MAX(centre_y - radius, 0); py <= bottom; py++) {
    for (int px = MAX(centre_x - radius, 0); px <= right; px++) {
      guint owner = picker->owners[py * picker->width + px];
      int distance = (px - centre_x) * (px - centre_x) + (py - centre_y) * (py - centre_y);
      if (owner && distance < least) {
        least = distance;
        *id = owner - 1;
      }
    }
  }
  return least <= radius * radius;
}
