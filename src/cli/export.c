#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/command.h"
#include "formats/export.h"
#include "results/winner.h"

static gboolean choose_objective(KdStore *store, KdRun *run, const char *name, GError **error) {
  g_autoptr(KdTable) table = kd_store_load_table(store, run, error);
  if (!table || !kd_winner_choose_objective(run, table, name, error))
    return FALSE;
  g_autoptr(KdScorer) scorer = kd_scorer_new(run->goal, run->parameters, error);
  if (scorer && kd_scorer_needs_power(scorer) && kd_winner_find(run, table).is_short)
    g_printerr("kdyno: %s\n", _("This choice rests on power readings too short for the sensor."));
  return scorer != NULL;
}

gboolean kd_command_export(GStrv *argv, GCancellable *interrupted, GError **error) {
  static const KdUsage usage = {
      .operand = N_("RESULTS"),
      .summary = N_("Writes out the latest run in a results file (matmul.kdyno)."),
      .details = N_("Formats:\n"
                    "  header        the winner as #define lines\n"
                    "  flags         the winner as -D options\n"
                    "  json          the winner and its time\n"
                    "  csv           every result, for a spreadsheet\n"
                    "  t4            every result with its samples, for other tuners\n"
                    "  kernel-tuner  every result, as a cache that Kernel Tuner replays"),
  };
  g_autofree char *format_name = NULL;
  g_autofree char *objective = NULL;
  g_autofree char *output = NULL;
  const GOptionEntry entries[] = {
      {"format", 0, 0, G_OPTION_ARG_STRING, &format_name, N_("One of the formats below"),
       N_("FORMAT")},
      {"objective", 0, 0, G_OPTION_ARG_STRING, &objective,
       N_("Pick the winner by time, energy, power or a metric"), N_("NAME")},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("Write this file, not standard output"),
       N_("FILE")},
      {0},
  };
  if (!kd_command_parse(argv, &usage, entries, error))
    return FALSE;
  if (!format_name)
    return kd_fail(error, KD_ERROR_INPUT, _("--format is missing. See “kdyno export --help”."));
  const KdExportFormat *format = kd_export_find_format(format_name, error);
  g_autoptr(KdStore) store = format ? kd_store_open((*argv)[1], KD_STORE_READ, error) : NULL;
  g_autoptr(KdRun) run = store ? kd_store_load_latest_run(store, error) : NULL;
  if (!run || (objective && !choose_objective(store, run, objective, error)))
    return FALSE;
  if (!run->checked)
    g_printerr("kdyno: %s\n", _("This run did not check outputs."));
  if (output)
    return kd_export_save(format, store, run, output, error);
  g_autoptr(GOutputStream) stream = g_unix_output_stream_new(STDOUT_FILENO, FALSE);
  return kd_export_write(format, store, run, stream, error);
}
