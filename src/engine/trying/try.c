#include <glib/gi18n.h>

#include "client/devices.h"
#include "engine/trying/attempt.h"
#include "propose/merge.h"
#include "propose/probe.h"
#include "source/code.h"
#include "source/saved.h"

enum { MOST_COMPILES = 8 };
/* The size is chosen for far less. */
#define TIMEOUT_S 5.0

static void attempt_clear(KdAttempt *attempt) {
  kd_lessons_free(attempt->lessons);
  g_clear_pointer(&attempt->project, kd_project_free);
  g_clear_pointer(&attempt->last, kd_single_free);
  g_clear_error(&attempt->refusal);
  g_free(attempt->source);
  g_free(attempt->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KdAttempt, attempt_clear)

static const char *get_key(const KdAttempt *attempt, const char *key) {
  return kd_json_string(kd_project_get(attempt->project, "KernelSpecification"), key, "");
}

static gboolean read_source(KdAttempt *attempt) {
  attempt->path = kd_project_resolve(attempt->project, get_key(attempt, "KernelFile"));
  g_autoptr(GBytes) bytes = kd_project_read_file(attempt->project, attempt->path, &attempt->fatal);
  g_autofree char *text =
      bytes ? kd_saved_source_read(bytes, attempt->path, &attempt->fatal) : NULL;
  attempt->source = text ? kd_code_unwrap(text) : NULL;
  return text != NULL;
}

/* A name is left undefined until the compiler misses it, so a library's is never proposed. */
static void ask_compiler(KdAttempt *attempt) {
  KdLessons *lessons = attempt->lessons;
  kd_attempt_report(attempt, "%s", _("Asking the compiler for the arguments’ types"));
  for (guint i = 0; lessons->probe && i < lessons->suspects->len; i++)
    g_hash_table_add(lessons->foreign, g_strdup(lessons->suspects->pdata[i]));
  for (guint i = 0; i < MOST_COMPILES && kd_attempt_propose(attempt) && lessons->probe; i++) {
    g_autoptr(KdProject) probing = kd_project_copy(attempt->project);
    g_autofree char *text = g_strconcat(attempt->source, lessons->probe, NULL);
    kd_project_set_unsaved(probing, attempt->path, text);
    kd_project_set(probing, "KernelSpecification.Arguments", NULL);
    kd_attempt_run(attempt, probing, (KdSingleRequest){.only_compiles = TRUE});
    if (kd_attempt_learn_from_log(attempt))
      continue;
    if (attempt->last && attempt->last->result->compile_log)
      kd_probe_read(attempt->last->result->compile_log, lessons->types);
    return;
  }
}

static gboolean compile(KdAttempt *attempt) {
  kd_attempt_report(attempt, "%s", _("Compiling the baseline"));
  for (guint i = 0; i < MOST_COMPILES && kd_attempt_propose(attempt); i++) {
    if (kd_attempt_run(attempt, attempt->project, (KdSingleRequest){.only_compiles = TRUE}))
      return TRUE;
    if (!kd_attempt_learn_from_log(attempt))
      break;
  }
  return FALSE;
}

static GPtrArray *copy_names(GPtrArray *names) {
  return g_ptr_array_copy(names, (GCopyFunc)(GCallback)g_strdup, NULL);
}

/* The check fails a kernel that writes to an input. */
static void find_inputs(KdAttempt *attempt) {
  g_autoptr(GPtrArray) names = copy_names(attempt->lessons->unsure);
  for (guint i = 0; i < names->len; i++) {
    KdLesson *lesson = kd_lessons_get(attempt->lessons, names->pdata[i]);
    kd_attempt_report(attempt, _("Seeing whether %s is written"), (char *)names->pdata[i]);
    lesson->is_input = TRUE;
    lesson->is_input = kd_attempt_propose(attempt) &&
                       kd_attempt_run(attempt, attempt->project, (KdSingleRequest){0});
  }
}

/* The value next to the default, or NULL. Only a plain list is looked into. */
static char *make_setting(const KdAttempt *attempt, const char *name, int direction) {
  const cJSON *item;
  cJSON_ArrayForEach (item,
                      kd_project_get(attempt->project, "ConfigurationSpace.TuningParameters")) {
    const char *text = kd_json_string(item, "Values", "");
    g_autoptr(cJSON) values = kd_json_parse(text, strlen(text), NULL);
    for (int i = 0;
         g_str_equal(kd_json_string(item, "Name", ""), name) && i < cJSON_GetArraySize(values);
         i++) {
      const cJSON *next = cJSON_GetArrayItem(values, i + direction);
      if (next && cJSON_GetArrayItem(values, i)->valuedouble == kd_json_number(item, "Default", -1))
        return g_strdup_printf("%s=%.0f", name, next->valuedouble);
    }
  }
  return NULL;
}

/* Returns why it is no parameter, or NULL. */
static char *try_parameter(KdAttempt *attempt, const char *name) {
  KdLesson *lesson = kd_lessons_get(attempt->lessons, name);
  g_autofree char *reason = NULL;
  for (int direction = -1; direction <= 1 && !lesson->keeps_outputs; direction += 2) {
    g_autofree char *setting = make_setting(attempt, name, direction);
    gboolean *stops = direction < 0 ? &lesson->stops_below : &lesson->stops_above;
    *stops = !setting;
    if (!setting)
      continue;
    kd_attempt_report(attempt, _("Trying %s"), setting);
    lesson->keeps_outputs =
        kd_attempt_run(attempt, attempt->project, (KdSingleRequest){(char *[]){setting, NULL}});
    if (attempt->last && attempt->last->comparison == KD_COMPARED_WITH_NOTHING) {
      attempt->is_erratic = TRUE;
      lesson->keeps_outputs = FALSE;
      return NULL;
    }
    /* A value that a condition excludes says nothing. */
    *stops = attempt->last && !lesson->keeps_outputs;
    if (*stops && !reason)
      reason = g_strdup_printf(_("%s is left as it is, since other values fail or change the "
                                 "outputs. With %s: %s"),
                               name, setting, kd_attempt_get_message(attempt));
  }
  return lesson->stops_below && lesson->stops_above ? g_steal_pointer(&reason) : NULL;
}

/* What would make a winner meaningless, or NULL. */
static char *find_flaw(const KdAttempt *attempt) {
  double spoilt = kd_attempt_measure_spoilt(attempt);
  if (spoilt > 0)
    return g_strdup_printf(_("%.2g%% of an output is NaN or infinite, and so is not checked. Give "
                             "the inputs data that suits the kernel."),
                           100 * spoilt);
  if (kd_attempt_ignores_data(attempt))
    return g_strdup(_("Each output holds one value throughout, so the kernel may be doing no real "
                      "work. Give the inputs and scalars values that suit it."));
  return NULL;
}

static KdTried finish_launched(KdAttempt *attempt) {
  g_autofree char *need = find_flaw(attempt);
  g_autoptr(GPtrArray) flat = kd_attempt_list_flat_outputs(attempt);
  g_autofree char *device = g_strdup(attempt->last ? attempt->last->device->name : "");
  find_inputs(attempt);
  g_autoptr(GPtrArray) names = copy_names(attempt->lessons->untried);
  g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < names->len && !attempt->is_erratic && kd_attempt_propose(attempt); i++) {
    char *reason = kd_proposal_has_users_parameter(attempt->given, names->pdata[i])
                       ? NULL
                       : try_parameter(attempt, names->pdata[i]);
    if (reason)
      g_ptr_array_add(reasons, reason);
  }
  attempt->lessons->has_launched = !attempt->is_erratic;
  kd_attempt_propose(attempt);
  KdProject *project = attempt->project;
  if (attempt->is_erratic) {
    kd_proposal_add_note(project, KD_NOTE_NEEDED, "", "%s",
                         _("The baseline passes in some launches and fails in others, as when "
                           "threads write to the same place. Give the block and the scalars the "
                           "sizes that the kernel is written for."));
    return KD_TRIED_FAILED;
  }
  kd_proposal_add_note(project, KD_NOTE_CONFIRMED, "",
                       _("On %s, the baseline stays in bounds and writes its outputs."), device);
  for (guint i = 0; i < reasons->len; i++)
    kd_proposal_add_note(project, KD_NOTE_CONFIRMED, "", "%s", (char *)reasons->pdata[i]);
  for (guint i = 0; !need && i < flat->len; i++) {
    g_autofree char *about = g_strdup_printf("Arguments[%s]", (char *)flat->pdata[i]);
    kd_proposal_add_note(project, KD_NOTE_GUESS, about, "%s",
                         _("It ends up with one value throughout, so this data may leave part of "
                           "the kernel idle."));
  }
  if (need)
    kd_proposal_add_note(project, KD_NOTE_NEEDED, "", "%s", need);
  if (cJSON_GetArraySize(kd_project_get(project, "ConfigurationSpace.TuningParameters")) == 0)
    kd_proposal_add_note(project, KD_NOTE_NEEDED, "", "%s",
                         _("Nothing was found that can vary and leave the outputs as they are. "
                           "Add a parameter."));
  return KD_TRIED_LAUNCHED;
}

static gboolean has_device(KdAttempt *attempt, KdLanguage language) {
  const KdTuneOptions *options = &attempt->options;
  g_autoptr(KdInventory) inventory =
      kd_devices_list_watched(options->runners ? options->runners[0] : NULL, NULL, NULL,
                              attempt->cancellable, &attempt->fatal);
  return inventory && kd_devices_choose(inventory, language, NULL, NULL, NULL);
}

static KdTried finish_compiled(KdAttempt *attempt) {
  if (!compile(attempt)) {
    kd_proposal_add_note(attempt->project, KD_NOTE_NEEDED, "",
                         _("The source does not compile. Mend it, or add the options and files "
                           "that its build uses. %s"),
                         kd_attempt_get_message(attempt));
    return KD_TRIED_FAILED;
  }
  kd_proposal_add_note(attempt->project, KD_NOTE_GUESS, "", "%s",
                       _("The baseline compiles, but is untried: there is no device to launch it "
                         "on. Its sizes, fills and parameters come from reading the source."));
  return KD_TRIED_COMPILED;
}

static KdTried try_all(KdAttempt *attempt) {
  if (!kd_attempt_propose(attempt) || !read_source(attempt) || !*get_key(attempt, "KernelName"))
    return KD_TRIED_FAILED;
  ask_compiler(attempt);
  KdLanguage language;
  if (!attempt->fatal &&
      kd_proposal_find_language(attempt->project, attempt->path, &language, &attempt->fatal) &&
      kd_language_is_cuda(language) && !has_device(attempt, language))
    return finish_compiled(attempt);
  g_autofree char *need = kd_attempt_settle_baseline(attempt);
  if (!need && attempt->last && attempt->last->comparison == KD_COMPARED_WITH_NOTHING)
    need = g_strdup(_("The kernel writes to none of its arguments, so nothing can be checked. Have "
                      "it store its result in an array."));
  if (!need)
    return finish_launched(attempt);
  kd_attempt_propose(attempt);
  kd_proposal_add_note(attempt->project, KD_NOTE_NEEDED, "", "%s", need);
  return KD_TRIED_FAILED;
}

KdProject *kd_proposal_try(const KdProject *project, const KdTuneOptions *options,
                           KdTryProgress progress, gpointer data, KdTried *tried,
                           GCancellable *cancellable, GError **error) {
  g_auto(KdAttempt) attempt = {
      project,
      {options->device, .timeout_s = options->timeout_s ?: TIMEOUT_S, .runners = options->runners},
      progress,
      data,
      cancellable,
      kd_lessons_new()};
  KdTried outcome = try_all(&attempt);
  if (attempt.fatal) {
    g_propagate_error(error, attempt.fatal);
    return NULL;
  }
  if (tried)
    *tried = outcome;
  return g_steal_pointer(&attempt.project);
}
