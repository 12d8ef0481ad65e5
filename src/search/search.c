#include "search/search.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "search/strategy.h"

enum {
  /* So many hints are tried first. More would delay the search where they mislead. */
  MAX_LEADERS = 5,
  /* An open-ended search exhausts a space up to this size: minutes of compiling. */
  SMALL_SPACE = 500,
  /* On a larger one it waits at least this many results for a gain. */
  MIN_PATIENCE = 150,
};
/* A smaller improvement is within the noise of most timings. */
static const double MIN_GAIN = 0.01;

typedef struct {
  double cost;
  KdChoice *choices;
} Leader;

struct KdSearch {
  KdSpace *space;
  const KdStrategy *strategy;
  gpointer state;
  GRand *rand;
  gsize configuration_size; /* in bytes */
  GHashTable *taken;        /* of GBytes, each a configuration */
  KdChoice *swept;          /* where the sweep stands, or NULL before it starts */
  gboolean sweep_ended;
  Leader leaders[MAX_LEADERS + 1]; /* the best hints, in order; the last is a spare */
  guint n_leaders, next_leader;
  gboolean may_dry_up, has_dried_up;
  guint64 n_told, n_told_at_gain;
  double cost_at_gain;
};

static const KdStrategy *const strategies[] = {&kd_exhaustive_strategy, &kd_random_strategy};

static const KdStrategy *choose_automatically(const KdSpace *space, guint64 budget) {
  gboolean covered = kd_space_is_listed(space) && (double)budget >= kd_space_get_valid(space);
  return covered ? &kd_exhaustive_strategy : &kd_random_strategy;
}

static const KdStrategy *choose_strategy(const KdSpace *space, const KdSearchOptions *options,
                                         GError **error) {
  const char *name = options->strategy ? kd_search_resolve_name(options->strategy) : "auto";
  if (g_strcmp0(name, "auto") == 0)
    return choose_automatically(space, options->budget);
  for (gsize i = 0; i < G_N_ELEMENTS(strategies); i++)
    if (g_strcmp0(name, strategies[i]->name) == 0)
      return strategies[i];
  g_autofree char *names = g_strjoinv(", ", (char **)kd_search_list_strategies());
  g_set_error(error, KD_ERROR, KD_ERROR_INPUT, _("There is no strategy “%s”. Choose one of: %s."),
              options->strategy, names);
  return NULL;
}

KdSearch *kd_search_new(KdSpace *space, const KdSearchOptions *options, GError **error) {
  const KdStrategy *strategy = choose_strategy(space, options, error);
  if (!strategy)
    return NULL;
  KdSearch *search = g_new0(KdSearch, 1);
  search->space = kd_space_ref(space);
  search->strategy = strategy;
  search->state = g_malloc0(strategy->state_size);
  search->rand = g_rand_new_with_seed(options->seed);
  search->configuration_size = kd_space_get_parameters(space)->len * sizeof(KdChoice);
  search->may_dry_up =
      options->is_open_ended && kd_space_get_valid(space) > SMALL_SPACE &&
      (!options->strategy || g_str_equal(kd_search_resolve_name(options->strategy), "auto"));
  search->cost_at_gain = NAN;
  search->taken =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  return search;
}

void kd_search_free(KdSearch *search) {
  if (!search)
    return;
  if (search->strategy->clear)
    search->strategy->clear(search->state);
  g_free(search->state);
  g_free(search->swept);
  for (guint i = 0; i < search->n_leaders; i++)
    g_free(search->leaders[i].choices);
  g_hash_table_unref(search->taken);
  g_rand_free(search->rand);
  kd_space_unref(search->space);
  g_free(search);
}

void kd_search_hint(KdSearch *search, const KdChoice *choices, double cost) {
  if (isnan(cost) || search->strategy == &kd_exhaustive_strategy ||
      !kd_space_contains(search->space, choices))
    return;
  guint place = search->n_leaders++;
  for (; place > 0 && cost < search->leaders[place - 1].cost; place--)
    search->leaders[place] = search->leaders[place - 1];
  search->leaders[place] = (Leader){cost, g_memdup2(choices, search->configuration_size)};
  if (search->n_leaders > MAX_LEADERS)
    g_free(search->leaders[--search->n_leaders].choices);
}

gboolean kd_search_has_dried_up(const KdSearch *search) {
  return search->has_dried_up;
}

gboolean kd_search_ask(KdSearch *search, KdChoice *choices) {
  guint64 patience = MAX(MIN_PATIENCE, search->n_told_at_gain);
  search->has_dried_up |= search->may_dry_up && search->n_told - search->n_told_at_gain >= patience;
  if (search->has_dried_up)
    return FALSE;
  while (search->next_leader < search->n_leaders && search->configuration_size > 0) {
    memcpy(choices, search->leaders[search->next_leader++].choices, search->configuration_size);
    if (kd_search_claim(search, choices))
      return TRUE;
  }
  while (search->strategy->ask(search, search->state, choices))
    if (kd_search_claim(search, choices))
      return TRUE;
  return FALSE;
}

gboolean kd_search_claim(KdSearch *search, const KdChoice *choices) {
  return g_hash_table_add(search->taken, g_bytes_new(choices, search->configuration_size));
}

void kd_search_tell(KdSearch *search, const KdChoice *choices, double cost) {
  search->n_told++;
  if (!isnan(cost) && !(cost >= search->cost_at_gain - MIN_GAIN * fabs(search->cost_at_gain))) {
    search->cost_at_gain = cost;
    search->n_told_at_gain = search->n_told;
  }
  if (search->strategy->tell)
    search->strategy->tell(search, search->state, choices, cost);
}

const KdSpace *kd_search_get_space(const KdSearch *search) {
  return search->space;
}

GRand *kd_search_get_rand(const KdSearch *search) {
  return search->rand;
}

gboolean kd_search_is_taken(const KdSearch *search, const KdChoice *choices) {
  g_autoptr(GBytes) key = g_bytes_new_static(choices, search->configuration_size);
  return g_hash_table_contains(search->taken, key);
}

gboolean kd_search_sweep(KdSearch *search, KdChoice *choices) {
  if (!search->swept) {
    /* Never NULL, even with no parameters. */
    search->swept = g_malloc0(search->configuration_size + 1);
    search->sweep_ended = !kd_space_get_first(search->space, search->swept);
  } else if (!search->sweep_ended) {
    search->sweep_ended = !kd_space_get_next(search->space, search->swept);
  }
  if (!search->sweep_ended && search->configuration_size > 0)
    memcpy(choices, search->swept, search->configuration_size);
  return !search->sweep_ended;
}
