#pragma once

#include "stats/sampler.h"

/* The finals: entrants are visited in rounds, each in a new order, and compared only within a
 * round, so that drift cancels. Those shown to be worse drop out. Costs are plain numbers; lower is
 * better. */
typedef struct KdRace KdRace;

enum { KD_RACE_MOST_ENTRANTS = 64 };

/* How a search samples each configuration: enough to tell the leaders from the rest. */
extern const KdSampling kd_search_sampling;
/* How one visit in the finals samples. Its cost is the median. */
extern const KdSampling kd_race_sampling;

/* What a search knows of a configuration. */
typedef struct {
  double cost; /* NAN if it failed */
  double hope; /* the low end of the cost's interval */
  double visit_ms;
} KdContender;

/* The most that finals may take after a search that took `search_ms`. Most end far sooner. */
double kd_race_get_budget(double search_ms);
/* Whether the budget pays for an entrant's first rounds. */
gboolean kd_race_affords(double budget_ms, double visit_ms);
/* The positions of the contenders that deserve a place, best first, as an array of guint. */
GArray *kd_race_choose(const KdContender *contenders, guint count, double budget_ms);
/* Whether a race was won at so much more than the cost that admitted its entrants that some who
 * were left out may deserve a place. */
gboolean kd_race_is_upset(double expected_cost, double cost);

/* The budget is a guide: the first few rounds are always run. */
KdRace *kd_race_new(guint n_entrants, double budget_ms, guint32 seed);
void kd_race_free(KdRace *race);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdRace, kd_race_free)

/* The entrant to visit now. FALSE once the race is decided. */
gboolean kd_race_next(KdRace *race, guint *entrant);
/* What that visit found. A cost of NAN disqualifies the entrant. */
void kd_race_report(KdRace *race, double cost, double spent_ms);
/* The share of the budget that is spent, up to 1. */
double kd_race_get_progress(const KdRace *race);

/* Of a decided race: the winner, or -1 if all were disqualified. */
int kd_race_get_winner(const KdRace *race);
/* Whether an entrant other than the winner has not been shown to be worse. */
gboolean kd_race_ties(const KdRace *race, guint entrant);
