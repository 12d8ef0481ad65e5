#include "app/results/row-list.h"

/* Rows inserted one by one let a view keep its place. Each costs a signal, so there is a limit. */
#define MOST_INSERTED_ROWS 200

struct _KdRowList {
  GObject parent_instance;
  KdResultsModel *model;
  KdSorting order;
  GArray *rows;
  GCancellable *sorting; /* while a worker sorts */
};

static guint reordered_signal;

static GType get_item_type(GListModel *list) {
  return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *list) {
  return KD_ROW_LIST(list)->rows->len;
}

static gpointer get_item(GListModel *list, guint position) {
  return position < get_n_items(list) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void list_init(GListModelInterface *list) {
  list->get_item_type = get_item_type;
  list->get_n_items = get_n_items;
  list->get_item = get_item;
}

static gboolean is_selected(GtkSelectionModel *selection, guint position) {
  KdRowList *self = KD_ROW_LIST(selection);
  guint row = kd_row_list_get_row(self, position);
  return row != KD_NO_ROW && row == kd_results_model_get_selected(self->model);
}

static gboolean select_item(GtkSelectionModel *selection, guint position, gboolean exclusive) {
  KdRowList *self = KD_ROW_LIST(selection);
  kd_results_model_select(self->model, kd_row_list_get_row(self, position));
  return TRUE;
}

static gboolean unselect_item(GtkSelectionModel *selection, guint position) {
  if (is_selected(selection, position))
    kd_results_model_select(KD_ROW_LIST(selection)->model, KD_NO_ROW);
  return TRUE;
}

static void selection_init(GtkSelectionModelInterface *selection) {
  selection->is_selected = is_selected;
  selection->select_item = select_item;
  selection->unselect_item = unselect_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(KdRowList, kd_row_list, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_init)
                                  G_IMPLEMENT_INTERFACE(GTK_TYPE_SELECTION_MODEL, selection_init))

guint kd_row_list_get_row(KdRowList *self, guint position) {
  return position < self->rows->len ? g_array_index(self->rows, guint, position) : KD_NO_ROW;
}

guint kd_row_list_find(KdRowList *self, guint row) {
  for (guint position = 0; row != KD_NO_ROW && position < self->rows->len; position++)
    if (g_array_index(self->rows, guint, position) == row)
      return position;
  return GTK_INVALID_LIST_POSITION;
}

static void announce_selection(KdRowList *self) {
  if (self->rows->len > 0)
    gtk_selection_model_selection_changed(GTK_SELECTION_MODEL(self), 0, self->rows->len);
}

/* Takes `rows`, which has all that the list had. Announcing every item as replaced would make a
 * view lose its place, and stall it for seconds on a million rows. */
static void adopt(KdRowList *self, GArray *rows) {
  guint n_before = self->rows->len;
  g_array_unref(self->rows);
  self->rows = rows;
  if (rows->len > n_before)
    g_list_model_items_changed(G_LIST_MODEL(self), n_before, 0, rows->len - n_before);
  g_signal_emit(self, reordered_signal, 0);
  announce_selection(self);
}

static GArray *sort_table(KdSorting order, const KdTable *table) {
  guint count = kd_table_get_n_rows(table);
  GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(guint), count);
  for (guint row = 0; row < count; row++)
    g_array_append_val(rows, row);
  kd_sorting_apply(order, table, rows);
  return rows;
}

typedef struct {
  KdSorting order;
  KdTable *table;
} Job;

static void free_job(gpointer data) {
  kd_table_free(((Job *)data)->table);
  g_free(data);
}

static void run_job(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Job *job = data;
  g_task_return_pointer(task, sort_table(job->order, job->table), (GDestroyNotify)g_array_unref);
}

static void add_new_rows(KdRowList *self);

static void on_sorted(GObject *source, GAsyncResult *result, gpointer data) {
  GArray *rows = g_task_propagate_pointer(G_TASK(result), NULL);
  if (!rows) /* cancelled, and the list may be gone */
    return;
  KdRowList *self = data;
  g_clear_object(&self->sorting);
  adopt(self, rows);
  add_new_rows(self);
}

static void stop_sorting(KdRowList *self) {
  g_cancellable_cancel(self->sorting);
  g_clear_object(&self->sorting);
}

static void sort_all(KdRowList *self) {
  const KdTable *table = kd_results_model_get_table(self->model);
  stop_sorting(self);
  if (!table)
    return;
  if (kd_table_get_n_rows(table) <= KD_MOST_ROWS_SORTED_AT_ONCE) {
    adopt(self, sort_table(self->order, table));
    return;
  }
  Job job = {self->order, kd_table_copy(table)};
  self->sorting = g_cancellable_new();
  g_autoptr(GTask) task = g_task_new(NULL, self->sorting, on_sorted, self);
  g_task_set_task_data(task, g_memdup2(&job, sizeof job), free_job);
  g_task_run_in_thread(task, run_job);
}

static void add_new_rows(KdRowList *self) {
  guint count = kd_results_model_get_n_rows(self->model);
  if (self->sorting)
    return;
  if (count - self->rows->len > MOST_INSERTED_ROWS) {
    sort_all(self);
    return;
  }
  for (guint row = self->rows->len; row < count; row++) {
    guint position = kd_sorting_find_place(self->order, kd_results_model_get_table(self->model),
                                           self->rows, row);
    g_array_insert_val(self->rows, position, row);
    g_list_model_items_changed(G_LIST_MODEL(self), position, 0, 1);
  }
}

static void on_reset(KdRowList *self) {
  guint n_before = self->rows->len;
  stop_sorting(self);
  self->order = KD_FASTEST_FIRST;
  g_array_set_size(self->rows, 0);
  if (n_before > 0)
    g_list_model_items_changed(G_LIST_MODEL(self), 0, n_before, 0);
}

void kd_row_list_set_order(KdRowList *self, KdSorting order) {
  self->order = order;
  sort_all(self);
}

KdRowList *kd_row_list_new(KdResultsModel *model) {
  KdRowList *self = g_object_new(KD_TYPE_ROW_LIST, NULL);
  self->model = g_object_ref(model);
  g_object_connect(model, "swapped-object-signal::reset", on_reset, self,
                   "swapped-object-signal::revised", sort_all, self,
                   "swapped-object-signal::changed", add_new_rows, self,
                   "swapped-object-signal::selected", announce_selection, self, NULL);
  add_new_rows(self);
  return self;
}

static void finalize(GObject *object) {
  KdRowList *self = KD_ROW_LIST(object);
  stop_sorting(self);
  g_array_unref(self->rows);
  g_object_unref(self->model);
  G_OBJECT_CLASS(kd_row_list_parent_class)->finalize(object);
}

static void kd_row_list_class_init(KdRowListClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  reordered_signal = g_signal_new("reordered", KD_TYPE_ROW_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
}

static void kd_row_list_init(KdRowList *self) {
  self->order = KD_FASTEST_FIRST;
  self->rows = g_array_new(FALSE, FALSE, sizeof(guint));
}
