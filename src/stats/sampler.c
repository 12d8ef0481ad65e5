#include "stats/sampler.h"

#include "stats/summary.h"

/* With fewer samples the interval of the median does not reach 95%. */
enum { FEWEST_FOR_INTERVAL = 6 };
/* One slow sample may be an interruption, unless it is this many times over the limit. */
static const double HOPELESS_FACTOR = 10;

/* Two thirds of a loser's time is a third over the best: an outsider for the finals, whose
 * precision is worth only a part of the usual time. */
static const double OUTSIDER_SHARE_OF_LOSER = 2.0 / 3;
static const double OUTSIDER_SHARE_OF_TIME = 1.0 / 3;

void kd_sampler_init(KdSampler *sampler, const KdSampling *rule) {
  *sampler = (KdSampler){.rule = *rule, .samples_ms = g_array_new(FALSE, FALSE, sizeof(double))};
}

void kd_sampler_clear(KdSampler *sampler) {
  g_clear_pointer(&sampler->samples_ms, g_array_unref);
}

void kd_sampler_add(KdSampler *sampler, double sample_ms, double cost_ms) {
  g_array_append_val(sampler->samples_ms, sample_ms);
  sampler->spent_ms += cost_ms;
}

static gboolean is_clear_loser(const double *samples, guint count, double loser_ms) {
  if (loser_ms <= 0 || count == 0)
    return FALSE;
  double limit = count == 1 ? loser_ms * HOPELESS_FACTOR : loser_ms;
  for (guint i = 0; i < count; i++)
    if (samples[i] <= limit)
      return FALSE;
  return TRUE;
}

gboolean kd_sampler_is_done(const KdSampler *sampler) {
  const KdSampling *rule = &sampler->rule;
  const double *samples = (const double *)sampler->samples_ms->data;
  guint count = sampler->samples_ms->len;
  if (count >= rule->max_samples || is_clear_loser(samples, count, rule->loser_ms))
    return TRUE;
  if (count < MAX(rule->min_samples, 1))
    return FALSE;
  gboolean is_outsider = is_clear_loser(samples, count, OUTSIDER_SHARE_OF_LOSER * rule->loser_ms);
  if (sampler->spent_ms >= (is_outsider ? OUTSIDER_SHARE_OF_TIME : 1) * rule->max_ms)
    return TRUE;
  if (count < FEWEST_FOR_INTERVAL)
    return FALSE;
  KdSummary summary = kd_summarise(samples, count);
  return (summary.high - summary.low) / 2 <= rule->precision * summary.median;
}
