#pragma once

#include "cli/command.h"

/* Parses as kd_command_parse() does, with the options that say where runners start after
 * `own_entries`. Sets `commands`, or leaves it NULL for a runner here. */
gboolean kd_runners_parse(GStrv *argv, const KdUsage *usage, const GOptionEntry *own_entries,
                          GStrv *commands, GError **error);
