#include "search/search.h"

static const char *const strategies[] = {"auto", "exhaustive", "random", NULL};

/* Other tuners' guided searches become ours, which is "auto". */
static const struct {
  const char *theirs;
  const char *ours;
} aliases[] = {
    /* Kernel Tuner */
    {"brute_force", "exhaustive"},
    {"random_sample", "random"},
    {"adaptive_tabu_greywolf", "auto"},
    {"basinhopping", "auto"},
    {"bayes_opt", "auto"},
    {"diff_evo", "auto"},
    {"dual_annealing", "auto"},
    {"firefly_algorithm", "auto"},
    {"genetic_algorithm", "auto"},
    {"greedy_ils", "auto"},
    {"greedy_mls", "auto"},
    {"hybrid_vndx", "auto"},
    {"minimize", "auto"},
    {"mls", "auto"},
    {"nsga2", "auto"},
    {"nsga3", "auto"},
    {"ordered_greedy_mls", "auto"},
    {"pso", "auto"},
    {"pyatf_strategies", "auto"},
    {"simulated_annealing", "auto"},
    {"skopt", "auto"},
    /* KTT, whose "Random" is ours but for case */
    {"Deterministic", "exhaustive"},
    {"MCMC", "auto"},
    {"ProfileBased", "auto"},
};

const char *const *kd_search_list_strategies(void) {
  return strategies;
}

const char *kd_search_resolve_name(const char *name) {
  for (gsize i = 0; strategies[i]; i++)
    if (g_ascii_strcasecmp(name, strategies[i]) == 0)
      return strategies[i];
  for (gsize i = 0; i < G_N_ELEMENTS(aliases); i++)
    if (g_ascii_strcasecmp(name, aliases[i].theirs) == 0)
      return aliases[i].ours;
  return NULL;
}
