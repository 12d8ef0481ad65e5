#pragma once

#include "engine/evaluators/evaluator.h"
#include "engine/history/adopted.h"
#include "results/store/store.h"

/* A run in the making: what every stage measures with, and where its results go. */
typedef struct {
  KdContext *context;
  KdEvaluator *evaluator; /* the caller lends one to each stage */
  KdSpace *space;
  KdBudget budget;
  double deadline_s; /* of a time budget, by the evaluator's clock */
  KdScorer *scorer;
  KdMeasureRequest request; /* for a configuration that is new to the run */

  KdStore *store;
  KdAdopted *adopted; /* or NULL */
  KdRun *run;
  KdTable *table;     /* once the run has begun; the caller's to free, as the run is */
  guint baseline_row; /* or KD_NO_ROW */

  double search_ms; /* the wall time of its search, from after the baseline */
  /* What the measurements so far say of checks. */
  double check_ms;      /* the least that one has cost beside its launch, or NAN */
  GArray *check_ratios; /* private: of long checked launches' times to their samples' */

  GArray *slowness;     /* of float: how many times slower than at its best the device was for each
                           row. 0, or beyond the end, if that is unknown */
  GPtrArray *champions; /* of arrays of KdChoice: earlier runs' winners that none has beaten */
  GHashTable *slow_results; /* the ids of stored results from a busy spell, as a table has them */

  GHashTable *kept_builds; /* private: trials by their rows */
  /* What builds depend on is stored under these two (history/history.h), ahead of their results. */
  char *setting;
  guint edition;
  GHashTable *dependencies; /* private: the digest last stored under each name */
} KdSession;

/* `budget`, and the run's strategy and seed, count unless the options name others. `objective` may
 * be NULL. The session borrows the first three, and is to be cleared after a failure too. */
gboolean kd_session_init(KdSession *session, KdContext *context, KdRun *run, KdSpace *space,
                         KdBudget budget, const char *objective, const char *results_path,
                         GError **error);
void kd_session_clear(KdSession *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KdSession, kd_session_clear)

/* Shows the run, which is in the store by now, and gives it its table. */
void kd_session_begin(KdSession *session);
/* Does nothing if the run never began. */
gboolean kd_session_set_state(KdSession *session, KdRunState state, GError **error);

/* By the evaluator's clock. */
double kd_session_get_seconds(const KdSession *session);
/* Of a time budget; INFINITY without one. */
double kd_session_get_ms_left(const KdSession *session);
/* Whether launches are so long, and checked ones so like the others, that those will do as samples.
 */
gboolean kd_session_can_time_checks(const KdSession *session);
/* Lower is better; NAN for a failure, or outside the objective's bound. */
double kd_session_get_cost(const KdSession *session, guint row);

/* With the session's request. */
KdTrial *kd_session_make_trial(const KdSession *session, const KdChoice *choices);
/* Stores a trial's result in place of a row's, or as the next row, and only then shows it. */
gboolean kd_session_put(KdSession *session, guint row, const KdTrial *trial, GError **error);
/* Takes a trial and puts it in the next row. Its build is kept while it may reach the finals. */
gboolean kd_session_add(KdSession *session, KdTrial *trial, GError **error);
gboolean kd_session_has_build(const KdSession *session, guint row);
/* A trial of a row, with its build if that was kept. Free it or give it back. */
KdTrial *kd_session_take_trial(KdSession *session, guint row);
/* Takes a row's trial, whose build may be needed again. */
void kd_session_keep_trial(KdSession *session, guint row, KdTrial *trial);
