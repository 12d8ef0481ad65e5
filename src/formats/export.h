#pragma once

#include <gio/gio.h>

#include "results/store.h"

typedef struct {
  const char *name;      /* "header", as --format takes it */
  const char *label;     /* "C Header", to be passed to gettext */
  const char *extension; /* ".h" */
} KdExportFormat;

/* The formats in the order that menus list them; NULL past the last. */
const KdExportFormat *kd_export_get_format(guint index);
/* An unknown name is a KD_ERROR_INPUT that lists the known ones. */
const KdExportFormat *kd_export_find_format(const char *name, GError **error);

/* A format that holds only the winner fails with KD_ERROR_DEVICE if there is none. */
gboolean kd_export_write(const KdExportFormat *format, KdStore *store, const KdRun *run,
                         GOutputStream *stream, GError **error);
/* The same into a file, which is replaced only once the export is whole, and never if it
 * is the results file, a project or a source of the run. */
gboolean kd_export_save(const KdExportFormat *format, KdStore *store, const KdRun *run,
                        const char *path, GError **error);

/* Whether the format can hold any one row, as well as the winner. */
gboolean kd_export_takes_row(const KdExportFormat *format);
/* One row, even a failed one, in such a format. Free it. */
char *kd_export_row(const KdExportFormat *format, const KdRun *run, const KdTable *table, guint row,
                    GError **error);
