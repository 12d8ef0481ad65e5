#pragma once

/* What a run takes from the earlier runs in its results file. docs/reuse.md has the rules. */

#include "engine/session.h"

/* A stored row as a configuration of `space`, or NULL if it is none or KD_NO_ROW. Free it. */
KdChoice *kd_table_translate_row(const KdTable *table, guint row, const KdSpace *space);
/* The rows that have a cost by the run's goal, the best first, as an array of guint. */
GArray *kd_table_rank_rows(const KdTable *table, const KdRun *run);

/* Before the run is stored. `earlier` is an array of the KdRun with its fingerprint, latest first.
 */

/* Builds depend on headers, libraries and programs on the runner's machine, and the store numbers
 * each state of those as an edition. Asks a runner about all that are stored for the session's
 * setting, and chooses the edition in which none has changed, or a new one. */
gboolean kd_history_choose_edition(KdSession *session, GError **error);
/* Times from a busy device must not compete with those from an idle one, so a run shares times only
 * with those of its pace. Gives it that of the runs whose baseline's time agrees, or a new one. */
gboolean kd_history_choose_pace(KdSession *session, const GPtrArray *earlier,
                                const KdTrial *baseline, GError **error);
/* Adds to `winners` the earlier ones that no later run has beaten, as arrays of KdChoice. However
 * short the run, it takes them in, so that its winner is no worse. Sets the run's `rival`. */
gboolean kd_history_find_winners(KdSession *session, const GPtrArray *earlier, GPtrArray *winners,
                                 GError **error);

/* Once it has begun. */

/* Times some stored results again, the more the more are `planned`. Around one that is now much
 * faster the device was busy. This run and later ones reuse such a time only if it cannot win. */
gboolean kd_history_find_slow_spells(KdSession *session, guint64 planned, GError **error);
/* For a run that ends early: tells the next which of its rows met a slow device. */
void kd_history_remember_slow_spells(KdSession *session);
/* Measures a sample of the adopted results, and drops those that it speaks against. */
gboolean kd_history_try_adopted(KdSession *session, GError **error);

/* Sets `run` to the latest that searched the same problem in the same way, or to NULL. Free it. */
gboolean kd_history_find_run_to_resume(KdSession *session, KdRun **run, GError **error);
/* Gives a trial the stored result if that is still good and, where the trial has a result, has its
 * status. Of a failure that is to be tried again, the trial gets the cause. */
gboolean kd_history_look_up(KdSession *session, KdTrial *trial, GError **error);
/* Lets the next run know that an unfinished trial was at work when its runner was lost. */
void kd_history_remember_suspect(KdSession *session, const KdTrial *trial);
/* Whether the run has found nothing that `resumed`, with this table, had not ranked. */
gboolean kd_history_finals_still_hold(const KdSession *session, const KdRun *resumed,
                                      const KdTable *table);
/* For a run that has ended early: says so if an earlier winner is still the better one. */
void kd_history_mention_standing_winner(KdSession *session);

/* One reading may have met a moment's other work. */
enum { KD_READINGS_TO_DISAGREE = 3 };
/* Whether two times of one configuration are further apart than an idle device's noise goes. */
gboolean kd_times_disagree(KdSummary a, KdSummary b, const KdDevice *device);
