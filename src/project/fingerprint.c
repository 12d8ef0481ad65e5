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
  /* Its variant is the baseline's, so its job and its recipe are taken instead. */
  untimed.reference = NULL;
  if (job->reference)
    add_job(checksum, job->reference->job);
  g_autoptr(cJSON) json = kd_record_to_json(&kd_job_type, &untimed);
  g_autofree char *text = kd_json_print(json, FALSE);
  add_text(checksum, text);
}

static void add_kernel(GChecksum *checksum, const KdKernelRecipe *kernel) {
  add_text(checksum, kernel->kernel_name);
  add_number(checksum, kernel->launch.global_counts_blocks);
  for (guint axis = 0; axis < KD_AXES; axis++)
    add_number(checksum, kernel->launch.divisors[axis]->len);
  add_number(checksum, kernel->options.words->len);
  for (guint i = 0; i < kernel->options.words->len; i++)
    add_text(checksum, kernel->options.words->pdata[i]);
}

/* The job has only a struct's size, and its formulas do not say where their results go. */
static void add_fields(GChecksum *checksum, const GArray *fields) {
  for (guint i = 0; fields && i < fields->len; i++) {
    const KdStructField *field = &g_array_index(fields, KdStructField, i);
    add_number(checksum, field->offset);
    add_number(checksum, field->formula->wanted.element);
    add_number(checksum, field->formula->wanted.lanes);
    add_number(checksum, field->formula->wanted.is_complex);
  }
}

static void add_recipe(GChecksum *checksum, const KdRecipe *recipe) {
  add_kernel(checksum, &recipe->main);
  if (recipe->reference.kernel_name)
    add_kernel(checksum, &recipe->reference);
  for (guint i = 0; i < recipe->shapes->len; i++) {
    const KdArgumentShape *shape = &g_array_index(recipe->shapes, KdArgumentShape, i);
    add_fields(checksum, shape->fields);
    if (shape->bytes)
      add_data(checksum, g_bytes_get_data(shape->bytes, NULL), g_bytes_get_size(shape->bytes));
  }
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
  add_number(checksum, plan->checked);
  add_number(checksum, plan->iterations);
  add_job(checksum, plan->job);
  add_recipe(checksum, plan->recipe);
  add_files(checksum, files);
  return g_strdup(g_checksum_get_string(checksum));
}
