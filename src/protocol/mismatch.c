#include "protocol/mismatch.h"

#include <complex.h>
#include <math.h>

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

void kd_mismatches_add(KdMismatches *mismatches, gsize index) {
  if (mismatches->count++ == 0)
    mismatches->first = index;
  if (mismatches->is_wrong)
    mismatches->is_wrong[index] = TRUE;
}

static inline gboolean is_padding(const KdArgument *argument, gsize index) {
  return argument->is_padded && (index + 1) % MAX(argument->lanes, 1) == 0;
}

static KdMismatches compare_integers(const KdArgument *argument, const void *got,
                                     const void *expected, KdElement expected_element, gsize count,
                                     KdMismatches mismatches) {
  for (gsize i = 0; i < count; i++)
    if (!is_padding(argument, i) &&
        load(argument->element, got, i).integer != load(expected_element, expected, i).integer)
      kd_mismatches_add(&mismatches, i);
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

static KdMismatches compare_reals(const KdArgument *argument, const void *got, const void *expected,
                                  KdElement expected_element, gsize count,
                                  KdMismatches mismatches) {
  gboolean summed = argument->summed_tolerance;
  double absolute = summed ? 0 : fit_tolerance(argument, expected, expected_element, count);
  double relative = summed ? 0 : argument->relative_tolerance;
  for (gsize i = 0; i < count; i += kd_argument_get_parts(argument)) {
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
      kd_mismatches_add(&mismatches, i);
  }
  if (summed && isfinite(mismatches.sum) && mismatches.sum <= argument->absolute_tolerance)
    mismatches.count = 0;
  return mismatches;
}

KdMismatches kd_mismatches_find(const KdArgument *argument, const void *got, const void *expected,
                                KdElement expected_element, gsize count, guint8 *is_wrong) {
  KdMismatches none = {.exact = kd_element_is_integer(argument->element) &&
                                kd_element_is_integer(expected_element) && !argument->is_complex};
  none.is_wrong = is_wrong;
  return (none.exact ? compare_integers : compare_reals)(argument, got, expected, expected_element,
                                                         count, none);
}
