/* The input is a recording. Mutations seldom survive decompression, so it is also read gzipped. */

#include "formats/import.h"

#include "fuzz.h"

static GBytes *gzip(const char *data, gsize size) {
  g_autoptr(GZlibCompressor) compressor = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
  g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
  g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, G_CONVERTER(compressor));
  g_assert_true(g_output_stream_write_all(stream, data, size, NULL, NULL, NULL));
  g_assert_true(g_output_stream_close(stream, NULL, NULL));
  return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(memory));
}

static void check_gzipped_is_alike(const KdRecording *plain, const char *data, gsize size) {
  g_autoptr(GBytes) bytes = gzip(data, size);
  g_autofree char *path = folder_write("recording.gz", bytes);
  g_autoptr(GError) error = NULL;
  g_autoptr(KdRecording) packed = kd_recording_survey(path, NULL, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(packed->n_results, ==, plain->n_results);
  g_assert_cmpstr(packed->run->plan_fingerprint, ==, plain->run->plan_fingerprint);
}

void fuzz_import(const char *data, gsize size) {
  g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
  g_autofree char *path = folder_write("recording", bytes);
  KdFileKind kind = kd_import_sniff(path);
  GError *error = NULL;
  g_autoptr(KdRecording) recording = kd_recording_load(path, NULL, &error);
  if (!check_outcome(recording != NULL, &error))
    return;
  g_assert_cmpuint(recording->n_results, ==, recording->results->len);
  if (kind == KD_FILE_RECORDING && data[0] == '{')
    check_gzipped_is_alike(recording, data, size);

  g_autoptr(KdStore) store = kd_store_open(NULL, KD_STORE_WRITE, NULL);
  kd_recording_store(recording, store, NULL, &error);
  g_assert_no_error(error);
  check_exports(store);
}
