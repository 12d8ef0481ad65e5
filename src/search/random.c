#include "search/strategy.h"

/* This many repeats in a row mean that sampling has little left to find. */
enum { MAX_REPEATS = 64 };

/* A Fisher-Yates shuffle of the space's indices that stores only the entries it has moved. */
typedef struct {
  GHashTable *moved;
  gint32 dealt;
} Shuffle;

static gpointer get_entry(const Shuffle *shuffle, gint32 position) {
  gpointer key = GINT_TO_POINTER(position), entry = NULL;
  return g_hash_table_lookup_extended(shuffle->moved, key, NULL, &entry) ? entry : key;
}

static gint32 deal(Shuffle *shuffle, GRand *rand, gint32 count) {
  if (!shuffle->moved)
    shuffle->moved = g_hash_table_new(NULL, NULL);
  gint32 top = shuffle->dealt++;
  gint32 drawn = g_rand_int_range(rand, top, count);
  gpointer index = get_entry(shuffle, drawn);
  g_hash_table_insert(shuffle->moved, GINT_TO_POINTER(drawn), get_entry(shuffle, top));
  g_hash_table_remove(shuffle->moved, GINT_TO_POINTER(top));
  return GPOINTER_TO_INT(index);
}

static gboolean ask_by_sampling(KdSearch *search, KdChoice *choices) {
  for (int repeats = 0; repeats < MAX_REPEATS; repeats++) {
    if (!kd_space_sample(kd_search_get_space(search), kd_search_get_rand(search), choices))
      break;
    if (!kd_search_is_taken(search, choices))
      return TRUE;
  }
  while (kd_search_sweep(search, choices))
    if (!kd_search_is_taken(search, choices))
      return TRUE;
  return FALSE;
}

static gboolean ask(KdSearch *search, gpointer state, KdChoice *choices) {
  Shuffle *shuffle = state;
  const KdSpace *space = kd_search_get_space(search);
  double valid = kd_space_get_valid(space);
  if (!kd_space_is_listed(space) || valid > G_MAXINT32)
    return ask_by_sampling(search, choices);
  if (shuffle->dealt == valid)
    return FALSE;
  kd_space_get_nth(space, deal(shuffle, kd_search_get_rand(search), (gint32)valid), choices);
  return TRUE;
}

static void clear(gpointer state) {
  Shuffle *shuffle = state;
  g_clear_pointer(&shuffle->moved, g_hash_table_unref);
}

const KdStrategy kd_random_strategy = {
    .name = "random", .state_size = sizeof(Shuffle), .ask = ask, .clear = clear};
