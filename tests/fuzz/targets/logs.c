/* The input's first byte picks a reader. The rest is what a sanitizer, a compiler or a check
 * command printed or wrote. */

#include <sys/wait.h>

#include "base/text.h"
#include "fuzz.h"
#include "runner/backends/cuda/compiler/resources.h"
#include "runner/backends/inputs.h"
#include "runner/backends/listed.h"
#include "runner/backends/source.h"
#include "runner/diagnosis.h"
#include "runner/sanitizer/tool.h"
#include "runner/worker/check/command/outcome.h"

enum { OCLGRIND, COMPUTE_SANITIZER, ASAN, BUILD, CHECK, MAKE, PTXAS, CUBIN, N_READERS };

static void read_defects(guint tool, const KdWorkspace *workspace, const char *log) {
  char *(*const readers[])(const char *, KdDefects *) = {
      kd_tool_read_oclgrind, kd_tool_read_compute_sanitizer, kd_tool_read_compiler};
  g_autoptr(GBytes) empty = g_bytes_new(NULL, 0);
  g_free(folder_write("k.h", empty));
  g_autoptr(KdReport) report = kd_report_new();
  g_autoptr(KdDefects) defects = kd_defects_new(workspace, report->defects);
  g_free(readers[tool](log, defects));
  for (guint i = 0; i < report->defects->len; i++) {
    const KdDefect *defect = report->defects->pdata[i];
    g_assert_true(defect->message && defect->report && !defect->file == !defect->line);
    g_assert_true(!defect->file || g_strv_contains(KD_STRV("k.c", "k.h"), defect->file));
  }
}

static void read_build(const KdWorkspace *workspace, const char *log) {
  g_autofree char *clean = kd_source_clean_log(workspace, log);
  g_autofree char *cause = kd_source_find_cause(clean);
  check_text(cause ?: "");
  g_assert_cmpint(kd_diagnose_build(cause, clean, KD_CAUSE_BUILD), !=, KD_CAUSE_NONE);
}

static void read_check(const char *log) {
  g_autofree char *message = NULL;
  g_assert_cmpint(kd_command_outcome_read(W_EXITCODE(1, 0), log, &message), !=, KD_OUTCOME_PASSED);
  check_text(message);
  g_assert_null(strchr(message, '\n'));
}

static void read_rule(GBytes *rule) {
  g_autofree char *path = folder_write("k.d", rule);
  g_autofree char *runner = folder_get_path("runner");
  g_autoptr(GPtrArray) folders = g_ptr_array_new();
  g_ptr_array_add(folders, "/opt/include");
  kd_inputs_open(runner);
  kd_inputs_begin();
  kd_listed_add_headers(path, folders);
}

static void read_ptxas(const char *log) {
  g_autoptr(KdReport) report = kd_report_new();
  kd_cuda_read_resources(log, "k", 90, report->figures);
  g_free(kd_cuda_drop_resources(log));
  g_free(kd_cuda_name_ptx_messages(log, "k.ptx"));
  KdCudaEntry entry;
  if (kd_cuda_read_entry(log, "k", &entry))
    g_free(entry.parameters);
}

void fuzz_logs(const char *data, gsize size) {
  if (size == 0)
    return;
  guint reader = (guint8)data[0] % N_READERS;
  g_autoptr(GBytes) bytes = g_bytes_new(data + 1, size - 1);
  g_autofree char *raw = g_strndup(data + 1, size - 1);
  /* As watched.c and the check command hand it on. */
  g_autofree char *valid = g_utf8_make_valid(raw, -1);
  g_autofree char *folder = folder_get_path(NULL);
  const KdWorkspace workspace = {
      NULL, &(KdProgram){.source_label = "k.c"}, NULL, folder, folder, folder, folder};
  if (reader <= ASAN)
    read_defects(reader, &workspace, valid);
  else if (reader == BUILD)
    read_build(&workspace, raw);
  else if (reader == CHECK)
    read_check(valid);
  else if (reader == MAKE)
    read_rule(bytes);
  else if (reader == PTXAS)
    read_ptxas(raw);
  else
    kd_cuda_count_constant_bytes(bytes);
}
