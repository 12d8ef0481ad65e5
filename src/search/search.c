#include "search/search.h"

#include <glib/gi18n.h>
#include <string.h>

#include "base/error.h"
#include "search/strategy.h"

struct KdSearch {
  KdSpace *space;
  const KdStrategy *strategy;
  gpointer state;
  GRand *rand;
  gsize configuration_size; /* in bytes */
  GHashTable *taken;        /* of GBytes, each a configuration */
  KdChoice *swept;          /* where the sweep stands, or NULL before it starts */
  gboolean sweep_ended;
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
  g_hash_table_unref(search->taken);
  g_rand_free(search->rand);
  kd_space_unref(search->space);
  g_free(search);
}

gboolean kd_search_ask(KdSearch *search, KdChoice *choices) {
  while (search->strategy->ask(search, search->state, choices))
    if (kd_search_claim(search, choices))
      return TRUE;
  return FALSE;
}

gboolean kd_search_claim(KdSearch *search, const KdChoice *choices) {
  return g_hash_table_add(search->taken, g_bytes_new(choices, search->configuration_size));
}

void kd_search_tell(KdSearch *search, const KdChoice *choices, double cost) {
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
