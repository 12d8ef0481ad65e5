#include "project/plan.h"

#include <glib/gi18n.h>

#include "project/check.h"
#include "project/fingerprint.h"
#include "project/includes.h"
#include "project/keys.h"
#include "project/recipe.h"
#include "project/settings.h"
#include "project/unused.h"

KdSpace *kd_project_read_space(const KdProject *project, GPtrArray *problems,
                               GCancellable *cancellable, GError **error) {
  g_auto(KdReader) reader = kd_reader_start(project, problems);
  KdNode root = kd_reader_root(&reader);
  kd_keys_check_space(kd_node_member(root, "ConfigurationSpace"));
  g_auto(KdSpaceReading) reading = kd_space_reading_new(root, FALSE, cancellable);
  return kd_reader_finish(&reader, cancellable, error) ? g_steal_pointer(&reading.space) : NULL;
}

static void read_options(KdNode list, GPtrArray *options) {
  for (KdNode item = kd_node_first_or_self(list); item.json; item = kd_node_next(item)) {
    const char *text = kd_node_text(item);
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) error = NULL;
    if (text && !g_shell_parse_argv(text, NULL, &words, &error) &&
        error->code != G_SHELL_ERROR_EMPTY_STRING)
      kd_node_fail(item, "%s", error->message);
    for (char **word = words; word && *word; word++)
      if (**word)
        g_ptr_array_add(options, g_strdup(*word));
  }
}

/* Kernel Tuner also looks in the folder above, and its users' projects rely on that. */
static const KdFile *read_kernel_file(KdNode kernel, KdFiles *files) {
  KdNode node = kd_node_member(kernel, "KernelFile");
  if (cJSON_IsString(node.json) && kd_node_member(kernel, "ProblemSize").json) {
    g_autofree char *beside = kd_project_resolve(files->project, node.json->valuestring);
    g_autofree char *name = g_build_filename("..", node.json->valuestring, NULL);
    g_autofree char *above = kd_project_resolve(files->project, name);
    if (!kd_project_has_file(files->project, beside) && kd_project_has_file(files->project, above))
      return kd_files_add(files, above, (KdReach){.is_sent = TRUE}, TRUE, node);
  }
  return kd_files_add_named(files, node, TRUE);
}

static gboolean is_relative_command(const char *command) {
  return command && strchr(command, '/') && !g_path_is_absolute(command);
}

static void read_compiler(KdNode node, KdJob *job, KdFiles *files) {
  if (node.json && !kd_language_is_host(job->language)) {
    kd_node_warn(node, _("this is ignored: the device's driver compiles %s"),
                 kd_language_names[job->language]);
    return;
  }
  job->compiler = g_strdup(kd_node_text(node));
  /* A wrapper script in the project can change without any change of version. */
  if (is_relative_command(job->compiler)) {
    g_autofree char *path = kd_project_resolve(files->project, job->compiler);
    kd_files_add(files, path, (KdReach){0}, FALSE, node);
  }
}

static void read_sources(KdNode kernel, KdPlan *plan, KdFiles *files, const GPtrArray *parameters,
                         GCancellable *cancellable) {
  KdNode name = kd_node_member(kernel, "KernelName");
  plan->kernel_name = g_strdup(kd_node_require(name) ? kd_node_text(name) : NULL);
  const KdFile *source = read_kernel_file(kernel, files);
  read_compiler(kd_node_member(kernel, "Compiler"), plan->job, files);
  read_options(kd_node_member(kernel, "CompilerOptions"), plan->recipe->options);
  if (!source)
    return;
  plan->job->source_label = g_strdup(source->label);
  kd_includes_follow(files, plan->recipe->options, parameters, kd_node_member(kernel, "KernelFile"),
                     cancellable);
}

static void read_kernel(KdNode kernel, KdPlan *plan, KdFiles *files, const KdSpaceReading *reading,
                        GCancellable *cancellable) {
  KdJob *job = plan->job;
  KdRecipe *recipe = plan->recipe;
  KdNode language = kd_node_member(kernel, "Language");
  kd_node_require(language);
  job->language = kd_node_choice(language, kd_language_names, KD_LANGUAGE_OPENCL);
  read_sources(kernel, plan, files, reading->parameters, cancellable);

  g_auto(KdScope) scope = kd_scope_new(reading);
  recipe->formulas = g_ptr_array_ref(scope.formulas);
  kd_launch_read(&recipe->launch, kernel, job->language, &scope);
  KdFillContext context = {&scope, files, job->language, recipe->launch.has_problem_size};
  recipe->shapes = kd_arguments_read(kd_node_member(kernel, "Arguments"), job->arguments, &context);
  plan->checked = kd_check_read(kernel, job, recipe->shapes, &context);
  kd_settings_read_run(kernel, plan);
}

static void rename_raw_file(KdFill *fill, const KdFiles *files) {
  if (!fill || fill->kind != KD_FILL_RAW_FILE)
    return;
  g_autofree char *label = fill->source;
  fill->source = kd_files_get_name(files, label);
}

/* Turns the job's labels into the names that the runner knows. */
static void lay_out_files(KdPlan *plan, const KdFiles *files) {
  KdJob *job = plan->job;
  plan->files = kd_files_list_sent(files);
  job->directory = kd_files_get_name(files, ".");
  job->source = kd_files_get_name(files, job->source_label);
  for (guint i = 0; i < job->arguments->len; i++) {
    KdArgument *argument = job->arguments->pdata[i];
    rename_raw_file(argument->fill, files);
    rename_raw_file(argument->expected, files);
  }
  if (is_relative_command(job->compiler)) {
    g_autofree char *relative = job->compiler;
    job->compiler = kd_project_resolve(files->project, relative);
  }
}

KdPlan *kd_plan_new(const KdProject *project, GPtrArray *problems, GCancellable *cancellable,
                    GError **error) {
  g_auto(KdReader) reader = kd_reader_start(project, problems);
  g_auto(KdFiles) files = kd_files_new(project);
  g_autoptr(KdPlan) plan = g_new0(KdPlan, 1);
  plan->job = kd_job_new();
  plan->recipe = g_new0(KdRecipe, 1);
  plan->recipe->options = g_ptr_array_new_with_free_func(g_free);

  KdNode root = kd_reader_root(&reader);
  kd_keys_check_project(root);
  g_auto(KdSpaceReading) reading = kd_space_reading_new(root, TRUE, cancellable);
  KdNode kernel = kd_node_member(root, "KernelSpecification");
  if (kd_node_require_object(kernel))
    read_kernel(kernel, plan, &files, &reading, cancellable);
  kd_settings_read_search(root, plan);
  if (!kd_reader_finish(&reader, cancellable, error))
    return NULL;

  plan->space = g_steal_pointer(&reading.space);
  plan->baseline = g_steal_pointer(&reading.baseline);
  plan->goal = kd_goal_new();
  plan->baseline_is_named = reading.baseline_is_named;
  plan->project_text = kd_project_to_text(project);
  kd_unused_warn(kd_node_member(kd_node_member(root, "ConfigurationSpace"), "TuningParameters"),
                 plan, &files);
  plan->fingerprint = kd_fingerprint_compute(plan, &files);
  lay_out_files(plan, &files);
  return g_steal_pointer(&plan);
}

static void recipe_free(KdRecipe *recipe) {
  kd_launch_clear(&recipe->launch);
  g_clear_pointer(&recipe->formulas, g_ptr_array_unref);
  g_clear_pointer(&recipe->shapes, g_array_unref);
  g_ptr_array_unref(recipe->options);
  g_free(recipe);
}

void kd_plan_free(KdPlan *plan) {
  if (!plan)
    return;
  g_clear_pointer(&plan->space, kd_space_unref);
  g_clear_pointer(&plan->files, g_ptr_array_unref);
  kd_job_free(plan->job);
  recipe_free(plan->recipe);
  g_free(plan->project_text);
  g_free(plan->kernel_name);
  g_free(plan->fingerprint);
  g_free(plan->baseline);
  g_free(plan->device_id);
  g_free(plan->device_name);
  g_clear_pointer(&plan->goal, kd_goal_free);
  g_free(plan);
}
