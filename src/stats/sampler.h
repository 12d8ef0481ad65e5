#pragma once

#include <glib.h>

/* When to stop timing one configuration. */
typedef struct {
  guint min_samples;
  guint max_samples;
  double precision; /* stop once the median's interval is within this fraction of it */
  double max_ms;    /* stop, after min_samples, once this much time is spent */
  double loser_ms;  /* stop early if clearly slower than this; 0 never does */
} KdSampling;

/* The stopping rule: plain numbers in, a decision out. */
typedef struct {
  KdSampling rule;
  GArray *samples_ms; /* of double, in the order taken */
  double spent_ms;
} KdSampler;

void kd_sampler_init(KdSampler *sampler, const KdSampling *rule);
void kd_sampler_clear(KdSampler *sampler);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KdSampler, kd_sampler_clear)

/* `cost_ms` is the wall time that taking the sample needed. */
void kd_sampler_add(KdSampler *sampler, double sample_ms, double cost_ms);
gboolean kd_sampler_is_done(const KdSampler *sampler);
