#include "runner/backends/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner/backends/inputs.h"

enum { NO_ARGUMENT = -1, SYSTEM_CALL_STOP = SIGTRAP | 0x80 };

/* The system calls that take a path, and the positions of their arguments. An interpreter may only
 * ask for a source's time, and then read its compiled form. */
static const struct {
  guint64 number;
  int folder, path, flags;
} calls[] = {
    {SYS_openat, 0, 1, 2},
    {SYS_execve, NO_ARGUMENT, 0, NO_ARGUMENT},
    {SYS_faccessat, 0, 1, NO_ARGUMENT},
    {SYS_statx, 0, 1, NO_ARGUMENT},
#ifdef SYS_newfstatat
    {SYS_newfstatat, 0, 1, NO_ARGUMENT},
#endif
#ifdef SYS_faccessat2
    {SYS_faccessat2, 0, 1, NO_ARGUMENT},
#endif
#ifdef SYS_open
    {SYS_open, NO_ARGUMENT, 0, 1},
    {SYS_stat, NO_ARGUMENT, 0, NO_ARGUMENT},
    {SYS_access, NO_ARGUMENT, 0, NO_ARGUMENT},
#endif
};

typedef struct {
  char **command, **environment;
  int input;
  KdTraceFlags flags;
  GThread *out, *err;         /* each gives all that was printed */
  GHashTable *seen, *written; /* of paths */
  KdTraced *traced;
  GError *error;
} Trace;

/* Absolute, or NULL. */
static char *read_path(pid_t process, int folder, guint64 address) {
  char name[PATH_MAX + 1] = "";
  g_autofree char *memory_path = g_strdup_printf("/proc/%d/mem", process);
  int memory = open(memory_path, O_RDONLY | O_CLOEXEC);
  if (memory < 0)
    return NULL;
  gboolean is_read = pread(memory, name, PATH_MAX, (off_t)address) > 0 && *name;
  close(memory);
  g_autofree char *number = g_strdup_printf("%d", process);
  return is_read ? kd_inputs_locate(number, folder, name) : NULL;
}

/* A program that is watched would not get its privileges. */
static gboolean is_privileged(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID));
}

/* FALSE if the process is to be let go. */
static gboolean note_call(Trace *trace, pid_t process) {
  struct __ptrace_syscall_info info;
  if (ptrace(PTRACE_GET_SYSCALL_INFO, process, sizeof info, &info) <= 0 ||
      info.op != PTRACE_SYSCALL_INFO_ENTRY)
    return TRUE;
  guint i = 0;
  while (i < G_N_ELEMENTS(calls) && calls[i].number != info.entry.nr)
    i++;
  if (i == G_N_ELEMENTS(calls))
    return TRUE;
  int folder = calls[i].folder == NO_ARGUMENT ? AT_FDCWD : (int)info.entry.args[calls[i].folder];
  int flags = calls[i].flags == NO_ARGUMENT ? O_RDONLY : (int)info.entry.args[calls[i].flags];
  char *path = read_path(process, folder, info.entry.args[calls[i].path]);
  if (!path)
    return TRUE;
  gboolean writes = (flags & O_ACCMODE) != O_RDONLY && (flags & (O_CREAT | O_TRUNC));
  /* A log, or a temporary file under a new name, cannot be mistaken for another's. */
  if (writes && !(flags & (O_APPEND | O_EXCL)) && !kd_inputs_is_private(path) &&
      (!kd_inputs_is_fleeting(path) || g_str_has_prefix(path, "/dev/shm/")))
    trace->traced->overwrote_outside = TRUE;
  gboolean stays = info.entry.nr != SYS_execve || !is_privileged(path);
  g_hash_table_add(writes ? trace->written : trace->seen, path);
  return stays;
}

/* The signal to hand on. A new process starts with a stop that is ours. */
static int get_signal(GHashTable *known, pid_t process, int status) {
  gboolean is_new = g_hash_table_add(known, GINT_TO_POINTER(process));
  gboolean is_event = status >> 16 != 0;
  return is_new || is_event || WSTOPSIG(status) == SYSTEM_CALL_STOP ? 0 : WSTOPSIG(status);
}

static void follow(Trace *trace, pid_t first) {
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  for (;;) {
    int status = 0;
    pid_t process = waitpid(-1, &status, __WALL | __WNOTHREAD);
    if (process < 0 && errno == EINTR)
      continue;
    if (process < 0 || (process == first && !WIFSTOPPED(status))) {
      trace->traced->status = status;
      return;
    }
    if (!WIFSTOPPED(status)) {
      g_hash_table_remove(known, GINT_TO_POINTER(process));
      continue;
    }
    if (g_hash_table_size(known) == 0)
      ptrace(PTRACE_SETOPTIONS, process, NULL,
             PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                 PTRACE_O_TRACEVFORK);
    gboolean stays = WSTOPSIG(status) != SYSTEM_CALL_STOP || note_call(trace, process);
    ptrace(stays ? PTRACE_SYSCALL : PTRACE_DETACH, process, NULL,
           (long)get_signal(known, process, status));
  }
}

/* Until the last process has closed its end. */
static gpointer read_pipe(gpointer end) {
  g_autoptr(GIOChannel) channel = g_io_channel_unix_new(GPOINTER_TO_INT(end));
  g_io_channel_set_encoding(channel, NULL, NULL);
  g_io_channel_set_close_on_unref(channel, TRUE);
  char *text = NULL;
  gsize size = 0;
  g_io_channel_read_to_end(channel, &text, &size, NULL);
  return text ? text : g_strdup("");
}

/* Runs between fork and exec. */
static void set_up_child(gpointer data) {
  const Trace *trace = data;
  if (trace->flags & KD_TRACE_JOINS_OUTPUT)
    dup2(STDOUT_FILENO, STDERR_FILENO);
  if (!(trace->flags & KD_TRACE_UNWATCHED))
    ptrace(PTRACE_TRACEME, 0, NULL, NULL);
}

/* A thread of its own waits for no other child of the worker, and its end lets go of any process
 * that the program leaves behind. */
static gpointer run(gpointer data) {
  Trace *trace = data;
  g_autofree char *program = g_find_program_in_path(*trace->command);
  if (program)
    g_hash_table_add(trace->seen, g_strdup(program));
  if (program && is_privileged(program))
    trace->flags |= KD_TRACE_UNWATCHED;
  GPid process = 0;
  int out = -1, err = -1;
  if (!g_spawn_async_with_pipes_and_fds(
          NULL, (const char *const *)trace->command, (const char *const *)trace->environment,
          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, set_up_child, trace, trace->input, -1,
          -1, NULL, NULL, 0, &process, NULL, &out, &err, &trace->error))
    return NULL;
  trace->out = g_thread_new("out", read_pipe, GINT_TO_POINTER(out));
  trace->err = g_thread_new("err", read_pipe, GINT_TO_POINTER(err));
  follow(trace, process);
  return NULL;
}

/* What changed while the program ran is its own output or cache. */
static void add_inputs(const Trace *trace, double started_s) {
  double now_s = (double)g_get_real_time() / G_USEC_PER_SEC;
  GHashTableIter paths;
  g_hash_table_iter_init(&paths, trace->seen);
  for (gpointer path; g_hash_table_iter_next(&paths, &path, NULL);) {
    double changed_s = kd_inputs_changed_s(path);
    if (!kd_inputs_is_fleeting(path) && !g_hash_table_contains(trace->written, path) &&
        (changed_s < started_s || changed_s > now_s) &&
        (changed_s == 0 || g_file_test(path, G_FILE_TEST_IS_REGULAR)))
      kd_inputs_add(path);
  }
}

/* A file rather than a pipe, so that the program need not read it. */
static int open_input(const char *text, GError **error) {
  int file = memfd_create("input", MFD_CLOEXEC);
  if (file < 0) {
    g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(errno), g_strerror(errno));
    return -1;
  }
  dprintf(file, "%s", text);
  lseek(file, 0, SEEK_SET);
  return file;
}

gboolean kd_trace_run(char **command, char **environment, const char *input, KdTraceFlags flags,
                      KdTraced *traced, GError **error) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  /* A leak checker fails in a program that is watched. */
  g_auto(GStrv) variables =
      g_environ_setenv(g_strdupv(environment), "LSAN_OPTIONS", "detect_leaks=0", TRUE);
  Trace trace = {command,      variables,          open_input(input, error), flags,
                 .seen = seen, .written = written, .traced = traced};
  if (trace.input < 0)
    return FALSE;
  double started_s = kd_inputs_now_s();
  g_thread_join(g_thread_new("trace", run, &trace));
  close(trace.input);
  if (!trace.error) {
    traced->out = g_thread_join(trace.out);
    traced->err = g_thread_join(trace.err);
    add_inputs(&trace, started_s);
  }
  if (trace.error)
    g_propagate_error(error, trace.error);
  return !trace.error;
}

void kd_traced_clear(KdTraced *traced) {
  g_free(traced->out);
  g_free(traced->err);
  *traced = (KdTraced){0};
}
