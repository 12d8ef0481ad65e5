#include "runner/worker/check.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <stdio.h>

#include "base/error.h"
#include "protocol/npy.h"
#include "runner/watchdog.h"
#include "runner/worker/fill.h"

static gboolean is_output(const KdSlot *slot) {
  return slot->argument->access != KD_ACCESS_READ;
}

static char *get_recording_path(const KdData *data, const char *folder, const KdSlot *slot) {
  return g_strdup_printf("%s/%td", folder, slot - data->slots);
}

/* What an output should hold. */
typedef struct {
  GBytes *bytes; /* NULL if nothing is expected */
  KdElement element;
  gsize count;
} Expectation;

static void expectation_clear(Expectation *expectation) {
  g_bytes_unref(expectation->bytes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Expectation, expectation_clear)

static gboolean expect_fill(const KdData *data, KdSlot *slot, Expectation *expected,
                            GError **error) {
  const KdArgument *argument = slot->argument;
  if (!slot->expected) {
    kd_watchdog_enter(KD_STEP_PREPARE, 0);
    slot->expected = kd_fill_make(argument->expected, argument, argument->expected_element,
                                  slot->count, data->workspace->files, error);
    kd_watchdog_enter(KD_STEP_PREPARE, data->workspace->job->compile_timeout_s);
  }
  if (!slot->expected) {
    g_prefix_error(error, _("The reference for argument “%s”: "), argument->name);
    return FALSE;
  }
  *expected = (Expectation){g_bytes_ref(slot->expected), argument->expected_element, slot->count};
  return TRUE;
}

static gboolean expect_recording(const KdData *data, const KdSlot *slot, const char *folder,
                                 Expectation *expected, GError **error) {
  const KdArgument *argument = slot->argument;
  g_autofree char *path = get_recording_path(data, folder, slot);
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  if (!file)
    return kd_fail(error, KD_ERROR_RUNNER, _("No baseline output was recorded for argument “%s”."),
                   argument->name);
  gsize recorded = g_mapped_file_get_length(file) / kd_element_size(argument->element);
  *expected =
      (Expectation){g_mapped_file_get_bytes(file), argument->element, MIN(recorded, slot->count)};
  return TRUE;
}

static gboolean expect(const KdData *data, KdSlot *slot, KdCheck check, Expectation *expected,
                       GError **error) {
  if (check == KD_CHECK_NONE || !is_output(slot))
    return TRUE;
  if (slot->argument->expected)
    return expect_fill(data, slot, expected, error);
  if (data->refereed)
    return expect_recording(data, slot, data->refereed, expected, error);
  if (check == KD_CHECK_VERIFY && data->workspace->job->check_against_recorded)
    return expect_recording(data, slot, data->recorded, expected, error);
  return TRUE;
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
  g_auto(Expectation) expected = {0};
  if (!expect(data, slot, check, &expected, error))
    return FALSE;
  return !expected.bytes ||
         kd_compare_output(slot->argument, got, g_bytes_get_data(expected.bytes, NULL),
                           expected.element, expected.count, error);
}

static gboolean record_slot(const KdData *data, const KdSlot *slot, GChecksum *digest,
                            GError **error) {
  g_autoptr(GBytes) bytes = data->backend->read(slot->buffer, error);
  if (!bytes)
    return FALSE;
  const guint8 *got = (const guint8 *)g_bytes_get_data(bytes, NULL) + slot->layout.start;
  gssize length = slot->layout.end - slot->layout.start;
  g_autofree char *path = get_recording_path(data, data->recorded, slot);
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

/* A file gets its name only when whole, since the worker may be lost at any moment. */
static gboolean save_array(const KdData *data, const KdSlot *slot, const char *suffix,
                           KdElement element, const void *array, gsize count, GError **error) {
  const KdArgument *argument = slot->argument;
  const char *folder = data->workspace->folder;
  g_autofree char *draft = g_build_filename(folder, "tmp", "array.npy", NULL);
  g_autofree char *path = g_strdup_printf("%s/arrays/%td%s", folder, slot - data->slots, suffix);
  kd_watchdog_enter(KD_STEP_PREPARE, 0);
  gboolean written =
      kd_npy_write(draft, element, argument->is_complex, argument->lanes, array, count, error);
  kd_watchdog_enter(KD_STEP_PREPARE, data->workspace->job->compile_timeout_s);
  return written && (rename(draft, path) == 0 ||
                     kd_fail(error, KD_ERROR_RUNNER, _("The runner could not write %s: %s"), path,
                             g_strerror(errno)));
}

static gboolean save_slot(const KdData *data, KdSlot *slot, KdCheck check, GError **error) {
  g_autoptr(GBytes) bytes = data->backend->read(slot->buffer, error);
  g_auto(Expectation) expected = {0};
  if (!bytes || !expect(data, slot, check, &expected, error))
    return FALSE;
  const guint8 *got = (const guint8 *)g_bytes_get_data(bytes, NULL) + slot->layout.start;
  return save_array(data, slot, ".npy", slot->argument->element, got, slot->count, error) &&
         (!expected.bytes ||
          save_array(data, slot, ".expected.npy", expected.element,
                     g_bytes_get_data(expected.bytes, NULL), expected.count, error));
}

gboolean kd_check_save_arrays(KdData *data, KdCheck check, GError **error) {
  for (guint i = 0; i < data->n_slots; i++)
    if (data->slots[i].buffer && !save_slot(data, &data->slots[i], check, error))
      return FALSE;
  return TRUE;
}
