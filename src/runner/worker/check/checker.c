#include "runner/worker/check/checker.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/error.h"
#include "runner/worker/check/baseline/calibration.h"
#include "runner/worker/check/verdict.h"
#include "runner/worker/data/scan.h"

/* A check this quick is repeated in the other sentinels. Slower ones meet those in the finals. */
#define QUICK_CHECK_MS 20.0
/* Enough to meet a fault that shows in one launch of 400, more than 99 times in 100. */
enum { MOST_REPEATS = 2000 };
/* Each element of a large output is a chance for a race, so fewer launches do, down to this many
 * bytes in all, once they have taken this long. */
#define ENOUGH_OUTPUT_BYTES 0x1p32
#define LEAST_REPEATING_MS 500.0
enum { FEWEST_REPEATS = 12 }; /* in which each set meets each sentinel */

struct KdChecker {
  KdData *data;
  KdOracle *oracle;
  char *folder;
  KdCheckCommand *command; /* or NULL */
  KdGoldens *goldens;      /* or NULL */
};

KdChecker *kd_checker_new(KdData *data, KdOracle *oracle) {
  KdChecker checker = {data, oracle, g_build_filename(data->workspace->folder, "recorded", NULL),
                       kd_check_command_new(data->workspace)};
  return g_memdup2(&checker, sizeof checker);
}

void kd_checking_clear(KdChecking *checking) {
  g_clear_pointer(&checking->draft, kd_goldens_free);
  g_clear_pointer(&checking->from_oracle, kd_golden_free);
}

/* A configuration cannot be held to more than the baseline's precision. */
static KdElement get_precision(const KdChecking *checking) {
  const KdGoldens *goldens = checking->draft ?: checking->checker->goldens;
  return kd_real_choose_coarser(kd_schedule_get_precision(checking->pipeline->schedule),
                                goldens ? goldens->precision : KD_ELEMENT_DOUBLE);
}

static const KdGolden *get_golden(const KdChecking *checking, KdSet set) {
  const KdGoldens *goldens = checking->draft ?: checking->checker->goldens;
  return goldens ? (goldens->coarser[kd_real_get(get_precision(checking)) - kd_reals] ?: goldens)
                       ->by_set[set]
                 : NULL;
}

/* With no baseline to try them on, integers stay at 0, since they may be indices. */
static KdContents *make_uncalibrated_contents(const KdData *data) {
  KdContents *contents = g_new0(KdContents, data->n_slots + 1);
  for (guint i = 0; i < data->n_slots; i++) {
    const KdArgument *argument = data->slots[i].argument;
    if (argument->access == KD_ACCESS_READ && argument->fill &&
        argument->fill->kind == KD_FILL_NONE && !kd_element_is_integer(argument->element))
      contents[i].variety = KD_VARIETY_ONE_SIGN;
  }
  return contents;
}

gboolean kd_checking_end(KdChecking *checking, GError **error) {
  gboolean owes_inputs = checking->owes_inputs;
  checking->owes_inputs = FALSE;
  return !owes_inputs || kd_verdict_check_inputs(checking->checker->data, error);
}

/* The quiet sentinel is for launches that will not be judged. */
static gboolean set_up(KdChecking *checking, KdSet set, KdSentinel sentinel, GError **error) {
  KdChecker *checker = checking->checker;
  const KdGolden *golden = get_golden(checking, set);
  g_autofree KdContents *uncalibrated = golden ? NULL : make_uncalibrated_contents(checker->data);
  if (!kd_checking_end(checking, error))
    return FALSE;
  checking->set = set;
  g_clear_pointer(&checking->from_oracle, kd_golden_free);
  if (!kd_data_reset(checker->data, checking->pipeline->schedule,
                     &(KdSetup){golden ? golden->contents : uncalibrated, sentinel}, error))
    return FALSE;
  kd_data_hold_to(checker->data, get_precision(checking));
  return (!checker->oracle || sentinel == KD_SENTINEL_QUIET ||
          kd_oracle_consult(checker->oracle, checker->data, checking->pipeline->schedule, set,
                            &checking->from_oracle, error)) &&
         kd_pipeline_bind(checking->pipeline, checker->data, error);
}

static KdCase get_case(const KdChecking *checking) {
  gboolean compares = checking->request->check != KD_CHECK_NONE;
  return (KdCase){checking->checker->data, checking->set,
                  compares ? get_golden(checking, checking->set) : NULL, checking->from_oracle,
                  checking->draft != NULL};
}

static gboolean reach_verdict(const KdChecking *checking, const KdCase *trial, GError **error) {
  KdCheckCommand *command = checking->checker->command;
  if (!kd_verdict_reach(trial, error)) {
    if (checking->request->sends_mismatches)
      kd_verdict_save_mismatches(trial);
    return FALSE;
  }
  gboolean insists = checking->draft || checking->request->checks_for_ms > 0;
  if (!command ||
      kd_check_command_judge(command, trial, checking->pipeline->schedule, insists, error))
    return TRUE;
  kd_check_command_log_output(command);
  return FALSE;
}

static gboolean calibrate(KdChecking *checking, KdReport *report, GError **error) {
  KdData *data = checking->checker->data;
  g_auto(KdHarness) harness = {data, checking->pipeline, .command = checking->checker->command,
                               .oracle = checking->checker->oracle};
  if (harness.command)
    kd_check_command_forget(harness.command);
  g_autoptr(GError) failure = NULL;
  checking->draft = kd_calibrate(&harness, report, &failure);
  if (checking->draft)
    return TRUE;
  gboolean is_refused = g_error_matches(failure, KD_FAULT, KD_REFUSED_BASELINE);
  if (is_refused)
    kd_check_command_log_output(harness.command);
  if (checking->request->sends_arrays &&
      (is_refused || g_error_matches(failure, KD_FAULT, KD_STATUS_CORRECTNESS)))
    kd_verdict_save_arrays(&(KdCase){data}, NULL);
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}

gboolean kd_checking_begin(KdChecking *checking, KdReport *report, GError **error) {
  KdChecker *checker = checking->checker;
  const KdJob *job = checker->data->workspace->job;
  KdCheck check = checking->request->check;
  checking->earlier_calls = kd_check_command_count_calls(checker->command);
  if (!checker->goldens)
    checker->goldens = kd_goldens_load(checker->folder, checker->data->n_slots);
  gboolean lacks_goldens = check != KD_CHECK_NONE && !checker->goldens;
  if (lacks_goldens && check != KD_CHECK_RECORD && job->workload->check_against_recorded)
    return kd_fail(error, KD_ERROR_RUNNER, _("No baseline output was recorded."));
  /* Where references decide, the first kernel that meets them will do as the baseline, until a more
   * precise one comes. */
  lacks_goldens |=
      check == KD_CHECK_VERIFY && !job->workload->check_against_recorded &&
      get_precision(checking) != kd_schedule_get_precision(checking->pipeline->schedule);
  if ((check == KD_CHECK_RECORD || lacks_goldens) && !calibrate(checking, report, error))
    return FALSE;
  checking->began_ms = kd_clock_ms();
  return set_up(checking, KD_SET_TIMED,
                check == KD_CHECK_NONE ? KD_SENTINEL_QUIET : kd_sentinel_in_turn(checking->turn),
                error);
}

/* Large inputs are not written again, so what the samples do to them must be seen too. */
static void owe_large_inputs(KdChecking *checking) {
  const KdData *data = checking->checker->data;
  for (guint i = 0; checking->request->check != KD_CHECK_NONE && i < data->n_slots; i++)
    checking->owes_inputs |= kd_slot_is_large(&data->slots[i]);
}

gboolean kd_checking_judge(KdChecking *checking, KdReport *report, GError **error) {
  g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func((GDestroyNotify)kd_figure_free);
  KdCase trial = get_case(checking);
  trial.errors = trial.data->workspace->job->measures_error ? errors : NULL;
  owe_large_inputs(checking);
  if ((checking->request->sends_arrays && !kd_verdict_save_arrays(&trial, error)) ||
      (checking->request->check != KD_CHECK_NONE && !reach_verdict(checking, &trial, error)))
    return FALSE;
  kd_figures_merge(report->figures, errors);
  return TRUE;
}

static gboolean check_again(KdChecking *checking, KdSet set, guint turn, GError **error) {
  if (!kd_checking_end(checking, error))
    return FALSE;
  g_autoptr(GError) failure = NULL;
  if (set_up(checking, set, kd_sentinel_in_turn(checking->turn + turn), &failure) &&
      kd_pipeline_run(checking->pipeline, &failure)) {
    const KdCase trial = get_case(checking);
    if (reach_verdict(checking, &trial, &failure))
      return TRUE;
    if (checking->request->sends_arrays)
      kd_verdict_save_arrays(&trial, NULL);
  }
  if (failure->domain == KD_FAULT && set == KD_SET_VARIED)
    g_prefix_error_literal(&failure, _("With varied data in place of constant inputs: "));
  else if (failure->domain == KD_FAULT && set == KD_SET_SPARSE)
    g_prefix_error_literal(&failure, _("On sparse data, where rounding hides no term: "));
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}

/* Counts its launches in `turn`. */
static gboolean check_thoroughly(KdChecking *checking, guint *turn, GError **error) {
  /* A check command sits out most visits of the finals, so a winner meets them all here. */
  gboolean takes_all_sentinels =
      kd_clock_ms() - checking->began_ms < QUICK_CHECK_MS ||
      (checking->checker->command && checking->request->checks_for_ms > 0);
  for (KdSet set = KD_SET_TIMED + 1; set < KD_N_SETS; set++)
    if (get_golden(checking, set) && !check_again(checking, set, ++*turn, error))
      return FALSE;
  /* The calibration has been through the sentinels. */
  for (guint sentinel = 1;
       takes_all_sentinels && !checking->draft && sentinel < KD_N_SENTINELS - KD_SENTINEL_NAN;
       sentinel++, ++*turn)
    if (!check_again(checking, KD_SET_TIMED, sentinel, error))
      return FALSE;
  return TRUE;
}

static gboolean has_seen_enough(const KdChecking *checking, guint turn) {
  const KdData *data = checking->checker->data;
  /* The least decides: a total beside a large output gets one chance in a launch. */
  double bytes = INFINITY;
  for (guint i = 0; i < data->n_slots; i++) {
    const KdSlot *slot = &data->slots[i];
    if (kd_slot_is_output(slot) && slot->state != KD_SLOT_PRISTINE)
      bytes = MIN(bytes, slot->argument->compare_by == KD_COMPARE_SUM
                             ? 0
                             : (double)(kd_array_count_compared(slot->pristine, slot->argument) *
                                        kd_element_size(slot->argument->element)));
  }
  return turn >= MOST_REPEATS ||
         (turn >= FEWEST_REPEATS && isfinite(bytes) && turn * bytes >= ENOUGH_OUTPUT_BYTES &&
          kd_clock_ms() - checking->began_ms >= LEAST_REPEATING_MS);
}

/* Half of the launches are on the timed set. The periods have no common factor, so each set meets
 * each sentinel. */
static gboolean check_for_a_while(KdChecking *checking, guint *turn, GError **error) {
  static const KdSet sets[] = {KD_SET_TIMED, KD_SET_VARIED, KD_SET_TIMED, KD_SET_SPARSE};
  double end_ms = checking->began_ms + checking->request->checks_for_ms;
  while (kd_clock_ms() < end_ms && !has_seen_enough(checking, *turn)) {
    KdSet set = sets[++*turn % G_N_ELEMENTS(sets)];
    if (!check_again(checking, get_golden(checking, set) ? set : KD_SET_TIMED, *turn, error))
      return FALSE;
  }
  return TRUE;
}

/* What decides whether results checked by two calibrations are alike. */
static char *make_digest(const KdChecking *checking) {
  const KdData *data = checking->checker->data;
  g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
  for (KdSet set = KD_SET_TIMED; set <= KD_SET_VARIED; set++)
    for (guint i = 0; get_golden(checking, set) && i < data->n_slots; i++) {
      const KdGolden *golden = get_golden(checking, set);
      const KdArray *values = golden->answers[i].values;
      g_checksum_update(digest, (const guint8 *)&golden->contents[i], sizeof(KdContents));
      if (!values || values->count == 0 || checking->checker->oracle ||
          (set == KD_SET_TIMED && data->slots[i].argument->expected))
        continue;
      g_autoptr(GBytes) bytes =
          kd_array_is_large(values) ? kd_array_checksum(values) : g_bytes_ref(values->bytes);
      g_checksum_update(digest, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    }
  return g_strdup(g_checksum_get_string(digest));
}

static gboolean has_outputs(const KdData *data) {
  for (guint i = 0; i < data->n_slots; i++)
    if (kd_slot_is_output(&data->slots[i]))
      return TRUE;
  return FALSE;
}

/* A command that ignores one of its outputs would let a kernel win that never writes it. */
static gboolean try_command_on_unwritten(KdChecking *checking, GError **error) {
  const KdData *data = checking->checker->data;
  g_autofree KdAttention *attention = g_new0(KdAttention, data->n_slots + 1);
  for (KdSet set = KD_SET_TIMED; set <= KD_SET_VARIED; set++) {
    if (!get_golden(checking, set))
      continue;
    if (!set_up(checking, set, KD_SENTINEL_NAN, error) ||
        !kd_pipeline_run(checking->pipeline, error))
      return FALSE;
    const KdCase trial = get_case(checking);
    if (!kd_check_command_try_unwritten(checking->checker->command, &trial,
                                        checking->pipeline->schedule, attention, error))
      return FALSE;
  }
  for (guint i = 0; i < data->n_slots; i++)
    if (attention[i] == KD_ATTENTION_IGNORED)
      return kd_fault(error, KD_BECAUSE(KD_STATUS_CORRECTNESS, KD_CAUSE_NOTHING_CHECKED),
                      _("The check command passes even if “%s” is not written. Have it check that "
                        "array, leave the array out of Check.Arrays, or give it the AccessType "
                        "Scratch."),
                      data->slots[i].argument->name);
  return TRUE;
}

static gboolean adopt_draft(KdChecking *checking, KdReport *report, GError **error) {
  KdChecker *checker = checking->checker;
  const KdGolden *varied = get_golden(checking, KD_SET_VARIED);
  if (has_outputs(checker->data) && !get_golden(checking, KD_SET_TIMED)->is_telling &&
      !(varied && varied->is_telling))
    return kd_fault(
        error, KD_BECAUSE(KD_STATUS_CORRECTNESS, KD_CAUSE_NOTHING_CHECKED), "%s",
        _("Every output is NaN, infinite or as it was before the launch, so nothing "
          "can be checked. Look at the inputs, the sizes and which arrays are outputs."));
  if (checker->command && !try_command_on_unwritten(checking, error))
    return FALSE;
  report->digest = make_digest(checking);
  g_clear_pointer(&checker->goldens, kd_goldens_free);
  if (!kd_goldens_save(checking->draft, checker->folder, error))
    return FALSE;
  checker->goldens = g_steal_pointer(&checking->draft);
  return TRUE;
}

static gboolean check_further(KdChecking *checking, KdReport *report, guint *turn, GError **error) {
  g_auto(KdSilence) G_GNUC_UNUSED silence = kd_silence_begin();
  return check_thoroughly(checking, turn, error) && check_for_a_while(checking, turn, error) &&
         (!checking->draft || adopt_draft(checking, report, error));
}

gboolean kd_checking_finish(KdChecking *checking, KdReport *report, gboolean *is_fresh,
                            GError **error) {
  KdCheck check = checking->request->check;
  guint turn = 0;
  if (check != KD_CHECK_NONE && (check != KD_CHECK_SPOT || checking->draft) &&
      !check_further(checking, report, &turn, error))
    return FALSE;
  /* A command leaves the caches cold, and its fork makes the next write to each page slow. */
  gboolean ran_command =
      kd_check_command_count_calls(checking->checker->command) != checking->earlier_calls;
  if (turn == 0 && !ran_command)
    return TRUE;
  *is_fresh = checking->request->sampling.max_samples + checking->request->measures_power > 0;
  if (!*is_fresh)
    return TRUE;
  if (!set_up(checking, KD_SET_TIMED, KD_SENTINEL_QUIET, error))
    return FALSE;
  owe_large_inputs(checking);
  return TRUE;
}
