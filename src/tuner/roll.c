#include "tuner/roll.h"

#include <glib/gi18n.h>

char *kd_roll_to_text(const KdRoll *roll) {
  if (roll->working <= 1 && roll->waiting == 0 && roll->lost == 0)
    return NULL;
  GString *text = g_string_new(NULL);
  if (roll->working == 0 && roll->waiting > 0) {
    g_string_printf(text,
                    ngettext("Waiting for %u runner", "Waiting for %u runners", roll->waiting),
                    roll->waiting);
  } else {
    g_string_printf(text, ngettext("%u runner working", "%u runners working", roll->working),
                    roll->working);
    if (roll->waiting)
      g_string_append_printf(text, ngettext(", %u waiting", ", %u waiting", roll->waiting),
                             roll->waiting);
  }
  if (roll->lost)
    g_string_append_printf(text, ngettext(", %u lost", ", %u lost", roll->lost), roll->lost);
  return g_string_free(text, FALSE);
}
