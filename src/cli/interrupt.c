#include "cli/interrupt.h"

#include <semaphore.h>
#include <signal.h>

static const int SIGNALS[] = {SIGINT, SIGTERM};
static sem_t signalled;

static void on_signal(int number) {
  sem_post(&signalled); // NOLINT(bugprone-signal-handler): POSIX lists it as safe here
}

/* Cancelling takes locks, so a signal handler cannot do it. */
static gpointer cancel_when_signalled(gpointer cancellable) {
  while (sem_wait(&signalled) != 0)
    continue;
  g_cancellable_cancel(cancellable);
  return NULL;
}

GCancellable *kd_interrupt_watch(void) {
  GCancellable *cancellable = g_cancellable_new();
  sem_init(&signalled, 0, 0);
  g_thread_unref(g_thread_new("interrupt", cancel_when_signalled, cancellable));
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
  for (guint i = 0; i < G_N_ELEMENTS(SIGNALS); i++)
    sigaction(SIGNALS[i], &action, NULL);
  /* A closing terminal and its shell each send one, and nohup has it ignored. */
  action.sa_flags = SA_RESTART;
  if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
    sigaction(SIGHUP, &action, NULL);
  return cancellable;
}
