#include "client/child.h"

#include <glib-unix.h>
#include <sys/wait.h>

#include "base/installation.h"
#include "client/sandbox.h"

/* Enough to hold the reason why ssh or srun gave up. */
enum { KEPT_STDERR_BYTES = 2000 };
/* A runner ends within milliseconds of its input closing; ssh and srun take a little longer. */
static const gint64 GRACE_US = 3 * G_USEC_PER_SEC;
static const gulong EXIT_POLL_US = 1000;

struct KdChild {
  GPid pid; /* 0 once reaped */
  int wait_status;
  gint64 deadline; /* for its end; 0 until that is expected */
  gboolean was_signalled;
  int stderr_fd;
  GSource *stderr_source;
  GString *stderr_tail;
};

/* FALSE at the end of the stream. */
static gboolean read_stderr(KdChild *child) {
  char buffer[1 << 16];
  gssize count = read(child->stderr_fd, buffer, sizeof buffer);
  if (count <= 0)
    return count < 0;
  for (gssize i = 0; i < count; i++)
    if (g_ascii_iscntrl(buffer[i]) && buffer[i] != '\n')
      buffer[i] = ' ';
  GString *tail = g_string_append_len(child->stderr_tail, buffer, count);
  if (tail->len > KEPT_STDERR_BYTES)
    g_string_erase(tail, 0, tail->len - KEPT_STDERR_BYTES);
  return TRUE;
}

static gboolean on_stderr(int fd, GIOCondition condition, gpointer child) {
  return read_stderr(child);
}

KdChild *kd_child_start(const char *const *argv, int *input, int *output, GError **error) {
  g_auto(GStrv) on_host = kd_sandbox_command_from(KD_FLATPAK_INFO, argv);
  KdChild child = {0};
  if (!g_spawn_async_with_pipes(NULL, on_host, NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                    G_SPAWN_CLOEXEC_PIPES,
                                NULL, NULL, &child.pid, input, output, &child.stderr_fd, error))
    return NULL;
  g_unix_set_fd_nonblocking(child.stderr_fd, TRUE, NULL);
  child.stderr_tail = g_string_new(NULL);
  child.stderr_source = g_unix_fd_source_new(child.stderr_fd, G_IO_IN | G_IO_HUP);
  KdChild *started = g_memdup2(&child, sizeof child);
  g_source_set_callback(child.stderr_source, G_SOURCE_FUNC(on_stderr), started, NULL);
  g_source_attach(child.stderr_source, g_main_context_get_thread_default());
  return started;
}

void kd_child_free(KdChild *child) {
  kd_child_wait(child);
  g_source_destroy(child->stderr_source);
  g_source_unref(child->stderr_source);
  close(child->stderr_fd);
  g_string_free(child->stderr_tail, TRUE);
  g_free(child);
}

/* A script that calls srun would leave it in the queue. A process group of its own would be
 * simpler, but ssh could then not ask for a password on the terminal. */
static void terminate_family(GPid pid) {
  g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/children", pid, pid);
  g_autofree char *children = NULL;
  g_file_get_contents(path, &children, NULL, NULL);
  kill(pid, SIGTERM);
  for (char *next = children; next && g_ascii_isdigit(*next); next += *next == ' ')
    terminate_family((GPid)g_ascii_strtoll(next, &next, 10));
}

static void terminate(KdChild *child) {
  terminate_family(child->pid);
  child->was_signalled = TRUE;
  child->deadline = g_get_monotonic_time() + GRACE_US;
}

void kd_child_expect_end(KdChild *child, gboolean at_once) {
  if (child->deadline)
    return;
  child->deadline = g_get_monotonic_time() + GRACE_US;
  if (at_once)
    terminate(child);
}

static gboolean reap_in_time(KdChild *child) {
  while (waitpid(child->pid, &child->wait_status, WNOHANG) == 0) {
    if (g_get_monotonic_time() > child->deadline)
      return FALSE;
    g_usleep(EXIT_POLL_US);
  }
  child->pid = 0;
  return TRUE;
}

int kd_child_wait(KdChild *child) {
  kd_child_expect_end(child, FALSE);
  if (child->pid && !reap_in_time(child) && !child->was_signalled)
    terminate(child);
  if (child->pid && !reap_in_time(child)) {
    kill(child->pid, SIGKILL);
    child->deadline = g_get_monotonic_time() + GRACE_US;
    reap_in_time(child);
    child->pid = 0;
  }
  read_stderr(child);
  return child->wait_status;
}

char *kd_child_get_printed(const KdChild *child) {
  return g_strstrip(g_utf8_make_valid(child->stderr_tail->str, -1));
}
