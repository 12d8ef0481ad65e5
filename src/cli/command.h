#pragma once

#include <gio/gio.h>

#include "base/json.h"
#include "project/problem.h"

/* A command reads its own arguments, argv[0] being its name. Its error decides the exit status.
 * `interrupted` is cancelled by Ctrl-C. */
typedef gboolean KdCommandFunc(GStrv *argv, GCancellable *interrupted, GError **error);

KdCommandFunc kd_command_devices;
KdCommandFunc kd_command_space;
KdCommandFunc kd_command_tune;
KdCommandFunc kd_command_export;

/* For --help. The texts are passed to gettext. */
typedef struct {
  const char *operand; /* "PROJECT", or NULL if the command takes none */
  gboolean operand_is_optional;
  const char *summary;
  const char *details;
} KdUsage;

/* Leaves the operand, if any, in (*argv)[1]. Prints the help and exits if asked to. */
gboolean kd_command_parse(GStrv *argv, const KdUsage *usage, const GOptionEntry *entries,
                          GError **error);

void kd_command_print_json(const cJSON *json);
/* Prints the warnings, and every error but the first, which the reader has failed with. */
void kd_command_print_problems(const GPtrArray *problems, const KdProject *project);
