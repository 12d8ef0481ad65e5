#include "app/results/chores.h"

typedef struct {
  KdChores *chores; /* NULL once that is freed */
  KdDataset *dataset;
  gpointer owner; /* NULL once cancelled */
  const KdChoreKind *kind;
  gpointer request, answer;
} Chore;

struct KdChores {
  GQueue waiting;
  Chore *running;
  void (*idle)(gpointer data);
  gpointer data;
};

KdChores *kd_chores_new(void (*idle)(gpointer data), gpointer data) {
  KdChores *chores = g_new(KdChores, 1);
  *chores = (KdChores){.idle = idle, .data = data};
  return chores;
}

static void free_chore(Chore *chore) {
  if (chore->request)
    chore->kind->free_request(chore->request);
  if (chore->answer)
    chore->kind->free_answer(chore->answer);
  kd_dataset_unref(chore->dataset);
  g_free(chore);
}

static gboolean matches(const Chore *chore, gpointer owner, const KdChoreKind *kind) {
  return (!owner || chore->owner == owner) && (!kind || chore->kind == kind);
}

void kd_chores_cancel(KdChores *chores, gpointer owner, const KdChoreKind *kind) {
  if (chores->running && matches(chores->running, owner, kind))
    chores->running->owner = NULL;
  for (guint left = chores->waiting.length; left > 0; left--) {
    Chore *chore = g_queue_pop_head(&chores->waiting);
    if (matches(chore, owner, kind))
      free_chore(chore);
    else
      g_queue_push_tail(&chores->waiting, chore);
  }
}

void kd_chores_free(KdChores *chores) {
  kd_chores_cancel(chores, NULL, NULL);
  if (chores->running)
    chores->running->chores = NULL;
  g_free(chores);
}

gboolean kd_chores_are_idle(const KdChores *chores) {
  return !chores->running;
}

static void work(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Chore *chore = data;
  chore->answer = chore->kind->work(chore->dataset, chore->request);
  g_task_return_boolean(task, TRUE);
}

static void start_next(KdChores *chores);

static void on_worked(GObject *source, GAsyncResult *result, gpointer data) {
  Chore *chore = data;
  if (chore->owner)
    chore->kind->done(chore->owner, g_steal_pointer(&chore->answer));
  KdChores *chores = chore->chores;
  free_chore(chore);
  if (chores)
    start_next(chores);
}

static void start_next(KdChores *chores) {
  chores->running = g_queue_pop_head(&chores->waiting);
  if (!chores->running) {
    chores->idle(chores->data);
    return;
  }
  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_worked, chores->running);
  g_task_set_task_data(task, chores->running, NULL);
  g_task_run_in_thread(task, work);
}

void kd_chores_ask(KdChores *chores, KdDataset *dataset, gpointer owner, const KdChoreKind *kind,
                   gpointer request) {
  kd_chores_cancel(chores, owner, kind);
  Chore *chore = g_new(Chore, 1);
  *chore = (Chore){chores, kd_dataset_ref(dataset), owner, kind, request};
  if (kd_table_get_n_rows(dataset->table) <= KD_MOST_ROWS_DONE_AT_ONCE) {
    kind->done(owner, kind->work(dataset, request));
    free_chore(chore);
    return;
  }
  g_queue_push_tail(&chores->waiting, chore);
  if (!chores->running)
    start_next(chores);
}
