#include "runner/worker/compare.h"

#include <complex.h>
#include <glib/gi18n.h>
#include <math.h>

#include "runner/backends/backend.h"
#include "runner/worker/item.h"

/* Not hypot, whose newest version would keep the bundle off systems with glibc 2.34. */
static double get_modulus(double real, double imaginary) {
  return cabs(__builtin_complex(real, imaginary));
}

static KdValue load(KdElement element, const void *array, gsize index) {
  return kd_element_load(element, (const guint8 *)array + index * kd_element_size(element));
}

static inline double load_double(KdElement element, const void *array, gsize index) {
  if (element == KD_ELEMENT_FLOAT)
    return ((const float *)array)[index];
  if (element == KD_ELEMENT_DOUBLE)
    return ((const double *)array)[index];
  KdValue value = load(element, array, index);
  return kd_value_to_double(&value);
}

/* Infinite where no tolerance can excuse it. */
static inline double get_difference(double got, double expected) {
  if (got == expected || (isnan(got) && isnan(expected)))
    return 0;
  return isfinite(got) && isfinite(expected) ? fabs(got - expected) : INFINITY;
}

typedef struct {
  gsize count;
  gsize first;
  double sum;
} Mismatches;

/* A complex number is right or wrong as a whole. */
static inline gsize get_parts(const KdArgument *argument) {
  return argument->is_complex ? 2 : 1;
}

static inline void add_mismatch(Mismatches *mismatches, gsize index) {
  if (mismatches->count++ == 0)
    mismatches->first = index;
}

static inline gboolean is_padding(const KdArgument *argument, gsize index) {
  return argument->is_padded && (index + 1) % kd_item_get_lanes(argument) == 0;
}

static Mismatches compare_integers(const KdArgument *argument, const void *got,
                                   const void *expected, KdElement expected_element, gsize count) {
  Mismatches mismatches = {0};
  for (gsize i = 0; i < count; i++)
    if (!is_padding(argument, i) &&
        load(argument->element, got, i).integer != load(expected_element, expected, i).integer)
      add_mismatch(&mismatches, i);
  return mismatches;
}

/* A usual tolerance above the outputs themselves would pass a kernel that writes nothing. */
static double fit_tolerance(const KdArgument *argument, const void *expected, KdElement element,
                            gsize count) {
  static const double MOST_OF_LARGEST = 0.01;
  double tolerance = argument->absolute_tolerance;
  double largest = 0;
  for (gsize i = 0;
       argument->tolerance_is_usual && i < count && MOST_OF_LARGEST * largest < tolerance; i++)
    largest = fmax(largest, fabs(load_double(element, expected, i)));
  return largest > 0 ? MIN(tolerance, MOST_OF_LARGEST * largest) : tolerance;
}

static Mismatches compare_reals(const KdArgument *argument, const void *got, const void *expected,
                                KdElement expected_element, gsize count) {
  gboolean summed = argument->summed_tolerance;
  double absolute = summed ? 0 : fit_tolerance(argument, expected, expected_element, count);
  double relative = summed ? 0 : argument->relative_tolerance;
  Mismatches mismatches = {0};
  for (gsize i = 0; i < count; i += get_parts(argument)) {
    if (is_padding(argument, i))
      continue;
    double wanted = load_double(expected_element, expected, i);
    double difference = get_difference(load_double(argument->element, got, i), wanted);
    if (argument->is_complex) {
      double imaginary = load_double(expected_element, expected, i + 1);
      difference = get_modulus(
          difference, get_difference(load_double(argument->element, got, i + 1), imaginary));
      wanted = get_modulus(wanted, imaginary);
    }
    mismatches.sum += difference;
    /* A part that is rightly NaN or infinite does not excuse the other. */
    double magnitude = isfinite(wanted) ? fabs(wanted) : 0;
    if (isinf(difference) || difference > absolute + relative * magnitude)
      add_mismatch(&mismatches, i);
  }
  if (summed && isfinite(mismatches.sum) && mismatches.sum <= argument->absolute_tolerance)
    mismatches.count = 0;
  return mismatches;
}

gboolean kd_compare_output(const KdArgument *argument, const void *got, const void *expected,
                           KdElement expected_element, gsize count, GError **error) {
  KdElement element = argument->element;
  if (count == 0 ||
      (element == expected_element && memcmp(got, expected, count * kd_element_size(element)) == 0))
    return TRUE;
  gboolean exact = kd_element_is_integer(element) && kd_element_is_integer(expected_element) &&
                   !argument->is_complex;
  Mismatches wrong = exact ? compare_integers(argument, got, expected, expected_element, count)
                           : compare_reals(argument, got, expected, expected_element, count);
  if (wrong.count == 0)
    return TRUE;

  g_autofree char *name = kd_item_name(argument, wrong.first);
  g_autofree char *wanted = kd_item_show(argument, expected_element, expected, wrong.first);
  g_autofree char *found = kd_item_show(argument, element, got, wrong.first);
  count /= get_parts(argument);
  if (argument->summed_tolerance && !exact)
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
  gsize parts = get_parts(argument);
  gsize size = parts * kd_element_size(argument->element);
  count /= parts;
  if (count == 0 || memcmp(got, pristine, count * size) == 0)
    return TRUE;
  Mismatches changed = {0};
  for (gsize i = 0; i < count; i++)
    if (memcmp((const guint8 *)got + i * size, (const guint8 *)pristine + i * size, size) != 0)
      add_mismatch(&changed, i * parts);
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
  gsize size = kd_item_get_lanes(argument) * kd_element_size(argument->element);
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
