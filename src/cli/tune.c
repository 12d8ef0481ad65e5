#include <glib/gi18n.h>
#include <stdio.h>

#include "base/error.h"
#include "cli/command.h"
#include "cli/events.h"
#include "cli/progress.h"
#include "cli/runners.h"
#include "cli/sizes.h"
#include "client/client.h"
#include "search/search.h"

enum { LARGEST_POPULATION = 10000 };

/* GOption does not read make's "-j8". */
static void spell_out_jobs(GStrv argv) {
  for (; *argv && !g_str_equal(*argv, "--"); argv++) {
    if (!g_str_has_prefix(*argv, "-j") || !g_ascii_isdigit((*argv)[2]))
      continue;
    g_autofree char *joined = *argv;
    *argv = g_strconcat("--jobs=", joined + 2, NULL);
  }
}

/* Limits of different kinds hold together. */
static gboolean parse_budgets(GStrv texts, KdBudget *budget, GError **error) {
  for (; texts && *texts; texts++) {
    KdBudget one;
    if (!kd_budget_parse(*texts, &one, error))
      return FALSE;
    budget->configurations = one.configurations ?: budget->configurations;
    budget->seconds = one.seconds ?: budget->seconds;
    budget->fraction = one.fraction ?: budget->fraction;
  }
  return TRUE;
}

static gboolean parse_options(GStrv *argv, KdTuneOptions *options, gboolean *as_json,
                              gboolean *as_events, GError **error) {
  static const KdUsage usage = {
      .operand = N_("PROJECT"),
      .operand_is_optional = TRUE,
      .summary = N_("Compiles, checks and times a project’s configurations, and prints the best."),
      .details =
          N_("Every result is stored at once, so the same command resumes a stopped run.\n"
             "Results are reused until the source, what it is built with, the arguments, the\n"
             "device or its speed change.\n\n"
             "Example:\n  kdyno tune matmul.json --budget 90s\n"
             "  kdyno export matmul.kdyno --format header --output tuned.h"),
  };
  g_auto(GStrv) budgets = NULL;
  g_autofree char *size = NULL;
  g_autofree char *seed = NULL;
  g_autofree char *copies = NULL;
  g_autofree char *jobs = NULL;
  g_autofree char *population = NULL;
  g_autofree char *timeout = NULL;
  g_autofree char *names = g_strjoinv(", ", (GStrv)kd_search_list_strategies());
  g_autofree char *strategies = g_strdup_printf(_("One of %s (default: auto)"), names);
  const GOptionEntry entries[] = {
      {"device", 0, 0, G_OPTION_ARG_STRING, &options->device,
       N_("A device from “kdyno devices”, or several: cuda:0,cuda:1 or cuda:all"), N_("ID")},
      {"strategy", 0, 0, G_OPTION_ARG_STRING, &options->strategy, strategies, N_("NAME")},
      {"budget", 0, 0, G_OPTION_ARG_STRING_ARRAY, &budgets,
       N_("Stop after so many configurations, so long, or that share of the space"), "200|90s|10%"},
      {"size", 0, 0, G_OPTION_ARG_STRING, &size,
       N_("Tune at this problem size alone, such as 4096 or 512x512"), N_("SIZE")},
      {"seed", 0, 0, G_OPTION_ARG_STRING, &seed, N_("Seed of the search’s random choices"), "N"},
      {"population", 0, 0, G_OPTION_ARG_STRING, &population,
       N_("Members of genetic, particle-swarm or differential-evolution"), "N"},
      {"objective", 0, 0, G_OPTION_ARG_STRING, &options->objective,
       N_("time (the default), energy, another figure or a metric; up to three for their front"),
       N_("NAME[,NAME]")},
      {"power", 0, 0, G_OPTION_ARG_STRING, &options->power,
       N_("Whose power is measured over a full window (default: finalists)"), "finalists|all|none"},
      {"allow-device-settings", 0, 0, G_OPTION_ARG_NONE, &options->may_change_device,
       N_("Let the project set the GPU’s clocks and power limit")},
      {"timeout", 0, 0, G_OPTION_ARG_STRING, &timeout, N_("The longest that one launch may take"),
       N_("SECONDS")},
      {"jobs", 'j', 0, G_OPTION_ARG_STRING, &jobs, N_("Compilers at once (default: one per core)"),
       "N"},
      {"runners", 0, 0, G_OPTION_ARG_STRING, &copies, N_("Start each runner so many times"), "N"},
      {"results", 0, 0, G_OPTION_ARG_FILENAME, &options->results_path,
       N_("Where results are kept (default: beside the project)"), N_("FILE")},
      {"fresh", 0, 0, G_OPTION_ARG_NONE, &options->fresh, N_("Reuse no earlier result")},
      {"no-warm-start", 0, 0, G_OPTION_ARG_NONE, &options->no_warm_start,
       N_("Take no guidance from results of another source, device or size")},
      {"replay", 0, 0, G_OPTION_ARG_FILENAME, &options->replay_path,
       N_("Search a recording, in place of a project and a device"), N_("RECORDING")},
      {"adopt", 0, 0, G_OPTION_ARG_FILENAME, &options->adopted_path,
       N_("Take a recording’s results where a sample holds, and measure the rest"),
       N_("RECORDING")},
      {"time-wrong", 0, 0, G_OPTION_ARG_NONE, &options->times_wrong,
       N_("Take samples of configurations with wrong outputs too")},
      {"keep-going", 0, 0, G_OPTION_ARG_NONE, &options->keep_going,
       N_("Go on even if everything fails in the same way")},
      {"json", 0, 0, G_OPTION_ARG_NONE, as_json, N_("Print one JSON object")},
      {"events", 0, 0, G_OPTION_ARG_NONE, as_events, N_("Print a line of JSON for each event")},
      {"ask", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->asked_figures,
       N_("With --events, read this figure of each measurement from standard input"), N_("NAME")},
      {0},
  };
  spell_out_jobs(*argv);
  if (!kd_runners_parse(argv, &usage, entries, &options->runners, error) ||
      (size && !kd_size_parse(size, &options->size, error)) ||
      !parse_budgets(budgets, &options->budget, error) ||
      !kd_command_parse_whole("--runners", copies, 1, KD_MOST_RUNNERS, &options->runner_copies,
                              error) ||
      !kd_command_parse_whole("--population", population, 1, LARGEST_POPULATION,
                              &options->population, error) ||
      !kd_command_parse_whole("--seed", seed, 0, G_MAXUINT32, &options->seed, error) ||
      !kd_command_parse_whole("--jobs", jobs, 1, KD_MOST_COMPILERS, &options->jobs, error))
    return FALSE;
  if (!(*argv)[1] && !options->replay_path)
    return kd_fail(error, KD_ERROR_INPUT, _("PROJECT is missing. See “kdyno tune --help”."));
  if ((*argv)[1] && options->replay_path)
    return kd_fail(error, KD_ERROR_INPUT,
                   _("Give a project or --replay, not both: a recording has its own space."));
  if (size && options->replay_path)
    return kd_fail(error, KD_ERROR_INPUT,
                   _("A recording has its own size, so --size cannot apply."));
  if (options->asked_figures && (!*as_events || options->replay_path))
    return kd_fail(error, KD_ERROR_INPUT, _("--ask needs --events and a project."));
  options->has_seed = seed != NULL;
  if (options->power &&
      !g_strv_contains((const char *[]){"finalists", "all", "none", NULL}, options->power))
    return kd_fail(error, KD_ERROR_INPUT, _("--power takes finalists, all or none, not “%s”."),
                   options->power);
  return kd_command_parse_timeout(timeout, &options->timeout_s, error);
}

/* Runners that are refused alike have said why by the time that the last one fails. */
static void drop_repeated_cause(const KdProgressLine *line, GError *error) {
  if (line->run || g_strcmp0(error->message, line->last_notice) != 0)
    return;
  g_free(error->message);
  error->message = g_strdup(_("No runner is left."));
}

gboolean kd_command_tune(GStrv *argv, GCancellable *interrupted, GError **error) {
  g_auto(KdTuneOptions) options = {0};
  gboolean as_json = FALSE;
  gboolean as_events = FALSE;
  if (!parse_options(argv, &options, &as_json, &as_events, error))
    return FALSE;
  g_autoptr(KdProject) project =
      options.replay_path ? NULL : kd_command_load_project((*argv)[1], error);
  if (!project && !options.replay_path)
    return FALSE;

  KdProgressLine line = {0};
  g_auto(KdSeriesOutcome) outcome = {0};
  KdEvents events = {options.asked_figures, interrupted};
  gboolean finished =
      kd_tune(project, &options, as_events ? &kd_events_observer : &kd_progress_line_observer,
              as_events ? (gpointer)&events : &line, interrupted, &outcome, error);
  if (!finished)
    drop_repeated_cause(&line, *error);
  kd_progress_line_clear(&line);
  if (outcome.series->runs->len == 0)
    return FALSE;

  if (!finished && g_cancellable_is_cancelled(interrupted) && project)
    fputs(_("Stopped. The results so far are stored, and the same command goes on from here.\n"),
          stderr);
  if (g_error_matches(*error, KD_ERROR, KD_ERROR_RUNNER))
    fputs(_("No runner is left. The results so far are stored, and the same command goes on from "
            "here.\n"),
          stderr);
  if (as_json || as_events) {
    g_autoptr(cJSON) json = kd_sizes_to_json(&outcome);
    g_autofree char *beside = project ? kd_project_get_results_path(project) : NULL;
    g_autoptr(GError) unread = NULL;
    if (project &&
        !kd_sizes_add_builds(json, outcome.series,
                             options.results_path ? options.results_path : beside, &unread))
      fprintf(stderr, "kdyno: %s\n", unread->message);
    if (as_events)
      kd_events_conclude(&events, outcome.series, json);
    else
      kd_command_print_json(json);
  } else {
    kd_sizes_print(&outcome);
  }
  return finished && kd_sizes_require_winners(outcome.series, error);
}
