/* A configuration's build, from a stored project. Its files are not needed, so a results file
 * exports wherever it is. */

#include <glib/gi18n.h>

#include "formats/rebuild/rebuild-private.h"
#include "plan/unroll.h"
#include "t1/options.h"

/* An item of the outline, on its way to a rebuild. */
typedef struct {
  KdScope scope;        /* with the indices that it sees */
  guint n_repeats;      /* around it, and its own */
  KdStepRecipe *recipe; /* within the first item's */
  guint first, end;     /* its launch's formulas among the scope's */
  gboolean runs;
} Item;

static void read_flow(KdNode node, Item *item) {
  KdStepRecipe *recipe = item->recipe;
  item->scope.is_in_step = TRUE;
  recipe->condition = kd_scope_read_optional(&item->scope, kd_node_member(node, "Condition"),
                                             (KdWanted){KD_WANT_ANYTHING});
  if (item->n_repeats < KD_MOST_DEPTH)
    recipe->repeats =
        kd_scope_read_optional(&item->scope, kd_node_member(node, "Repeat"), KD_WANTED_REPEATS);
  if (!recipe->repeats)
    return;
  recipe->depth = item->n_repeats++;
  item->scope.indices[recipe->depth] = kd_node_text(kd_node_member(node, "Index"));
}

/* The workload gets a step with a program of its own, and no buffers. */
static void read_kernel(const KdKernelKeys *keys, Item *item, KdWorkload *workload) {
  static const char *const grid[] = {"grid_size_x", "grid_size_y", "grid_size_z", NULL};
  KdStepRecipe *recipe = item->recipe;
  KdStep *step = kd_step_new();
  recipe->step = step->program = workload->steps->len;
  g_ptr_array_add(workload->steps, step);
  g_ptr_array_add(workload->programs, kd_program_copy(&(KdProgram){keys->language}));
  recipe->kernel_name = g_strdup(kd_json_string(keys->owner.json, "KernelName", ""));
  recipe->options = kd_options_read(keys->options, &item->scope);
  item->first = item->scope.formulas->len;
  recipe->launch = kd_launch_recipe_read(keys, &item->scope);
  item->end = item->scope.formulas->len;
  for (guint i = item->first; i < item->end; i++)
    recipe->indices |= ((const KdFormula *)item->scope.formulas->pdata[i])->indices;
  /* Or each grid would count against the limit of builds. */
  g_autoptr(GPtrArray) none = g_ptr_array_new();
  recipe->usage =
      kd_macro_usage_new(&(KdUsageProgram){KD_USAGE_OTHER, none, none, none}, NULL, grid);
}

/* The caller frees the first item's recipe. */
static void read_items(const GPtrArray *outline, Item *items, KdWorkload *workload) {
  for (guint i = 0; i < outline->len; i++) {
    const KdOutlineItem *written = outline->pdata[i];
    const Item *group = &items[written->group];
    items[i] = (Item){group->scope, group->n_repeats, g_new0(KdStepRecipe, 1)};
    if (i > 0) {
      g_ptr_array_add(group->recipe->steps, items[i].recipe);
      read_flow(written->keys.owner, &items[i]);
    }
    if (written->is_group)
      items[i].recipe->steps = g_ptr_array_new_with_free_func((GDestroyNotify)kd_step_recipe_free);
    else
      read_kernel(&written->keys, &items[i], workload);
  }
}

/* Free the array. */
static GPtrArray *list_variants(const KdSchedule *schedule, const KdStepRecipe *recipe) {
  GPtrArray *variants = g_ptr_array_new();
  for (guint i = 0; !recipe->steps && i < schedule->variants->len; i++)
    if (((const KdVariant *)schedule->variants->pdata[i])->step == recipe->step)
      g_ptr_array_add(variants, schedule->variants->pdata[i]);
  return variants;
}

static void find_running(const GPtrArray *outline, Item *items, const KdSchedule *schedule) {
  for (guint i = outline->len; i-- > 0;) {
    g_autoptr(GPtrArray) variants = list_variants(schedule, items[i].recipe);
    items[i].runs |= variants->len > 0;
    items[((const KdOutlineItem *)outline->pdata[i])->group].runs |= items[i].runs;
  }
}

/* Under its key within the step, as in "LocalSize.X". */
static gboolean leave_key_to_index(KdRebuild *step, const KdFormula *formula) {
  const char *within = formula ? g_strrstr(formula->place, "].") : NULL;
  return within && kd_rebuild_leave_to_index(step, within + strlen("]."), formula);
}

static void describe_flow(KdRebuild *step, KdNode node, const Item *item) {
  guint64 repeats = 1;
  leave_key_to_index(step, item->recipe->condition);
  step->repeats = -1;
  if (!leave_key_to_index(step, item->recipe->repeats) &&
      kd_formula_eval_count(item->recipe->repeats, item->scope.trial, &repeats, NULL))
    step->repeats = (gint64)repeats;
  step->index = g_strdup(kd_node_text(kd_node_member(node, "Index")));
  step->swap = cJSON_Duplicate(kd_node_member(node, "Swap").json, TRUE);
}

static void describe_kernel(KdRebuild *rebuild, const KdKernelKeys *keys, const Item *item,
                            const KdSchedule *schedule) {
  g_autoptr(GPtrArray) variants = list_variants(schedule, item->recipe);
  const KdVariant *first = variants->pdata[0];
  rebuild->kernel_name = g_strdup(first->kernel_name);
  kd_rebuild_read_options(rebuild, keys, first);
  kd_rebuild_read_launch(rebuild, &item->recipe->launch, variants, &item->scope);
  for (guint i = item->first; i < item->end; i++)
    leave_key_to_index(rebuild, item->scope.formulas->pdata[i]);
  g_autoptr(GPtrArray) files = kd_rebuild_list_files(keys);
  for (guint i = 0; i < files->len; i++)
    g_ptr_array_add(rebuild->files, g_strdup(files->pdata[i]));
}

static void leave_grid_to_divisors(KdRebuild *rebuild) {
  if (!rebuild->divisors[0])
    return;
  memset(rebuild->grid, 0, sizeof rebuild->grid);
  for (guint i = rebuild->macros->len; i-- > 0;) {
    const KdMacro *macro = rebuild->macros->pdata[i];
    if (macro->is_unused && g_str_has_prefix(macro->name, "grid_size_"))
      g_ptr_array_remove_index(rebuild->macros, i);
  }
}

static void describe_code(KdRebuild *rebuild, const KdRebuildInput *input,
                          const GPtrArray *sources) {
  if (kd_language_is_python(rebuild->language))
    return;
  kd_rebuild_read_sources(rebuild, sources);
  if (kd_language_is_shader(rebuild->language))
    kd_rebuild_find_constants(rebuild, sources);
  if (input->run->checks_version == 0)
    kd_rebuild_find_overruled(rebuild, sources);
  else
    kd_rebuild_find_edits(rebuild, sources, input->use);
  if (input->use == KD_REBUILD_VARIANT)
    leave_grid_to_divisors(rebuild);
}

static void describe_items(KdRebuild *whole, const KdRebuildInput *input, const GPtrArray *outline,
                           Item *items, const KdSchedule *schedule) {
  g_autoptr(GPtrArray) sources = kd_rebuild_share_out_sources(outline, input->sources);
  find_running(outline, items, schedule);
  for (guint i = 0; i < outline->len; i++) {
    const KdOutlineItem *written = outline->pdata[i];
    KdRebuild *rebuild = i ? kd_rebuild_add_step(whole, input->run, written) : whole;
    rebuild->has_project = TRUE;
    rebuild->language = written->keys.language;
    if (!items[i].runs)
      continue;
    if (i > 0)
      describe_flow(rebuild, written->keys.owner, &items[i]);
    kd_rebuild_read_arguments(rebuild, written->keys.owner, &items[i].scope);
    if (written->is_group)
      continue;
    kd_rebuild_add_parameters(rebuild, input->run, input->choices);
    describe_kernel(rebuild, &written->keys, &items[i], schedule);
    describe_code(rebuild, input, sources->pdata[i]);
  }
}

gboolean kd_rebuild_read_project(KdRebuild *rebuild, const KdRebuildInput *input, GError **error) {
  g_autoptr(KdProject) project =
      kd_project_new_from_text(_("The run’s project"), input->project, error);
  if (!project)
    return FALSE;
  g_auto(KdReader) reader = kd_reader_start(project, NULL);
  KdNode kernel = kd_node_member(kd_reader_root(&reader), "KernelSpecification");
  g_autoptr(GPtrArray) outline = kd_outline_read(kernel);
  GPtrArray *parameters = input->run->parameters;
  g_auto(KdScope) scope =
      kd_scope_new(&(KdSpaceReading){parameters, .baseline = (KdChoice *)input->choices});
  g_autoptr(KdWorkload) workload = kd_workload_new();
  g_autofree Item *items = g_new0(Item, outline->len);
  KdRecipe *recipe = g_new0(KdRecipe, 1);
  recipe->size = kd_size_recipe_read(kd_node_member(kernel, "ProblemSize"), &scope);
  items[0].scope = scope;
  read_items(outline, items, workload);
  recipe->tuned = items[0].recipe;
  g_autoptr(KdSchedule) schedule = kd_reader_finish(&reader, NULL, error)
                                       ? kd_recipe_make_schedule(recipe, recipe->tuned, workload,
                                                                 parameters, input->choices, error)
                                       : NULL;
  if (schedule)
    describe_items(rebuild, input, outline, items, schedule);
  kd_recipe_free(recipe);
  return schedule != NULL;
}
