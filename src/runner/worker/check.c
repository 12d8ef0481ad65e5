#include "runner/worker/check.h"

#include <glib/gi18n.h>

#include "base/error.h"
#include "runner/watchdog.h"
#include "runner/worker/fill.h"

static gboolean is_output(const KdSlot *slot) {
  return slot->argument->access != KD_ACCESS_READ;
}

static char *get_recording_path(const KdData *data, const KdSlot *slot) {
  return g_strdup_printf("%s/recorded/%td", data->workspace->folder, slot - data->slots);
}

static gboolean compare_with_reference(const KdData *data, KdSlot *slot, const void *got,
                                       GError **error) {
  const KdArgument *argument = slot->argument;
  if (!slot->expected) {
    kd_watchdog_enter(KD_STEP_PREPARE, 0);
    slot->expected = kd_fill_make(argument->expected, argument->expected_element, slot->count,
                                  data->workspace->files, error);
    kd_watchdog_enter(KD_STEP_PREPARE, data->workspace->job->compile_timeout_s);
  }
  if (!slot->expected) {
    g_prefix_error(error, _("The reference for argument “%s”: "), argument->name);
    return FALSE;
  }
  return kd_compare_output(argument, got, g_bytes_get_data(slot->expected, NULL),
                           argument->expected_element, slot->count, error);
}

static gboolean compare_with_recording(const KdData *data, const KdSlot *slot, const void *got,
                                       GError **error) {
  const KdArgument *argument = slot->argument;
  g_autofree char *path = get_recording_path(data, slot);
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  if (!file)
    return kd_fail(error, KD_ERROR_RUNNER, _("No baseline output was recorded for argument “%s”."),
                   argument->name);
  gsize recorded = g_mapped_file_get_length(file) / kd_element_size(argument->element);
  return kd_compare_output(argument, got, g_mapped_file_get_contents(file), argument->element,
                           MIN(recorded, slot->count), error);
}

static gboolean check_slot(const KdData *data, KdSlot *slot, KdCheck check, GError **error) {
  g_autoptr(GBytes) bytes = data->backend->read(slot->buffer, error);
  if (!bytes)
    return FALSE;
  const guint8 *buffer = g_bytes_get_data(bytes, NULL);
  const guint8 *got = buffer + slot->layout.start;
  if (!kd_compare_guards(slot->argument, &slot->layout, buffer, error))
    return FALSE;
  if (!is_output(slot))
    return kd_compare_input(slot->argument, got, g_bytes_get_data(slot->pristine, NULL),
                            slot->count, error);
  if (slot->argument->expected)
    return compare_with_reference(data, slot, got, error);
  if (check == KD_CHECK_VERIFY && data->workspace->job->check_against_recorded)
    return compare_with_recording(data, slot, got, error);
  return TRUE;
}

static gboolean record_slot(const KdData *data, const KdSlot *slot, GChecksum *digest,
                            GError **error) {
  g_autoptr(GBytes) bytes = data->backend->read(slot->buffer, error);
  if (!bytes)
    return FALSE;
  const guint8 *got = (const guint8 *)g_bytes_get_data(bytes, NULL) + slot->layout.start;
  gssize length = slot->layout.end - slot->layout.start;
  g_autofree char *path = get_recording_path(data, slot);
  g_checksum_update(digest, got, length);
  return g_file_set_contents_full(path, (const char *)got, length, G_FILE_SET_CONTENTS_CONSISTENT,
                                  0600, error);
}

static gboolean record(const KdData *data, KdReport *report, GError **error) {
  g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
  for (guint i = 0; i < data->n_slots; i++) {
    const KdSlot *slot = &data->slots[i];
    if (slot->buffer && is_output(slot) && !slot->argument->expected &&
        !record_slot(data, slot, digest, error))
      return FALSE;
  }
  report->digest = g_strdup(g_checksum_get_string(digest));
  return TRUE;
}

gboolean kd_check_launch(KdData *data, KdCheck check, KdReport *report, GError **error) {
  if (check == KD_CHECK_NONE)
    return TRUE;
  /* Inputs first: a spoilt input is often why an output is wrong. */
  for (gboolean outputs = FALSE; outputs <= TRUE; outputs++)
    for (guint i = 0; i < data->n_slots; i++) {
      KdSlot *slot = &data->slots[i];
      if (slot->buffer && is_output(slot) == outputs && !check_slot(data, slot, check, error))
        return FALSE;
    }
  return check != KD_CHECK_RECORD || record(data, report, error);
}
