#include "stats/race.h"

#include <math.h>

#include "stats/paired.h"

enum {
  ROUNDS_BEFORE_CUTS = 4,
  FEWEST_ROUNDS = 6, /* which give the winner's median a 95% interval */
  ROUNDS_TO_PROVE_A_LOSS = 16,
  MOST_ROUNDS = 80,
  FEWEST_PLACES = 3,
};

const KdSampling kd_search_sampling = {
    .min_samples = 3, .max_samples = 32, .precision = 0.02, .max_ms = 25};
const KdSampling kd_race_sampling = {.min_samples = 1, .max_samples = 5, .max_ms = 2};

static const double LEAST_BUDGET_MS = 3000;
/* Drift during a search can hide a lead this large. */
static const double ADMISSION_MARGIN = 0.25;
/* A threaded kernel that lost a core for its whole measurement looks twice as slow as it is. Those
 * that may have done so get a place if together they cost this share of a long search. */
static const double WILD_CARD_MARGIN = 2.0 / 3; /* as kd_relative_difference() puts that */
static const double WILD_CARD_SHARE = 0.01;

/* Two builds of the same code differ by about this much, through alignment and placement alone. */
static const double NEGLIGIBLE_DIFFERENCE = 0.01;
/* The smallest lead that the race is built to find: in a crowd, and among the last few. */
static const double CROWD_LEAD = 0.04;
static const double CLOSE_LEAD = 0.02;
/* The log of the odds against setting aside an entrant that has such a lead. */
static const double LOG_ODDS = 7;

typedef enum { RUNNING, SET_ASIDE, BEATEN } State;

typedef struct {
  State state;
  guint visits;
  double costs[MOST_ROUNDS];
  double spent_ms;
  guint losses; /* to running entrants, over all rounds */
} Entrant;

struct KdRace {
  Entrant *entrants;
  guint n_entrants;
  GRand *rand;
  double budget_ms;
  double spent_ms;
  guint rounds;    /* completed */
  GArray *running; /* entrants' positions: this round's order, and between rounds best first */
  guint turn;
  KdNoise noise;
  gboolean is_decided;
};

double kd_race_get_budget(double search_ms) {
  return MAX(search_ms, LEAST_BUDGET_MS);
}

gboolean kd_race_affords(double budget_ms, double visit_ms) {
  return ROUNDS_BEFORE_CUTS * visit_ms <= budget_ms;
}

static int compare_hopes(gconstpointer a, gconstpointer b, gpointer data) {
  const KdContender *left = (const KdContender *)data + *(const guint *)a;
  const KdContender *right = (const KdContender *)data + *(const guint *)b;
  /* Between cost and hope, so that a wide interval alone crowds nobody out. */
  double difference = left->cost + left->hope - right->cost - right->hope;
  return (difference > 0) - (difference < 0);
}

/* The positions of those whose hope is over `from` and up to `to` behind `best`, best first. */
static GArray *list_behind(const KdContender *contenders, guint count, double best, double from,
                           double to) {
  GArray *found = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < count; i++) {
    double behind = kd_relative_difference(contenders[i].hope, best);
    if (behind > from && behind <= to)
      g_array_append_val(found, i);
  }
  g_array_sort_with_data(found, compare_hopes, (gpointer)contenders);
  return found;
}

static void add_wild_cards(GArray *chosen, const GArray *hopefuls, const KdContender *contenders,
                           double budget_ms) {
  double spare_ms = WILD_CARD_SHARE * (budget_ms - LEAST_BUDGET_MS);
  for (guint i = 0; i < hopefuls->len && chosen->len < KD_RACE_MOST_ENTRANTS; i++) {
    guint hopeful = g_array_index(hopefuls, guint, i);
    spare_ms -= ROUNDS_BEFORE_CUTS * MAX(contenders[hopeful].visit_ms, kd_race_sampling.max_ms);
    if (spare_ms < 0)
      return;
    g_array_append_val(chosen, hopeful);
  }
}

GArray *kd_race_choose(const KdContender *contenders, guint count, double budget_ms) {
  double best = NAN;
  for (guint i = 0; i < count; i++)
    best = fmin(best, contenders[i].cost);
  GArray *chosen = list_behind(contenders, count, best, -INFINITY, ADMISSION_MARGIN);

  guint places = 0;
  for (double round_ms = 0; places < MIN(chosen->len, KD_RACE_MOST_ENTRANTS); places++) {
    round_ms += contenders[g_array_index(chosen, guint, places)].visit_ms;
    if (places >= FEWEST_PLACES && !kd_race_affords(budget_ms, round_ms))
      break;
  }
  if (places < chosen->len)
    return g_array_set_size(chosen, places);
  g_autoptr(GArray) hopefuls =
      list_behind(contenders, count, best, ADMISSION_MARGIN, WILD_CARD_MARGIN);
  add_wild_cards(chosen, hopefuls, contenders, budget_ms);
  return chosen;
}

gboolean kd_race_is_upset(double expected_cost, double cost) {
  return kd_relative_difference(cost, expected_cost) > ADMISSION_MARGIN;
}

static Entrant *get_running(const KdRace *race, guint place) {
  return &race->entrants[g_array_index(race->running, guint, place)];
}

static void shuffle(KdRace *race) {
  guint *order = (guint *)race->running->data;
  for (guint i = race->running->len; i > 1; i--) {
    guint other = g_rand_int_range(race->rand, 0, (gint32)i);
    guint moved = order[other];
    order[other] = order[i - 1];
    order[i - 1] = moved;
  }
}

KdRace *kd_race_new(guint n_entrants, double budget_ms, guint32 seed) {
  KdRace *race = g_new(KdRace, 1);
  *race = (KdRace){
      .entrants = g_new0(Entrant, n_entrants),
      .n_entrants = n_entrants,
      .rand = g_rand_new_with_seed(seed),
      .budget_ms = budget_ms,
      .running = g_array_new(FALSE, FALSE, sizeof(guint)),
      .is_decided = n_entrants == 0,
  };
  for (guint i = 0; i < n_entrants; i++)
    g_array_append_val(race->running, i);
  shuffle(race);
  return race;
}

void kd_race_free(KdRace *race) {
  g_free(race->entrants);
  g_rand_free(race->rand);
  g_array_unref(race->running);
  g_free(race);
}

static guint subtract(const Entrant *entrant, const Entrant *other, double *differences) {
  guint count = MIN(entrant->visits, other->visits);
  for (guint i = 0; i < count; i++)
    differences[i] = kd_relative_difference(entrant->costs[i], other->costs[i]);
  return count;
}

/* Between neighbours, so that the luck of no single entrant counts more than twice. */
static void estimate_noise(KdRace *race) {
  g_autoptr(GArray) residuals = g_array_new(FALSE, FALSE, sizeof(double));
  double differences[MOST_ROUNDS];
  for (guint i = 1; i < race->n_entrants; i++)
    kd_noise_collect(residuals, differences,
                     subtract(&race->entrants[i], &race->entrants[i - 1], differences));
  race->noise = kd_noise_estimate(residuals);
}

static gboolean is_beaten(const KdRace *race, const Entrant *entrant) {
  double differences[MOST_ROUNDS];
  guint count = subtract(entrant, get_running(race, 0), differences);
  return kd_paired_exceeds(differences, count, race->noise, NEGLIGIBLE_DIFFERENCE);
}

/* A sequential test of "it is ahead by a lead worth finding", whose bound closes round by round. */
static gboolean cannot_win(const KdRace *race, const Entrant *entrant) {
  double differences[MOST_ROUNDS];
  guint count = subtract(entrant, get_running(race, 0), differences);
  double lead = race->running->len > FEWEST_PLACES ? CROWD_LEAD : CLOSE_LEAD;
  double variance = race->noise.deviation * race->noise.deviation;
  double behind = kd_paired_centre(differences, count, race->noise);
  /* One that looks slower runs on a little, or it would be listed as a tie for want of proof. */
  if (behind > CLOSE_LEAD && count < ROUNDS_TO_PROVE_A_LOSS)
    return FALSE;
  return behind >= LOG_ODDS * variance / (lead * count) - lead / 2;
}

static int compare_losses(gconstpointer a, gconstpointer b, gpointer entrants) {
  guint left = *(const guint *)a;
  guint right = *(const guint *)b;
  int order = (int)((Entrant *)entrants)[left].losses - (int)((Entrant *)entrants)[right].losses;
  return order ? order : (int)left - (int)right;
}

/* By ranks within rounds, which an outlier moves little. */
static void sort_running(KdRace *race) {
  for (guint i = 0; i < race->running->len; i++) {
    Entrant *entrant = get_running(race, i);
    entrant->losses = 0;
    for (guint j = 0; j < race->running->len; j++)
      for (guint round = 0; round < race->rounds; round++)
        entrant->losses += entrant->costs[round] > get_running(race, j)->costs[round];
  }
  g_array_sort_with_data(race->running, compare_losses, race->entrants);
}

static void retire(KdRace *race, guint place, State state) {
  get_running(race, place)->state = state;
  g_array_remove_index(race->running, place);
}

/* Keeps as many as the budget can give their rounds again. */
static void cut_to_budget(KdRace *race) {
  double affordable_ms = race->budget_ms - race->spent_ms;
  guint kept = 0;
  for (; kept < race->running->len; kept++)
    if ((affordable_ms -= get_running(race, kept)->spent_ms) < 0)
      break;
  /* One round is too little to cut deeply on. */
  kept = MAX(kept, MAX(2, race->running->len * 3 / 4));
  while (race->running->len > kept)
    retire(race, race->running->len - 1, SET_ASIDE);
}

static void make_cuts(KdRace *race) {
  sort_running(race);
  estimate_noise(race);
  for (guint place = race->running->len; place-- > 1;)
    if (is_beaten(race, get_running(race, place)))
      retire(race, place, BEATEN);
    else if (race->rounds >= FEWEST_ROUNDS && cannot_win(race, get_running(race, place)))
      retire(race, place, SET_ASIDE);
  cut_to_budget(race);
}

static void end_round(KdRace *race) {
  race->rounds++;
  race->turn = 0;
  if (race->rounds >= ROUNDS_BEFORE_CUTS && race->running->len > 0)
    make_cuts(race);
  race->is_decided = race->running->len == 0 || race->rounds == MOST_ROUNDS ||
                     (race->rounds >= FEWEST_ROUNDS &&
                      (race->running->len == 1 || race->spent_ms >= race->budget_ms));
  if (!race->is_decided)
    shuffle(race);
}

gboolean kd_race_next(KdRace *race, guint *entrant) {
  if (!race->is_decided)
    *entrant = g_array_index(race->running, guint, race->turn);
  return !race->is_decided;
}

void kd_race_report(KdRace *race, double cost, double spent_ms) {
  Entrant *entrant = get_running(race, race->turn);
  race->spent_ms += spent_ms;
  entrant->spent_ms += spent_ms;
  if (isnan(cost)) {
    retire(race, race->turn, BEATEN);
  } else {
    entrant->costs[entrant->visits++] = cost;
    race->turn++;
  }
  if (race->turn == race->running->len)
    end_round(race);
}

double kd_race_get_progress(const KdRace *race) {
  return MIN(race->spent_ms / race->budget_ms, 1);
}

int kd_race_get_winner(const KdRace *race) {
  return race->running->len ? (int)g_array_index(race->running, guint, 0) : -1;
}

gboolean kd_race_ties(const KdRace *race, guint entrant) {
  int winner = kd_race_get_winner(race);
  return winner >= 0 && entrant != (guint)winner && race->entrants[entrant].state != BEATEN &&
         !is_beaten(race, &race->entrants[entrant]);
}
