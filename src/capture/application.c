#include "capture/application.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/error.h"
#include "base/installation.h"
#include "base/tree.h"
#include "config.h"

#define TAP "libkdyno-tap.so"
enum { SIGNAL_STATUS = 128 };

void kd_capture_request_clear(KdCaptureRequest *request) {
  g_strfreev(request->command);
  g_free(request->directory);
  g_free(request->output);
  g_strfreev(request->kernels);
  g_free(request->source);
  g_strfreev(request->options);
}

void kd_capture_free(KdCapture *capture) {
  kd_tree_remove(capture->folder);
  g_free(capture->folder);
  g_clear_pointer(&capture->kernels, g_ptr_array_unref);
  g_ptr_array_unref(capture->problems);
  g_free(capture);
}

static gboolean check_request(const KdCaptureRequest *request, GError **error) {
  /* The sandbox has no drivers, and an application outside it could not reach the ledger. */
  if (g_file_test(KD_FLATPAK_INFO, G_FILE_TEST_EXISTS))
    return kd_fail(error, KD_ERROR_DEVICE,
                   _("The Flatpak cannot capture. Run “kdyno capture” from another installation, "
                     "and open its projects here."));
  if (request->kernels && g_strv_length(request->kernels) > KD_LEDGER_CHOICES)
    return kd_fail(error, KD_ERROR_INPUT, _("At most %d kernels can be chosen."),
                   KD_LEDGER_CHOICES);
  if (request->n_launches && !request->kernels)
    return kd_fail(error, KD_ERROR_INPUT,
                   _("Launches are numbered for each kernel, so choose the kernel too."));
  g_autoptr(GBytes) source =
      request->source ? kd_project_read_saved_file(request->source, error) : NULL;
  return source || !request->source;
}

static char *make_folder(const char *output, GError **error) {
  g_autofree char *folder = g_canonicalize_filename(".capture-XXXXXX", output);
  if (strlen(folder) < KD_LEDGER_PATH_BYTES && g_mkdir_with_parents(output, 0700) == 0 &&
      g_mkdtemp(folder))
    return g_steal_pointer(&folder);
  int cause = errno;
  g_autofree char *name = g_filename_display_name(output);
  g_set_error(error, KD_ERROR, KD_ERROR_INPUT, _("Cannot write into the folder %s: %s"), name,
              g_strerror(cause));
  return NULL;
}

/* In a build folder it lies beside the programs. */
static char *find_tap(GError **error) {
  g_autofree char *beside = kd_installation_locate(TAP);
  g_autofree char *path = g_file_test(beside, G_FILE_TEST_EXISTS)
                              ? g_steal_pointer(&beside)
                              : kd_installation_locate(KD_BIN_TO_TAPDIR "/" TAP);
  if (g_file_test(path, G_FILE_TEST_EXISTS) && !strchr(path, ':'))
    return g_steal_pointer(&path);
  g_set_error(error, KD_ERROR, KD_ERROR_DEVICE,
              _("%s is missing, or has a colon in its path. Install Kernel Dyno again."), path);
  return NULL;
}

static void fill_ledger(KdLedger *ledger, const KdCapture *capture) {
  const KdCaptureRequest *request = capture->request;
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&ledger->lock, &kind);
  pthread_mutexattr_destroy(&kind);
  ledger->magic = KD_LEDGER_MAGIC;
  g_strlcpy(ledger->folder, capture->folder, sizeof ledger->folder);
  ledger->limit_bytes = (guint64)(request->limit_mib ?: KD_CAPTURE_USUAL_LIMIT_MIB) << 20;
  ledger->has_source = request->source != NULL;
  for (char **name = request->kernels; name && *name; name++) {
    g_autofree char *word = kd_kernel_name_get_word(*name);
    g_strlcpy(ledger->names[ledger->n_names++], word, KD_LEDGER_NAME_BYTES);
  }
  ledger->n_numbers = request->n_launches;
  memcpy(ledger->numbers, request->launches, sizeof ledger->numbers);
}

/* kdyno ignores these, and the application must not inherit that. */
static void prepare_child(gpointer prints_to_stderr) {
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, SIG_DFL);
  if (prints_to_stderr)
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

static void load_tap(GSubprocessLauncher *launcher, const char *tap, int ledger_fd) {
  g_autofree char *ledger = g_strdup_printf("/proc/%d/fd/%d", getpid(), ledger_fd);
  const char *others = g_getenv("OPENCL_LAYERS");
  g_autofree char *layers = others && *others ? g_strconcat(others, ":", tap, NULL) : g_strdup(tap);
  g_subprocess_launcher_setenv(launcher, KD_LEDGER_VARIABLE, ledger, TRUE);
  g_subprocess_launcher_setenv(launcher, "OPENCL_LAYERS", layers, TRUE);
  g_subprocess_launcher_setenv(launcher, "CUDA_INJECTION64_PATH", tap, FALSE);
  /* A binary from an earlier run has no source. */
  g_subprocess_launcher_setenv(launcher, "PYOPENCL_NO_CACHE", "1", TRUE);
  g_subprocess_launcher_unsetenv(launcher, "CLFFT_CACHE_PATH");
}

static gboolean run(KdCapture *capture, const char *tap, int ledger_fd, GCancellable *stop,
                    GError **error) {
  const KdCaptureRequest *request = capture->request;
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_INHERIT | G_SUBPROCESS_FLAGS_INHERIT_FDS);
  g_subprocess_launcher_set_cwd(launcher, request->directory);
  g_subprocess_launcher_set_child_setup(launcher, prepare_child,
                                        GINT_TO_POINTER(request->prints_to_stderr), NULL);
  if (ledger_fd >= 0)
    load_tap(launcher, tap, ledger_fd);
  g_autoptr(GError) cause = NULL;
  g_autoptr(GSubprocess) child =
      g_subprocess_launcher_spawnv(launcher, (const char *const *)request->command, &cause);
  if (!child)
    return kd_fail(error, KD_ERROR_INPUT, "%s", cause->message);
  if (!g_subprocess_wait(child, stop, NULL)) {
    g_subprocess_send_signal(child, SIGTERM);
    g_subprocess_wait(child, NULL, NULL);
  }
  int status = g_subprocess_get_status(child);
  capture->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
  return TRUE;
}

static void list_problems(KdCapture *capture, const KdLedger *ledger) {
  GPtrArray *problems = capture->problems;
  if (ledger->lacks_cupti)
    g_ptr_array_add(problems,
                    g_strdup(_("CUDA’s launches cannot be seen without CUPTI 12 or later. "
                               "Set CUDA_HOME to a toolkit that has it, and run no other "
                               "profiler.")));
  else if (capture->kernels->len == 0)
    g_ptr_array_add(
        problems, g_strdup(ledger->has_opencl
                               ? _("The application launched no kernel.")
                               : _("No kernel was seen. If the application uses OpenCL, its loader "
                                   "may lack layers: set LD_PRELOAD to the libOpenCL.so.1 of "
                                   "ocl-icd 2.3 or later.")));
  if (ledger->is_full)
    g_ptr_array_add(problems,
                    g_strdup_printf(_("Only the first %d kernels are listed."), KD_LEDGER_KERNELS));
  for (char **name = capture->request->kernels; capture->kernels->len && name && *name; name++) {
    gboolean is_known = FALSE;
    for (guint i = 0; i < capture->kernels->len; i++)
      is_known |= kd_captured_kernel_is_named(capture->kernels->pdata[i], *name);
    if (!is_known)
      g_ptr_array_add(problems, g_strdup_printf(_("No kernel named “%s” was launched."), *name));
  }
}

KdCapture *kd_capture_run(const KdCaptureRequest *request, GCancellable *stop, GError **error) {
  g_autofree char *tap = check_request(request, error) ? find_tap(error) : NULL;
  g_autofree char *output = g_canonicalize_filename(request->output, NULL);
  char *folder = tap ? make_folder(output, error) : NULL;
  if (!folder)
    return NULL;
  g_autoptr(KdCapture) capture = g_new(KdCapture, 1);
  *capture = (KdCapture){request, .problems = g_ptr_array_new_with_free_func(g_free), folder};
  int fd = memfd_create("kdyno-ledger", MFD_CLOEXEC);
  KdLedger *ledger = fd >= 0 && ftruncate(fd, sizeof *ledger) == 0
                         ? mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                         : MAP_FAILED;
  if (ledger == MAP_FAILED)
    g_ptr_array_add(capture->problems,
                    g_strdup_printf(_("Nothing could be captured: %s"), g_strerror(errno)));
  else
    fill_ledger(ledger, capture);
  gboolean has_run = run(capture, tap, ledger == MAP_FAILED ? -1 : fd, stop, error);
  if (fd >= 0)
    close(fd);
  if (ledger == MAP_FAILED) {
    capture->kernels = g_ptr_array_new();
  } else {
    /* The application may have left processes behind, which are to take no more snapshots. */
    g_autofree KdLedger *seen = g_memdup2(ledger, sizeof *ledger);
    ledger->limit_bytes = 0;
    munmap(ledger, sizeof *ledger);
    capture->kernels =
        kd_captured_kernels_list(seen, folder, (const char *const *)request->kernels);
    list_problems(capture, seen);
  }
  return has_run ? g_steal_pointer(&capture) : NULL;
}
