#include "app/charts/ticks.h"

#include <math.h>

#include "base/text.h"

/* Forgives rounding, so that a range that ends on a round value gets a tick there. */
#define SLACK 1e-9
/* With fewer ticks than this, a logarithmic axis reads better with evenly stepped values. */
#define FEWEST_LOG_TICKS 3

static const double round_factors[] = {1, 2, 5};

typedef struct {
  double size;
  const char *symbol;
} Multiple;

static Multiple choose_multiple(KdUnit unit, double magnitude) {
  static const Multiple multiples[][5] = {
      [KD_UNIT_NUMBER] = {{1, ""}},
      [KD_UNIT_COUNT] = {{1, ""}},
      [KD_UNIT_MILLISECONDS] = {{1e3, " s"}, {1, " ms"}, {1e-3, " µs"}, {1e-6, " ns"}},
      [KD_UNIT_JOULES] = {{1, " J"}, {1e-3, " mJ"}, {1e-6, " µJ"}, {1e-9, " nJ"}},
      [KD_UNIT_WATTS] = {{1, " W"}, {1e-3, " mW"}},
      [KD_UNIT_SHARE] = {{0.01, "%"}},
  };
  const Multiple *multiple = multiples[unit];
  while (multiple[1].symbol && magnitude != 0 && fabs(magnitude) * (1 + SLACK) < multiple->size)
    multiple++;
  return *multiple;
}

char *kd_unit_format(KdUnit unit, double value) {
  if (isnan(value))
    return g_strdup("");
  if (unit == KD_UNIT_MILLISECONDS)
    return kd_text_from_ms(value);
  Multiple multiple = choose_multiple(unit, value);
  double shown = value / multiple.size, size = fabs(shown);
  gboolean is_whole = (unit == KD_UNIT_NUMBER || unit == KD_UNIT_COUNT) && shown == floor(shown);
  if (size >= 1e15 || (size < 1 && !is_whole))
    return g_strdup_printf("%.3g%s", shown, multiple.symbol);
  int decimals = is_whole ? 0 : (size < 10) + (size < 100);
  return g_strdup_printf("%.*f%s", decimals, shown, multiple.symbol);
}

/* `magnitude` chooses the multiple of the unit. */
static void add_tick(GArray *ticks, double value, KdUnit unit, double magnitude) {
  Multiple multiple = choose_multiple(unit, magnitude);
  KdTick tick = {.value = value};
  g_snprintf(tick.label, sizeof tick.label, "%.10g%s", value / multiple.size, multiple.symbol);
  g_array_append_val(ticks, tick);
}

static double round_up(double step) {
  double decade = pow(10, floor(log10(step)));
  for (guint i = 0; i < G_N_ELEMENTS(round_factors); i++)
    if (round_factors[i] * decade * (1 + SLACK) >= step)
      return round_factors[i] * decade;
  return 10 * decade;
}

static void add_even_ticks(GArray *ticks, const KdScale *scale, KdUnit unit, guint most) {
  double step = round_up((scale->high - scale->low) / MAX(most - 1, 1));
  if (unit == KD_UNIT_COUNT)
    step = MAX(step, 1);
  double first = ceil(scale->low / step - SLACK), last = floor(scale->high / step + SLACK);
  for (guint i = 0; i < most && first + i <= last; i++)
    add_tick(ticks, (first + i) * step, unit,
             scale->magnitude ?: MAX(fabs(first), fabs(last)) * step);
}

static void add_decades(GArray *ticks, const KdScale *scale, KdUnit unit, guint n_factors,
                        int stride) {
  g_array_set_size(ticks, 0);
  int last = (int)floor(log10(scale->high) + SLACK);
  for (int power = (int)floor(log10(scale->low)); power <= last; power++) {
    for (guint i = 0; i < n_factors && power % stride == 0; i++) {
      double value = round_factors[i] * pow(10, power);
      if (value * (1 + SLACK) >= scale->low && value <= scale->high * (1 + SLACK))
        add_tick(ticks, value, unit, value);
    }
  }
}

/* For a range with too many of 1, 2, 5, 10… and too few decades. */
static void add_alternate_steps(GArray *ticks, const KdScale *scale, KdUnit unit, guint most) {
  add_decades(ticks, scale, unit, G_N_ELEMENTS(round_factors), 1);
  while (ticks->len > most)
    for (guint i = 1; i < ticks->len; i++)
      g_array_remove_index(ticks, i);
}

/* No value lies in the decade above the one that stands for zero. */
static GArray *find_with_zero(const KdScale *scale, KdUnit unit, guint most) {
  gboolean shows_zero = most > 0 && scale->low <= scale->zero && scale->zero <= scale->high;
  KdScale rest = {TRUE, MAX(scale->low, 10 * scale->zero), scale->high};
  GArray *ticks = kd_ticks_find(&rest, unit, most - shows_zero);
  return shows_zero ? g_array_prepend_vals(ticks, &(KdTick){scale->zero, "0"}, 1) : ticks;
}

GArray *kd_ticks_find(const KdScale *scale, KdUnit unit, guint most) {
  if (scale->zero > 0)
    return find_with_zero(scale, unit, most);
  GArray *ticks = g_array_new(FALSE, FALSE, sizeof(KdTick));
  if (most == 0 || !isfinite(scale->high - scale->low) || scale->high <= scale->low)
    return ticks;
  if (scale->logarithmic && scale->low > 0) {
    add_decades(ticks, scale, unit, G_N_ELEMENTS(round_factors), 1);
    if (ticks->len >= FEWEST_LOG_TICKS) {
      for (int stride = 1; ticks->len > most; stride++)
        add_decades(ticks, scale, unit, 1, stride);
      if (ticks->len < 2 && most > 2)
        add_alternate_steps(ticks, scale, unit, most);
      return ticks;
    }
    g_array_set_size(ticks, 0);
  }
  add_even_ticks(ticks, scale, unit, most);
  return ticks;
}
