#include "project/fingerprint.h"

#include "project/recipe.h"

static void add_number(GChecksum *checksum, guint64 number) {
  guint64 bytes = GUINT64_TO_LE(number);
  g_checksum_update(checksum, (const guchar *)&bytes, sizeof bytes);
}

/* The length keeps neighbouring items from running together. */
static void add_data(GChecksum *checksum, gconstpointer data, gsize size) {
  add_number(checksum, size);
  g_checksum_update(checksum, data, (gssize)size);
}

static void add_text(GChecksum *checksum, const char *text) {
  add_data(checksum, text, strlen(text));
}

/* Taking the whole record means that a new field cannot be forgotten. */
static void add_job(GChecksum *checksum, const KdJob *job) {
  KdJob untimed = *job;
  untimed.launch_timeout_s = 0;
  untimed.compile_timeout_s = 0;
  g_autoptr(cJSON) json = kd_record_to_json(&kd_job_type, &untimed);
  g_autofree char *text = kd_json_print(json, FALSE);
  add_text(checksum, text);
}

static void add_recipe(GChecksum *checksum, const KdRecipe *recipe) {
  add_number(checksum, recipe->launch.global_counts_blocks);
  for (guint axis = 0; axis < KD_AXES; axis++)
    add_number(checksum, recipe->launch.divisors[axis]->len);
  add_number(checksum, recipe->options->len);
  for (guint i = 0; i < recipe->options->len; i++)
    add_text(checksum, recipe->options->pdata[i]);
  add_number(checksum, recipe->formulas->len);
  for (guint i = 0; i < recipe->formulas->len; i++) {
    const KdFormula *formula = recipe->formulas->pdata[i];
    add_text(checksum, formula->place);
    add_text(checksum, kd_expr_get_text(formula->expr));
  }
}

static int compare_labels(gconstpointer a, gconstpointer b) {
  const KdFile *first = *(const KdFile *const *)a;
  const KdFile *second = *(const KdFile *const *)b;
  return strcmp(first->label, second->label);
}

/* Sorted, since the order of a parameter's values can decide which header is found first. */
static void add_files(GChecksum *checksum, const KdFiles *files) {
  g_autoptr(GPtrArray) sorted = g_ptr_array_new();
  g_ptr_array_extend(sorted, files->found, NULL, NULL);
  g_ptr_array_sort(sorted, compare_labels);
  for (guint i = 0; i < sorted->len; i++) {
    const KdFile *file = sorted->pdata[i];
    add_text(checksum, file->label);
    add_data(checksum, g_bytes_get_data(file->contents, NULL), g_bytes_get_size(file->contents));
  }
}

char *kd_fingerprint_compute(const KdPlan *plan, const KdFiles *files) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  add_text(checksum, plan->kernel_name);
  add_number(checksum, plan->checked);
  add_number(checksum, plan->iterations);
  add_job(checksum, plan->job);
  add_recipe(checksum, plan->recipe);
  add_files(checksum, files);
  return g_strdup(g_checksum_get_string(checksum));
}
