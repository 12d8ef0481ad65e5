#include "app/document/validation.h"

#include <glib/gi18n.h>

#include "results/series.h"
#include "t1/sources.h"
#include "t1/t1.h"

static void free_source(gpointer data) {
  KdSourceFile *source = data;
  g_free(source->path);
  g_free(source->label);
  g_bytes_unref(source->contents);
  g_free(source);
}

static KdValidation *new_empty(void) {
  KdValidation *validation = g_new0(KdValidation, 1);
  validation->problems = kd_problems_new();
  validation->held_back = kd_problems_new();
  validation->sources = g_ptr_array_new_with_free_func(free_source);
  return validation;
}

/* Read afresh, since a plan's copy has lost its byte-order mark. The plan's problems say why a file
 * cannot be read. */
static void add_source(KdValidation *validation, const KdProject *project, const char *label) {
  g_autofree char *path = kd_project_resolve(project, label);
  GBytes *saved = kd_project_read_saved_file(path, NULL);
  GBytes *contents = saved ? saved : kd_project_read_file(project, path, NULL);
  if (!contents)
    return;
  KdSourceFile *source = g_new(KdSourceFile, 1);
  *source = (KdSourceFile){g_steal_pointer(&path), g_strdup(label), contents, saved != NULL};
  g_ptr_array_add(validation->sources, source);
}

static void add_kernel(KdValidation *validation, const KdProject *project) {
  g_auto(GStrv) names = kd_sources_list_parts(project);
  for (char **name = names; *name; name++)
    add_source(validation, project, *name);
}

static void add_plan(KdValidation *validation, const KdProject *project, const KdPlan *plan) {
  validation->can_tune = TRUE;
  validation->space = kd_space_ref(plan->space);
  g_autofree char *baseline =
      kd_configuration_to_key(kd_space_get_parameters(plan->space), plan->baseline);
  validation->build_key = g_strjoin(" ", plan->fingerprint, baseline, plan->device_id, NULL);
  validation->commands = g_ptr_array_ref(plan->commands);
  validation->fingerprint = g_strdup(plan->fingerprint);
  validation->size = kd_goal_get_size(plan->goal);
  validation->changes_device = plan->changes_device;
  validation->device_id = g_strdup(plan->device_id);
  validation->device_name = g_strdup(plan->device_name);

  for (guint i = 0; i < plan->files->len; i++) {
    const KdSentFile *file = plan->files->pdata[i];

    if (file->is_source)
      add_source(validation, project, file->label);
  }
}

KdValidation *kd_validation_new_for_kernel(const KdProject *project) {
  KdValidation *validation = new_empty();
  add_kernel(validation, project);
  return validation;
}

static void add_saved_project(KdValidation *validation, const char *path) {
  g_autoptr(GError) error = NULL;
  validation->on_disk = kd_project_load(path, &error);
  if (validation->on_disk || !g_file_test(path, G_FILE_TEST_EXISTS))
    return;
  KdProblem problem = {
      FALSE, g_strdup(""),
      g_strdup_printf(_("The project’s file can no longer be read, and saving will replace it. %s"),
                      error->message)};
  g_ptr_array_add(validation->problems, g_memdup2(&problem, sizeof problem));
}

KdValidation *kd_validation_new(const KdProject *project, GCancellable *cancellable) {
  KdValidation *validation = new_empty();
  g_autoptr(KdPlan) plan = kd_project_read_plan(project, validation->problems, cancellable, NULL);
  if (plan) {
    add_plan(validation, project, plan);
  } else {
    add_kernel(validation, project);
    validation->space = kd_project_read_space(project, NULL, cancellable, NULL);
  }
  add_saved_project(validation, kd_project_get_path(project));
  return validation;
}

static gboolean is_same_problem(gconstpointer a, gconstpointer b) {
  const KdProblem *first = a, *second = b;
  return g_str_equal(first->place, second->place) && g_str_equal(first->message, second->message);
}

void kd_validation_hold_back(KdValidation *validation, const KdProject *project, const char *place,
                             GCancellable *cancellable) {
  if (validation->problems->len == 0 || !kd_project_get(project, place))
    return;
  g_autoptr(KdProject) rest = kd_project_copy(project);
  kd_project_set(rest, place, NULL);
  g_autoptr(KdValidation) before = kd_validation_new(rest, cancellable);
  for (guint i = validation->problems->len; i-- > 0;)
    if (!g_ptr_array_find_with_equal_func(before->problems, validation->problems->pdata[i],
                                          is_same_problem, NULL))
      g_ptr_array_insert(validation->held_back, 0,
                         g_ptr_array_steal_index(validation->problems, i));
  validation->has_borrowed_space = !validation->space && before->space;
  if (validation->has_borrowed_space)
    validation->space = kd_space_ref(before->space);
}

gboolean kd_validation_release(KdValidation *validation) {
  gboolean has_any = validation->held_back->len > 0;
  while (validation->held_back->len)
    g_ptr_array_add(validation->problems, g_ptr_array_steal_index(validation->held_back, 0));
  if (validation->has_borrowed_space)
    g_clear_pointer(&validation->space, kd_space_unref);
  return has_any;
}

void kd_validation_free(KdValidation *validation) {
  g_ptr_array_unref(validation->held_back);
  g_ptr_array_unref(validation->problems);
  g_ptr_array_unref(validation->sources);
  g_clear_pointer(&validation->space, kd_space_unref);
  g_clear_pointer(&validation->commands, g_ptr_array_unref);
  kd_project_free(validation->on_disk);
  g_free(validation->build_key);
  g_free(validation->fingerprint);
  g_free(validation->device_id);
  g_free(validation->device_name);
  g_free(validation);
}

/* printf cannot group digits, since LC_NUMERIC stays "C". */
char *kd_count_to_text(double count) {
  const double largest_exact = 0x1p53;
  if (count > largest_exact)
    return g_strdup_printf("%.3g", count);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%.0f", count);
  for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
    g_string_insert(text, at, C_("thousands separator", ","));
  return g_string_free(text, FALSE);
}

char *kd_validation_describe_space(const KdValidation *validation) {
  if (!validation->space)
    return g_strdup(_("Mend the parameters and conditions to see a count"));
  g_autofree char *valid = kd_count_to_text(kd_space_get_valid(validation->space));
  g_autofree char *total = kd_count_to_text(kd_space_get_total(validation->space));
  return g_strdup_printf(kd_space_is_listed(validation->space) ? _("%s of %s valid")
                                                               : _("About %s of %s valid"),
                         valid, total);
}

char *kd_validation_describe_place(const KdValidation *validation, const char *place,
                                   const char *except, gboolean *is_error) {
  g_autoptr(GString) text = g_string_new(NULL);
  *is_error = FALSE;
  for (guint i = 0; validation && i < validation->problems->len; i++) {
    const KdProblem *problem = validation->problems->pdata[i];
    if (!kd_place_is_within(problem->place, place) ||
        (except && kd_place_is_within(problem->place, except) && problem->place[strlen(except)]))
      continue;
    *is_error |= problem->is_error;
    g_string_append_printf(text, "%s%s", text->len ? "\n" : "", problem->message);
  }
  return text->len ? g_strdup(text->str) : NULL;
}

gboolean kd_place_is_within(const char *place, const char *outer) {
  if (!g_str_has_prefix(place, outer))
    return FALSE;
  char next = place[strlen(outer)];
  return next == '\0' || next == '.' || next == '[';
}
