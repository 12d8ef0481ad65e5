#include <glib/gi18n.h>
#include <stdio.h>

#include "base/error.h"
#include "cli/runners.h"

static void show_step(const char *step, gpointer data) {
  fprintf(stderr, "%s…\n", step);
}

static void print_json(const KdProject *project, const GPtrArray *kernels, const char *outcome) {
  g_autoptr(cJSON) json = cJSON_CreateObject();
  g_autofree char *path = g_filename_display_name(kd_project_get_path(project));
  cJSON_AddStringToObject(json, "project", path);
  cJSON_AddStringToObject(json, "kernel",
                          kd_project_get(project, "KernelSpecification.KernelName")->valuestring);
  cJSON_AddStringToObject(json, "tried", outcome);
  cJSON *names = cJSON_AddArrayToObject(json, "kernels");
  for (guint i = 0; i < kernels->len; i++)
    cJSON_AddItemToArray(names, cJSON_CreateString(((KdKernelEntry *)kernels->pdata[i])->name));
  g_autoptr(GPtrArray) notes = kd_proposal_list_notes(project);
  cJSON *list = cJSON_AddArrayToObject(json, "notes");
  for (guint i = 0; i < notes->len; i++) {
    const KdNote *note = notes->pdata[i];
    cJSON *item = cJSON_CreateObject();
    cJSON_AddStringToObject(item, "kind", kd_note_kind_names[note->kind]);
    cJSON_AddStringToObject(item, "place", note->place);
    cJSON_AddStringToObject(item, "subject", note->subject);
    cJSON_AddStringToObject(item, "text", note->text);
    cJSON_AddItemToArray(list, item);
  }
  kd_command_print_json(json);
}

static void print_notes(const GPtrArray *notes, KdNoteKind kind, const char *heading) {
  for (guint i = 0; i < notes->len; i++) {
    const KdNote *note = notes->pdata[i];
    /* The note on the whole project speaks for each array that the launch confirmed. */
    if (note->kind != kind || (kind == KD_NOTE_CONFIRMED && g_str_has_suffix(note->place, ".Size")))
      continue;
    if (heading)
      printf("\n%s\n", g_steal_pointer(&heading));
    printf("  %s%s%s\n", note->subject, *note->subject ? ": " : "", note->text);
  }
}

static void print_text(const KdProject *project, const GPtrArray *kernels) {
  g_autofree char *path = g_filename_display_name(kd_project_get_path(project));
  g_autofree char *size =
      kd_json_print(kd_project_get(project, "KernelSpecification.ProblemSize"), FALSE);
  printf(_("Wrote %s for %s, at the size %s.\n"), path,
         kd_project_get(project, "KernelSpecification.KernelName")->valuestring, size);
  const cJSON *item;
  cJSON_ArrayForEach (item, kd_project_get(project, "ConfigurationSpace.TuningParameters"))
    printf("  %s = %s\n", kd_json_string(item, "Name", ""), kd_json_string(item, "Values", ""));
  g_autoptr(GPtrArray) notes = kd_proposal_list_notes(project);
  print_notes(notes, KD_NOTE_CONFIRMED, _("Confirmed:"));
  print_notes(notes, KD_NOTE_GUESS, _("Guessed:"));
  print_notes(notes, KD_NOTE_NEEDED, _("Needed from you:"));
  if (kernels->len > 1)
    printf("\n%s\n", _("--kernel chooses among:"));
  for (guint i = 0; kernels->len > 1 && i < kernels->len; i++)
    printf("  %s\n", ((KdKernelEntry *)kernels->pdata[i])->signature);
}

/* Fails if the file has come into being meanwhile. */
static gboolean write_new(const KdProject *project, GError **error) {
  g_autoptr(GFile) file = g_file_new_for_path(kd_project_get_path(project));
  g_autoptr(GFileOutputStream) stream = g_file_create(file, G_FILE_CREATE_NONE, NULL, error);
  g_autofree char *text = kd_project_to_text(project);
  if (!stream)
    return FALSE;
  if (g_output_stream_write_all(G_OUTPUT_STREAM(stream), text, strlen(text), NULL, NULL, error) &&
      g_output_stream_close(G_OUTPUT_STREAM(stream), NULL, error))
    return TRUE;
  g_file_delete(file, NULL, NULL);
  return FALSE;
}

static gboolean check_output(const char *path, GError **error) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *name = g_filename_display_name(path);
  if (g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
    return kd_fail(error, KD_ERROR_INPUT, _("%s exists, and is never overwritten."), name);
  return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
         kd_fail(error, KD_ERROR_INPUT, _("The folder for %s does not exist."), name);
}

gboolean kd_command_new(GStrv *argv, GCancellable *interrupted, GError **error) {
  static const KdUsage usage = {
      .operand = N_("SOURCE"),
      .summary =
          N_("Proposes a project for a kernel’s source, and tries it: the kernel is compiled "
             "and launched.\nNo file is overwritten."),
      .details = N_("Example:\n  kdyno new transpose.cl && kdyno tune transpose.json"),
  };
  static const char *const outcomes[] = {[KD_TRIED_LAUNCHED] = "launched",
                                         [KD_TRIED_COMPILED] = "compiled",
                                         [KD_TRIED_FAILED] = "failed"};
  g_auto(KdTuneOptions) options = {0};
  g_autofree char *kernel = NULL;
  g_autofree char *output = NULL;
  gboolean as_json = FALSE, only_reads = FALSE;
  const GOptionEntry entries[] = {
      {"kernel", 0, 0, G_OPTION_ARG_STRING, &kernel, N_("The kernel, if the source has several"),
       N_("NAME")},
      {"output", 0, 0, G_OPTION_ARG_FILENAME, &output,
       N_("The project to write (default: beside the source)"), N_("PROJECT")},
      {"device", 0, 0, G_OPTION_ARG_STRING, &options.device, N_("A device from “kdyno devices”"),
       N_("ID")},
      {"no-try", 0, 0, G_OPTION_ARG_NONE, &only_reads, N_("Only read the source, and run nothing")},
      {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_("Print one JSON object")},
      {0},
  };
  if (!kd_runners_parse(argv, &usage, entries, &options.runners, error) ||
      (output && !check_output(output, error)))
    return FALSE;
  const char *source = (*argv)[1];
  g_cancellable_push_current(interrupted);
  g_autoptr(GPtrArray) kernels = kd_proposal_list_kernels(source, NULL, error);
  g_autoptr(KdProject) read =
      kernels && kernels->len > 0 ? kd_proposal_new_at(source, NULL, kernel, output, error) : NULL;
  g_cancellable_pop_current(interrupted);
  g_autofree char *name = g_filename_display_name(source);
  if (kernels && kernels->len == 0)
    return kd_fail(error, KD_ERROR_INPUT, _("%s defines no kernel."), name);
  if (!read)
    return FALSE;
  KdTried tried = KD_TRIED_COMPILED;
  g_autoptr(KdProject) project =
      only_reads ? g_steal_pointer(&read)
                 : kd_proposal_try(read, &options, show_step, NULL, &tried, interrupted, error);
  if (!project || !write_new(project, error))
    return FALSE;
  if (as_json)
    print_json(project, kernels, only_reads ? "read" : outcomes[tried]);
  else
    print_text(project, kernels);
  return tried != KD_TRIED_FAILED ||
         kd_fail(error, KD_ERROR_DEVICE, _("The project is written, but does not work yet."));
}
