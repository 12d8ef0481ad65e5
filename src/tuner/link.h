#pragma once

#include <gio/gio.h>

#include "protocol/channel.h"
#include "tuner/roll.h"

/* A runner's process and the conversation with it, driven by the thread's default main context. */
typedef struct KdLink KdLink;

/* Neither callback may free the link. */
typedef struct {
  /* Its HELLO, once the version is known to match, and all that follows but heartbeats. */
  void (*received)(KdMessage *message, gpointer data);
  /* Called once, also if it falls silent after its HELLO. The error says how the runner ended and
   * what it last printed. */
  void (*lost)(const GError *error, gpointer data);
} KdLinkHandlers;

/* `command` is split as a shell would split it; NULL starts the runner beside this program. */
KdLink *kd_link_start(const char *command, const KdLinkHandlers *handlers, gpointer data,
                      GError **error);
/* Tells the runner to end, or takes it out of its queue. No handler is called after this. */
void kd_link_hang_up(KdLink *link);
/* Hangs up, and waits for it to end. */
void kd_link_free(KdLink *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdLink, kd_link_free)

/* NULL until it has greeted. */
const KdHello *kd_link_get_hello(const KdLink *link);
/* Its command has only just started, and may still be logging in. */
gboolean kd_link_is_connecting(const KdLink *link);
/* Counts it as waiting or working. */
void kd_link_answer_roll(const KdLink *link, KdRoll *roll);

void kd_link_send(KdLink *link, KdMessageKind kind, guint id, gconstpointer body);
void kd_link_send_file(KdLink *link, const char *name, GBytes *contents);

/* The error that an ERROR message stands for. */
GError *kd_link_read_failure(const KdMessage *message);
