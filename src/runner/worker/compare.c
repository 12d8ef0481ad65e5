#include "runner/worker/compare.h"

#include <glib/gi18n.h>

#include "protocol/mismatch.h"
#include "runner/backends/backend.h"
#include "runner/worker/item.h"

gboolean kd_compare_output(const KdArgument *argument, const void *got, const void *expected,
                           KdElement expected_element, gsize count, GError **error) {
  KdElement element = argument->element;
  if (count == 0 ||
      (element == expected_element && memcmp(got, expected, count * kd_element_size(element)) == 0))
    return TRUE;
  KdMismatches wrong = kd_mismatches_find(argument, got, expected, expected_element, count, NULL);
  if (wrong.count == 0)
    return TRUE;

  g_autofree char *name = kd_item_name(argument, wrong.first);
  g_autofree char *wanted = kd_item_show(argument, expected_element, expected, wrong.first);
  g_autofree char *found = kd_item_show(argument, element, got, wrong.first);
  count /= kd_argument_get_parts(argument);
  if (argument->summed_tolerance && !wrong.exact)
    return kd_fault(error, KD_STATUS_CORRECTNESS,
                    ngettext("%s: expected %s, got %s; %zu of %zu elements differs, by %g "
                             "where %g is allowed.",
                             "%s: expected %s, got %s; %zu of %zu elements differ, by %g in "
                             "all where %g is allowed.",
                             wrong.count),
                    name, wanted, found, wrong.count, count, wrong.sum,
                    argument->absolute_tolerance);
  return kd_fault(error, KD_STATUS_CORRECTNESS,
                  ngettext("%s: expected %s, got %s; %zu of %zu elements is wrong.",
                           "%s: expected %s, got %s; %zu of %zu elements are wrong.", wrong.count),
                  name, wanted, found, wrong.count, count);
}

gboolean kd_compare_input(const KdArgument *argument, const void *got, const void *pristine,
                          gsize count, GError **error) {
  gsize parts = kd_argument_get_parts(argument);
  gsize size = parts * kd_element_size(argument->element);
  count /= parts;
  if (count == 0 || memcmp(got, pristine, count * size) == 0)
    return TRUE;
  KdMismatches changed = {0};
  for (gsize i = 0; i < count; i++)
    if (memcmp((const guint8 *)got + i * size, (const guint8 *)pristine + i * size, size) != 0)
      kd_mismatches_add(&changed, i * parts);
  g_autofree char *name = kd_item_name(argument, changed.first);
  g_autofree char *before = kd_item_show(argument, argument->element, pristine, changed.first);
  g_autofree char *after = kd_item_show(argument, argument->element, got, changed.first);
  return kd_fault(
      error, KD_STATUS_CORRECTNESS,
      ngettext("The kernel changed the read-only input %s from %s to %s; %zu of %zu elements "
               "was changed.",
               "The kernel changed the read-only input %s from %s to %s; %zu of %zu elements "
               "were changed.",
               changed.count),
      name, before, after, changed.count, count);
}

gboolean kd_compare_guards(const KdArgument *argument, const KdLayout *layout, const guint8 *buffer,
                           GError **error) {
  gsize size = kd_argument_get_item_bytes(argument);
  for (gsize at = layout->end; at < layout->total; at++)
    if (buffer[at] != layout->guard)
      return kd_fault(
          error, KD_STATUS_CORRECTNESS,
          _("The kernel wrote to %s[%zu], past the end of the array, whose size is %zu."),
          argument->name, (at - layout->start) / size, (layout->end - layout->start) / size);
  for (gsize back = 0; back < layout->start; back++)
    if (buffer[layout->start - 1 - back] != layout->guard)
      return kd_fault(error, KD_STATUS_CORRECTNESS,
                      _("The kernel wrote to %s[-%zu], before the start of the array."),
                      argument->name, back / size + 1);
  return TRUE;
}
