#pragma once

#include "client/runner-counts.h"
#include "engine/pause.h"
#include "results/power-trace.h"
#include "results/table.h"
#include "t1/sizes.h"
#include "t1/t1.h"

/* What overrides the project for one run. Zero or NULL leaves the choice to the project. */
typedef struct {
  /* One id, or several that share the search: "cuda:0,cuda:1", or "cuda:all" for every id that
   * starts with "cuda:". Each runner command is then started once for each device. */
  char *device;
  KdSize size; /* the one problem size to work at */
  char *strategy;
  KdBudget budget;
  gboolean has_seed;
  guint32 seed;
  double timeout_s;
  guint jobs;
  GStrv runners;       /* a command for each runner (target.h); NULL starts one here */
  guint runner_copies; /* how many times each of those is started; 0 is once */
  char *results_path;
  gboolean fresh;       /* measure again what earlier runs measured */
  gboolean keep_going;  /* even if every configuration fails in the same way */
  gboolean times_wrong; /* a result with wrong outputs gets samples too, though no time */
  char *objective;
  char *power;                /* whose power is measured in full: "all", "finalists" or "none" */
  gboolean may_change_device; /* clocks and power limits; a project cannot allow this by itself */
  gboolean no_warm_start; /* results of other sources, devices and sizes do not guide the search */
  /* A recording that takes the project's place. Without `results_path`, nothing is written. */
  char *replay_path;
  double replay_pace_s; /* for each result, to watch it live; 0 is as fast as can be */
  char *adopted_path;   /* a recording whose results stand in for measurements */
  GStrv asked_figures;  /* that the observer's `measured` adds, and so an objective may be */
  guint population;     /* of a strategy that has one */
  KdPause *pause;       /* borrowed, or NULL; a KdTuning has its own */
} KdTuneOptions;

/* A copy that owns its strings, and how to free those. */
KdTuneOptions kd_tune_options_copy(const KdTuneOptions *options);
void kd_tune_options_clear(KdTuneOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KdTuneOptions, kd_tune_options_clear)

typedef enum { KD_PHASE_STARTING, KD_PHASE_SEARCHING, KD_PHASE_FINALS } KdPhase;

typedef struct {
  KdPhase phase;
  guint64 done;
  guint64 planned;        /* the most that the run will try */
  double fraction;        /* of the run that is done, by count or by time */
  double seconds_left;    /* NAN until it can be told */
  KdRunnerCounts runners; /* in every phase; all zero in a replay */
  KdSize comparing;       /* where the leaders of all sizes are being compared; otherwise unknown */
  KdPowerSample power;    /* of the first runner's device */
} KdProgress;

/* Where a finalist stands after one more round of a race. */
typedef struct {
  guint row;
  guint round;       /* counted from 1 in each race */
  KdSummary time_ms; /* of all its samples in that race */
} KdLap;

/* Called on the tuning thread. Arguments are borrowed, and any function may be NULL. */
typedef struct {
  void (*started)(const KdRun *run, gpointer data);
  /* The result is in the store by now. A row seen before is replaced. */
  void (*result)(guint row, const KdResult *result, gpointer data);
  void (*progress)(const KdProgress *progress, gpointer data);
  void (*notice)(const char *text, gpointer data);
  void (*lap)(const KdLap *lap, gpointer data);
  /* It may add figures to a correct measurement, of the finals too, before that is scored. */
  void (*measured)(const GPtrArray *parameters, KdResult *result, gpointer data);
} KdTuneObserver;
