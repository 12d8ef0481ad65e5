#pragma once

/* What a strategy implements and may use. Private to this folder. */

#include "search/search.h"

typedef struct {
  const char *name;
  gsize state_size; /* search.c keeps this many bytes for the strategy, zeroed at the start */
  /* Proposes a valid configuration, or returns FALSE once it has no more. A proposal that is
   * already taken is dropped, and the strategy is asked again. */
  gboolean (*ask)(KdSearch *search, gpointer state, KdChoice *choices);
  /* Optional. It also hears of claimed configurations, which it never proposed. */
  void (*tell)(KdSearch *search, gpointer state, const KdChoice *choices, double cost);
  /* Optional. Frees what the state points to. */
  void (*clear)(gpointer state);
} KdStrategy;

extern const KdStrategy kd_exhaustive_strategy;
extern const KdStrategy kd_random_strategy;

const KdSpace *kd_search_get_space(const KdSearch *search);
/* The only source of randomness, so that a seed reproduces a search. */
GRand *kd_search_get_rand(const KdSearch *search);
gboolean kd_search_is_taken(const KdSearch *search, const KdChoice *choices);
/* Steps through the space in nested-loop order, once per search. FALSE at the end. */
gboolean kd_search_sweep(KdSearch *search, KdChoice *choices);
