#include "tuner/link.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <sys/wait.h>

#include "base/error.h"
#include "config.h"
#include "tuner/sandbox.h"

/* Enough of the runner's standard error to hold the reason why ssh or srun gave up. */
enum { KEPT_STDERR_BYTES = 2000 };
/* A runner ends within milliseconds of its input closing; ssh and srun take a little longer. */
static const gint64 GRACE_US = 3 * G_USEC_PER_SEC;
static const gulong EXIT_POLL_US = 1000;

struct KdLink {
  char *name;
  GPid pid; /* 0 once reaped */
  int wait_status;
  KdChannel *channel;
  int stderr_fd;
  GSource *stderr_source;
  GString *stderr_tail;
  gboolean has_command;
  gboolean greeted;
  KdLinkHandlers handlers;
  gpointer data;
};

static GStrv make_argv(const char *command, GError **error) {
  GStrv argv = NULL;
  if (command) {
    g_autoptr(GError) cause = NULL;
    if (!g_shell_parse_argv(command, NULL, &argv, &cause))
      g_set_error(error, KD_ERROR, KD_ERROR_INPUT, _("Cannot read the runner command “%s”: %s"),
                  command, cause->message);
    return argv;
  }
  g_autofree char *self = g_file_read_link("/proc/self/exe", error);
  if (!self)
    return NULL;
  g_autofree char *folder = g_path_get_dirname(self);
  argv = g_new0(char *, 2);
  argv[0] = g_build_filename(folder, "kdyno-runner", NULL);
  return argv;
}

/* FALSE at the end of the stream. */
static gboolean read_stderr(KdLink *link) {
  char buffer[1 << 16];
  gssize count = read(link->stderr_fd, buffer, sizeof buffer);
  if (count <= 0)
    return count < 0;
  GString *tail = g_string_append_len(link->stderr_tail, buffer, count);
  if (tail->len > KEPT_STDERR_BYTES)
    g_string_erase(tail, 0, tail->len - KEPT_STDERR_BYTES);
  return TRUE;
}

static gboolean on_stderr(int fd, GIOCondition condition, gpointer link) {
  return read_stderr(link);
}

static gboolean wait_for_exit(KdLink *link) {
  gint64 deadline = g_get_monotonic_time() + GRACE_US;
  while (waitpid(link->pid, &link->wait_status, WNOHANG) == 0) {
    if (g_get_monotonic_time() > deadline)
      return FALSE;
    g_usleep(EXIT_POLL_US);
  }
  return TRUE;
}

static void end_process(KdLink *link) {
  g_clear_pointer(&link->channel, kd_channel_free);
  if (!link->pid)
    return;
  static const int signals[] = {SIGTERM, SIGKILL};
  for (guint i = 0; !wait_for_exit(link) && i < G_N_ELEMENTS(signals); i++)
    kill(link->pid, signals[i]);
  link->pid = 0;
}

/* Without control characters, which a terminal would obey. */
static char *get_printed(const KdLink *link) {
  char *printed = g_utf8_make_valid(link->stderr_tail->str, -1);
  for (char *c = printed; *c; c++)
    if (g_ascii_iscntrl(*c) && *c != '\n')
      *c = ' ';
  return g_strstrip(printed);
}

static void lose(KdLink *link, const char *cause) {
  end_process(link);
  read_stderr(link);
  g_autofree char *ending =
      WIFSIGNALED(link->wait_status)
          ? g_strdup(g_strsignal(WTERMSIG(link->wait_status)))
          : g_strdup_printf(_("it ended with status %d"), WEXITSTATUS(link->wait_status));
  g_autofree char *printed = get_printed(link);
  g_autofree char *story = g_strdup_printf(link->greeted ? _("The runner “%s” was lost: %s")
                                                         : _("The runner “%s” did not start: %s"),
                                           link->name, cause ? cause : ending);
  g_autoptr(GError) error =
      g_error_new(KD_ERROR, KD_ERROR_RUNNER, "%s%s%s", story, *printed ? "\n" : "", printed);
  link->handlers.lost(error, link->data);
}

static void on_received(KdMessage *message, gpointer data) {
  KdLink *link = data;
  if (link->greeted == (message->kind == KD_MESSAGE_HELLO)) {
    lose(link, _("it did not begin with one greeting"));
    return;
  }
  const KdHello *hello = message->body;
  if (!link->greeted && hello->protocol != KD_PROTOCOL_VERSION) {
    g_autofree char *cause = g_strdup_printf(
        _("it is version %s and speaks protocol %u, but this is version %s and speaks protocol %u. "
          "Install the same version on both sides."),
        hello->version, hello->protocol, KD_VERSION, KD_PROTOCOL_VERSION);
    lose(link, cause);
    return;
  }
  link->greeted = TRUE;
  link->handlers.received(message, link->data);
}

static void on_closed(const GError *error, gpointer link) {
  lose(link, error ? error->message : NULL);
}

KdLink *kd_link_start(const char *command, const KdLinkHandlers *handlers, gpointer data,
                      GError **error) {
  g_auto(GStrv) argv = make_argv(command, error);
  if (!argv)
    return NULL;
  const char *name = command ? command : "kdyno-runner";
  g_autoptr(GError) cause = NULL;
  GPid pid;
  int input, output, diagnostics;
  g_auto(GStrv) on_host = kd_sandbox_command_on_host((const char *const *)argv);
  if (!g_spawn_async_with_pipes(NULL, on_host, NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                    G_SPAWN_CLOEXEC_PIPES,
                                NULL, NULL, &pid, &input, &output, &diagnostics, &cause)) {
    g_set_error(error, KD_ERROR, KD_ERROR_RUNNER, _("The runner “%s” did not start: %s"), name,
                cause->message);
    return NULL;
  }

  KdLink *link = g_new(KdLink, 1);
  *link = (KdLink){
      .name = g_strdup(name),
      .has_command = command != NULL,
      .pid = pid,
      .stderr_fd = diagnostics,
      .stderr_source = g_unix_fd_source_new(diagnostics, G_IO_IN | G_IO_HUP),
      .stderr_tail = g_string_new(NULL),
      .handlers = *handlers,
      .data = data,
  };
  g_unix_set_fd_nonblocking(diagnostics, TRUE, NULL);
  g_source_set_callback(link->stderr_source, G_SOURCE_FUNC(on_stderr), link, NULL);
  g_source_attach(link->stderr_source, g_main_context_get_thread_default());
  static const KdChannelHandlers channel_handlers = {on_received, on_closed};
  link->channel = kd_channel_new(output, input, &channel_handlers, link);
  return link;
}

void kd_link_free(KdLink *link) {
  end_process(link);
  g_source_destroy(link->stderr_source);
  g_source_unref(link->stderr_source);
  close(link->stderr_fd);
  g_string_free(link->stderr_tail, TRUE);
  g_free(link->name);
  g_free(link);
}

void kd_link_answer_roll(const KdLink *link, KdRoll *roll) {
  if (link->greeted || !link->has_command) {
    roll->working++;
    return;
  }
  roll->waiting++;
  g_autofree char *printed = get_printed(link);
  const char *newline = strrchr(printed, '\n');
  if (!*printed)
    return;
  g_strlcpy(roll->words, newline ? newline + 1 : printed, sizeof roll->words);
  const char *end = NULL;
  g_utf8_validate(roll->words, -1, &end);
  roll->words[end - roll->words] = '\0';
}

void kd_link_send(KdLink *link, KdMessageKind kind, guint id, gconstpointer body) {
  if (link->channel)
    kd_channel_send(link->channel, kind, id, body);
}

void kd_link_send_file(KdLink *link, const char *name, GBytes *contents) {
  if (link->channel)
    kd_channel_send_file(link->channel, name, contents);
}

GError *kd_link_read_failure(const KdMessage *message) {
  const KdFailure *failure = message->body;
  return g_error_new_literal(KD_ERROR,
                             failure->code == KD_ERROR_INPUT ? KD_ERROR_INPUT : KD_ERROR_DEVICE,
                             failure->message);
}
