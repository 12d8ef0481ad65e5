#pragma once

/* What differs between the sanitizers. */

#include "runner/sanitizer/defects.h"
#include "runner/watched.h"

/* One launch under a tool. The lists are NULL-terminated, or NULL. */
typedef struct {
  const char *purpose;          /* what it looks for, to be translated */
  const char *const *arguments; /* for the tool, after those that all passes have */
  const char *const *options;   /* for the compiler, likewise */
} KdSanitizerPass;

/* A tool as it is set up for one job. */
typedef struct {
  const char *name;
  const KdSanitizerPass *passes; /* up to one with no purpose */
  const char *device;            /* the id that replaces the job's, or NULL */
  GPtrArray *command; /* of strings, which go ahead of the watched program. Empty if none do */
  GPtrArray *options; /* of strings, for the compiler */
  char *preload;      /* a library that the watched program needs first, or NULL */
  /* Adds the defects in a pass's output. Gives what kept the tool from its work, or NULL. */
  char *(*read)(const char *output, KdDefects *defects);
} KdTool;

/* Each tool's `read`. */
char *kd_tool_read_oclgrind(const char *output, KdDefects *defects);
char *kd_tool_read_compute_sanitizer(const char *output, KdDefects *defects);
char *kd_tool_read_compiler(const char *output, KdDefects *defects);

/* Each fails with the remedy if its tool is missing. */
gboolean kd_tool_use_oclgrind(KdTool *tool, GError **error);
gboolean kd_tool_use_compute_sanitizer(KdTool *tool, GError **error);
/* Host code that nvcc builds gets compute-sanitizer. */
gboolean kd_tool_use_compiler(KdTool *tool, const KdWorkspace *workspace, GError **error);
