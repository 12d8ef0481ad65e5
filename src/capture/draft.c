#include "capture/draft.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/error.h"
#include "base/tree.h"
#include "propose/draft.h"
#include "propose/probe.h"
#include "source/code.h"

enum { LONGEST_STEM = 100 };

void kd_capture_draft_free(KdCaptureDraft *draft) {
  if (draft->files && !draft->is_saved)
    kd_tree_remove(draft->files);
  g_ptr_array_unref(draft->launches);
  g_free(draft->path);
  g_free(draft->files);
  g_free(draft->source);
  g_ptr_array_unref(draft->options);
  g_ptr_array_unref(draft->warnings);
  g_ptr_array_unref(draft->knobs);
  g_clear_pointer(&draft->flow, kd_flow_free);
  g_clear_pointer(&draft->signature, kd_signature_free);
  g_clear_pointer(&draft->top, kd_top_level_free);
  g_clear_pointer(&draft->expansion, kd_expansion_free);
  g_free(draft);
}

static gboolean read_launches(KdCaptureDraft *draft, const KdCapturedKernel *kernel,
                              GError **error) {
  for (guint i = 0; i < kernel->snapshots->len; i++) {
    g_autoptr(KdCapturedLaunch) launch = kd_captured_launch_read(
        kernel->snapshots->pdata[i], g_array_index(kernel->numbers, guint64, i), error);
    if (!launch)
      return FALSE;
    gboolean fits = TRUE;
    for (guint k = 0; k < draft->launches->len; k++)
      fits &= kd_captured_launches_differ_in_size(draft->launches->pdata[k], launch);
    if (fits)
      g_ptr_array_add(draft->launches, g_steal_pointer(&launch));
    else
      g_ptr_array_add(draft->warnings,
                      g_strdup_printf(_("Launch %zu is left out: another size needs another grid, "
                                        "with the same program, block and kinds of arguments."),
                                      (gsize)launch->number));
  }
  return TRUE;
}

static void warn_of_missing(KdCaptureDraft *draft, const KdCaptureRequest *request,
                            const GArray *numbers) {
  for (guint i = 0; i < request->n_launches; i++) {
    gboolean is_there = FALSE;
    for (guint k = 0; k < numbers->len; k++)
      is_there |= g_array_index(numbers, guint64, k) == request->launches[i];
    if (!is_there)
      g_ptr_array_add(draft->warnings,
                      g_strdup_printf(_("Launch %zu did not happen, or its data did not fit."),
                                      (gsize)request->launches[i]));
  }
}

/* Nothing is overwritten. Making the folder claims the name. */
static gboolean choose_paths(KdCaptureDraft *draft, const char *output, GError **error) {
  g_autofree char *word = kd_kernel_name_get_word(draft->name);
  g_strcanon(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');
  word[MIN(strlen(word), LONGEST_STEM)] = '\0';
  for (guint number = 1; !draft->files; number++) {
    g_autofree char *stem =
        g_strdup_printf(number > 1 ? "%s/%s-%u" : "%s/%s", output, word, number);
    g_autofree char *path = g_strconcat(stem, ".json", NULL);
    g_autofree char *files = g_strconcat(stem, ".files", NULL);
    GStatBuf facts;
    if (g_lstat(path, &facts) == 0)
      continue;
    if (g_mkdir(files, 0700) == 0) {
      draft->path = g_steal_pointer(&path);
      draft->files = g_steal_pointer(&files);
    } else if (errno != EEXIST) {
      return kd_fail(error, KD_ERROR_OUTPUT, _("Its project cannot be written: %s"),
                     g_strerror(errno));
    }
  }
  return TRUE;
}

gboolean kd_capture_draft_write_file(const KdCaptureDraft *draft, const char *name,
                                     const char *data, gsize size, GError **error) {
  g_autofree char *path = g_build_filename(draft->files, name, NULL);
  g_autofree char *folder = g_path_get_dirname(path);
  g_mkdir_with_parents(folder, 0700);
  return g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                  error);
}

/* The reader keeps a number's name only if the text defines it. Gives the other options. */
static GPtrArray *move_numbers_into_text(const KdCaptureDraft *draft, KdProject *project) {
  GPtrArray *others = g_ptr_array_new();
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < draft->options->len; i++) {
    g_auto(GStrv) parts =
        g_regex_split_simple("\\A-D(\\w+)=(\\d+)\\z", draft->options->pdata[i], G_REGEX_RAW, 0);
    if (g_strv_length(parts) > 2)
      g_string_append_printf(text, "#define %s %s\n", parts[1], parts[2]);
    else
      g_ptr_array_add(others, draft->options->pdata[i]);
  }
  g_autofree char *source = NULL;
  if (g_file_get_contents(draft->source, &source, NULL, NULL)) {
    g_autofree char *plain = kd_code_unwrap(source);
    kd_project_set_unsaved(project, draft->source, g_string_append(text, plain)->str);
  }
  return others;
}

static gboolean read_source(KdCaptureDraft *draft, GError **error) {
  g_autoptr(KdProject) project = kd_capture_draft_begin_project(draft);
  g_autoptr(GPtrArray) options = move_numbers_into_text(draft, project);
  draft->expansion = kd_expansion_new(project, draft->source, draft->language, options, error);
  if (!draft->expansion)
    return FALSE;
  draft->top = kd_top_level_new(draft->expansion, draft->language);
  g_autofree char *word = kd_kernel_name_get_word(draft->name);
  for (guint i = 0; i < draft->top->functions->len && !draft->function; i++) {
    const KdSourceFunction *function = draft->top->functions->pdata[i];
    if (function->is_kernel && kd_token_is(function->name, word))
      draft->function = function;
  }
  return TRUE;
}

KdCaptureDraft *kd_capture_draft_new(const KdCapture *capture, const KdCapturedKernel *kernel,
                                     GError **error) {
  g_autoptr(KdCaptureDraft) draft = g_new(KdCaptureDraft, 1);
  *draft = (KdCaptureDraft){
      kernel->is_cuda ? KD_LANGUAGE_CUDA : KD_LANGUAGE_OPENCL,
      kernel->name,
      g_ptr_array_new_with_free_func((GDestroyNotify)kd_captured_launch_free),
      .options = g_ptr_array_new_with_free_func(g_free),
      .warnings = g_ptr_array_new_with_free_func(g_free),
      .launch_ms = kernel->launch_ms,
      .knobs = g_ptr_array_new_with_free_func((GDestroyNotify)kd_knob_free),
  };
  g_autofree char *output = g_path_get_dirname(capture->folder);
  warn_of_missing(draft, capture->request, kernel->numbers);
  gboolean ok = read_launches(draft, kernel, error) && choose_paths(draft, output, error) &&
                kd_capture_draft_write_sources(draft, capture->request, error) &&
                read_source(draft, error);
  return ok ? g_steal_pointer(&draft) : NULL;
}

KdProject *kd_capture_draft_ask_types(const KdCaptureDraft *draft) {
  g_autoptr(KdSignature) signature =
      draft->function ? kd_top_level_read_signature(draft->top, draft->function) : NULL;
  g_autofree char *source = NULL;
  if (!signature || !g_file_get_contents(draft->source, &source, NULL, NULL))
    return NULL;
  g_autofree char *plain = kd_code_unwrap(source);
  g_autofree char *probe = kd_probe_write(draft->language, signature, draft->name);
  g_autofree char *text = g_strconcat(plain, probe, NULL);
  KdProject *project = kd_capture_draft_begin_project(draft);
  kd_project_set_unsaved(project, draft->source, text);
  kd_project_set(project, "ConfigurationSpace.TuningParameters[0]",
                 kd_tunable_to_json(KD_GEOMETRY_PARAMETER, "[1]", 1));
  kd_project_set(project, "KernelSpecification.GlobalSize.X",
                 cJSON_CreateString(KD_GEOMETRY_PARAMETER));
  kd_project_set(project, "KernelSpecification.LocalSize.X", cJSON_CreateString("1"));
  return project;
}

void kd_capture_draft_read(KdCaptureDraft *draft, const char *log) {
  g_autoptr(KdLessons) lessons = kd_lessons_new();
  if (log)
    kd_probe_read(log, lessons->types);
  KdDraft proposal = {draft->language, .lessons = lessons, .source = draft->expansion,
                      .top = draft->top, .kernel = draft->function};
  kd_draft_read_types(&proposal);
  draft->signature = proposal.signature;
  /* The reader may have taken another branch than the compiler, or another overload. */
  if (draft->signature &&
      draft->signature->parameters->len != kd_capture_draft_get_launch(draft, 0)->arguments->len)
    g_clear_pointer(&draft->signature, kd_signature_free);
  if (draft->signature)
    draft->flow = kd_flow_new(draft->expansion, draft->top, draft->function, draft->signature,
                              lessons->foreign);
  kd_knobs_list(draft);
}

gboolean kd_capture_draft_save(KdCaptureDraft *draft, const KdProject *project, GError **error) {
  g_autofree char *text = kd_project_to_text(project);
  draft->is_saved =
      g_file_set_contents_full(draft->path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
  return draft->is_saved;
}
