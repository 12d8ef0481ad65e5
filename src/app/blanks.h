#pragma once

#include <gio/gio.h>

/* A GListModel of so many empty objects, for a view that finds its data by an item's position. */
#define KD_TYPE_BLANKS (kd_blanks_get_type())
G_DECLARE_DERIVABLE_TYPE(KdBlanks, kd_blanks, KD, BLANKS, GObject)

struct _KdBlanksClass {
  GObjectClass parent_class;
};

KdBlanks *kd_blanks_new(guint count);
void kd_blanks_splice(KdBlanks *self, guint position, guint removed, guint added);
