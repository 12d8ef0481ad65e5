#include "app/compare/runs-view.h"

#include <glib/gi18n.h>

#include "app/compare/duel-actions.h"
#include "app/compare/pair-pages.h"
#include "app/compare/run-restorer.h"
#include "app/task.h"
#include "app/widgets/dialogs.h"
#include "app/widgets/utils.h"
#include "results/run-sources.h"
#include "results/series.h"

struct _KdRunsView {
  KdView parent_instance;
  GtkDropDown *picked, *others;
  KdPairPages *pages;
  GCancellable *listing, *adding, *restoring;
  GPtrArray *runs; /* of KdListedRun: those of the results on show, then the added ones */
  guint n_own;
  gboolean is_filling;
  KdRunState state; /* of the run on show, when the list was read */
};

G_DEFINE_FINAL_TYPE(KdRunsView, kd_runs_view, KD_TYPE_VIEW)

enum { CHANGED, N_SIGNALS };
static guint signals[N_SIGNALS];

static KdListedRun *get_run(KdRunsView *self, guint position) {
  return position < self->runs->len ? self->runs->pdata[position] : NULL;
}

/* NULL until the results on show have been listed. */
static KdListedRun *get_picked(KdRunsView *self) {
  return self->n_own ? get_run(self, gtk_drop_down_get_selected(self->picked)) : NULL;
}

static void update_actions(KdRunsView *self) {
  g_signal_emit(self, signals[CHANGED], 0);
}

static void on_compared(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GError) error = NULL;
  g_autoptr(KdRunPair) pair = kd_run_pair_load_finish(result, &error);
  if (pair)
    kd_pair_pages_show(KD_RUNS_VIEW(data)->pages, pair);
  else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    kd_pair_pages_say(KD_RUNS_VIEW(data)->pages, error->message);
}

static void compare(KdRunsView *self) {
  KdListedRun *run = self->is_filling ? NULL : get_picked(self);
  if (!run)
    return;
  KdListedRun *other = get_run(self, gtk_drop_down_get_selected(self->others));
  kd_pair_pages_say(self->pages, _("Comparing…"));
  kd_run_pair_load_async(run, other == run ? NULL : other, kd_view_renew_cancellable(self),
                         on_compared, self);
  update_actions(self);
}

static gboolean has_same_size(KdRunsView *self, guint position, guint other) {
  return kd_size_equal(kd_run_get_size(get_run(self, position)->run),
                       kd_run_get_size(get_run(self, other)->run));
}

/* From `start` on, the nearest run at the same problem size, or else at any. An older one comes
 * before a newer. */
static guint find_partner(KdRunsView *self, guint position, guint start) {
  for (guint older = MAX(position + 1, start); older < self->runs->len; older++)
    if (has_same_size(self, position, older))
      return older;
  for (guint newer = position; newer-- > start;)
    if (has_same_size(self, position, newer))
      return newer;
  if (start > position)
    return start;
  return get_run(self, position + 1) ? position + 1 : MAX(position, 1) - 1;
}

/* An added run stays the one to judge by. */
static void on_picked(KdRunsView *self) {
  if (self->is_filling || !get_picked(self))
    return;
  guint position = gtk_drop_down_get_selected(self->picked);
  guint other = gtk_drop_down_get_selected(self->others);
  guint partner = other != position && MAX(other, position) >= self->n_own
                      ? other
                      : find_partner(self, position, 0);
  if (partner == other)
    compare(self);
  else
    gtk_drop_down_set_selected(self->others, partner); /* which compares them */
}

static GtkStringList *list_titles(KdRunsView *self) {
  GtkStringList *titles = gtk_string_list_new(NULL);
  for (guint i = 0; i < self->runs->len; i++)
    gtk_string_list_append(titles, get_run(self, i)->title);
  return titles;
}

static guint find_shown(KdRunsView *self) {
  const KdRun *shown = kd_results_model_get_run(kd_view_get_model(self));
  for (guint i = 0; shown && i < self->n_own; i++)
    if (get_run(self, i)->run->id == shown->id)
      return i;
  return 0;
}

/* Picks the run on show, against one from `start` on. */
static void fill(KdRunsView *self, guint start) {
  if (self->n_own == 0)
    return;
  guint shown = find_shown(self);
  self->is_filling = TRUE;
  kd_drop_down_take_choices(self->picked, list_titles(self), shown);
  kd_drop_down_take_choices(self->others, list_titles(self), find_partner(self, shown, start));
  self->is_filling = FALSE;
  gtk_widget_set_sensitive(GTK_WIDGET(self->others), self->runs->len > 1);
  compare(self);
}

static void on_listed(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GError) error = NULL;
  g_autoptr(KdRunList) list = kd_run_list_read_finish(result, &error);
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  KdRunsView *self = data;
  if (error) {
    kd_pair_pages_say(self->pages, error->message);
    return;
  }
  gboolean has_added = self->runs->len > 0;
  for (; self->n_own < list->runs->len; self->n_own++)
    g_ptr_array_insert(self->runs, (int)self->n_own,
                       kd_listed_run_ref(list->runs->pdata[self->n_own]));
  fill(self, has_added ? self->n_own : 0);
}

static void refresh(KdView *view, KdResultsModel *model) {
  KdRunsView *self = KD_RUNS_VIEW(view);
  const char *path = kd_results_model_get_path(model);
  if (path)
    kd_run_list_read_async(kd_workspace_get_path(kd_view_get_workspace(self)) ?: path, path,
                           kd_cancellable_renew(&self->listing), on_listed, self);
}

static void renew(KdView *view, KdResultsModel *model) {
  KdRunsView *self = KD_RUNS_VIEW(view);
  const KdRun *run = kd_results_model_get_run(model);
  kd_cancellable_clear(&self->listing);
  g_ptr_array_remove_range(self->runs, 0, self->n_own);
  self->n_own = 0;
  self->state = run ? run->state : KD_RUN_UNFINISHED;
  kd_pair_pages_say(self->pages, "");
  update_actions(self);
  kd_view_invalidate(view, model);
}

static void notice_end(KdView *view, KdResultsModel *model) {
  if (kd_results_model_get_run(model)->state != KD_RUNS_VIEW(view)->state)
    renew(view, model);
}

static void on_added(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GError) error = NULL;
  g_autoptr(KdRunList) list = kd_run_list_read_finish(result, &error);
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  KdRunsView *self = data;
  if (error) {
    kd_workspace_fail(kd_view_get_workspace(self), _("Could Not Add the Runs"), error);
    compare(self);
    return;
  }
  if (list->notice)
    kd_workspace_notice(kd_view_get_workspace(self), list->notice);
  /* A file that is added again may have gained runs. */
  const char *path = ((const KdListedRun *)list->runs->pdata[0])->added_path;
  for (guint i = self->runs->len; i-- > self->n_own;)
    if (g_str_equal(get_run(self, i)->added_path, path))
      g_ptr_array_remove_index(self->runs, i);
  guint start = self->runs->len;
  for (guint i = 0; i < list->runs->len; i++)
    g_ptr_array_add(self->runs, kd_listed_run_ref(list->runs->pdata[i]));
  fill(self, start);
}

static void add_from(KdRunsView *self, GVariant *path) {
  gtk_widget_activate_action(GTK_WIDGET(self), "win.show-view", "s", "runs");
  if (!self->adding)
    self->adding = g_cancellable_new();
  kd_view_cancel(self);
  kd_pair_pages_say(self->pages, _("Reading the file…"));
  kd_run_list_read_async(g_variant_get_bytestring(path), NULL, self->adding, on_added, self);
}

static void add_chosen(GtkWindow *window, const char *path) {
  gtk_widget_activate_action(GTK_WIDGET(window), "win.add-runs-from", "^ay", path);
}

static void choose_file(KdRunsView *self) {
  KdWorkspace *workspace = kd_view_get_workspace(self);
  g_autofree char *folder = kd_workspace_get_folder(workspace);
  kd_dialog_choose_results(kd_workspace_get_window(workspace), folder, add_chosen);
}

static void forget_added(KdRunsView *self) {
  kd_cancellable_clear(&self->adding);
  g_ptr_array_set_size(self->runs, (int)self->n_own);
  fill(self, 0);
}

static void show_picked(KdRunsView *self) {
  KdResultsModel *model = kd_view_get_model(self);
  kd_results_model_load_run(model, kd_results_model_get_path(model), get_picked(self)->run->id);
}

static void restore_picked(KdRunsView *self) {
  kd_run_restore(kd_view_get_workspace(self), get_picked(self)->run,
                 kd_cancellable_renew(&self->restoring));
}

static void start_timing(gpointer data, gboolean may_change_device) {
  KdRunsView *self = data;
  KdResultsModel *model = kd_view_get_model(self);
  const KdRun *shown = kd_results_model_get_run(model);
  const KdListedRun *picked = gtk_widget_get_mapped(data) ? get_picked(self) : NULL;
  if (picked || shown)
    kd_duel_against_run(kd_view_get_workspace(self),
                        picked ? picked->store_path : kd_results_model_get_path(model),
                        picked ? picked->run : shown, may_change_device);
}

static void time_picked(KdRunsView *self) {
  kd_workspace_approve(kd_view_get_workspace(self), TRUE, start_timing, self);
}

static gboolean has_results(gpointer self) {
  return kd_workspace_has_results(kd_view_get_workspace(self)) &&
         kd_results_model_get_path(kd_view_get_model(self));
}

static gboolean has_added(gpointer self) {
  return KD_RUNS_VIEW(self)->runs->len > KD_RUNS_VIEW(self)->n_own;
}

static gboolean has_own_picked(gpointer self) {
  return get_picked(self) && !get_picked(self)->added_path;
}

static gboolean can_show(gpointer self) {
  return has_own_picked(self) && !kd_results_model_get_progress(kd_view_get_model(self)) &&
         gtk_drop_down_get_selected(KD_RUNS_VIEW(self)->picked) != find_shown(self);
}

static gboolean can_restore(gpointer self) {
  return has_own_picked(self) && kd_view_has_document(self);
}

static gboolean can_time(gpointer self) {
  return has_results(self) && kd_duel_can_start(kd_view_get_workspace(self));
}

static void attach(KdView *view, KdResultsModel *model) {
  static const KdAction actions[] = {
      {"add-runs", G_CALLBACK(choose_file), has_results},
      {"add-runs-from", G_CALLBACK(add_from), has_results, "ay"},
      {"forget-runs", G_CALLBACK(forget_added), has_added},
      {"show-run", G_CALLBACK(show_picked), can_show},
      {"restore-run", G_CALLBACK(restore_picked), can_restore},
      {"time-run", G_CALLBACK(time_picked), can_time},
      {0},
  };
  kd_actions_add(G_ACTION_MAP(kd_workspace_get_window(kd_view_get_workspace(view))), actions, view,
                 view);
}

static void on_workspace_changed(KdView *view, KdWorkspace *workspace) {
  update_actions(KD_RUNS_VIEW(view));
}

static void on_opened(KdView *view, KdDocument *document) {
  KdRunsView *self = KD_RUNS_VIEW(view);
  kd_cancellable_clear(&self->restoring);
  kd_cancellable_clear(&self->adding);
  g_ptr_array_set_size(self->runs, (int)self->n_own);
}

static void set_up_title(GtkListItemFactory *factory, GtkListItem *item) {
  gtk_list_item_set_child(item, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize",
                                             PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 48, NULL));
}

static void bind_title(GtkListItemFactory *factory, GtkListItem *item) {
  gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(item)),
                     gtk_string_object_get_string(gtk_list_item_get_item(item)));
}

static void set_up_details(GtkListItemFactory *factory, GtkListItem *item) {
  gtk_list_item_set_child(
      item, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "margin-top", 2, "margin-bottom", 2, NULL));
}

static void bind_details(KdRunsView *self, GtkListItem *item) {
  const KdListedRun *listed = get_run(self, gtk_list_item_get_position(item));
  g_autofree char *markup = listed ? kd_listed_run_describe(listed) : NULL;
  gtk_label_set_markup(GTK_LABEL(gtk_list_item_get_child(item)), markup ?: "");
}

static void dispose(GObject *object) {
  KdRunsView *self = KD_RUNS_VIEW(object);
  kd_cancellable_clear(&self->listing);
  self->n_own = 0;
  on_opened(KD_VIEW(self), NULL);
  G_OBJECT_CLASS(kd_runs_view_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  g_ptr_array_unref(KD_RUNS_VIEW(object)->runs);
  G_OBJECT_CLASS(kd_runs_view_parent_class)->finalize(object);
}

static void kd_runs_view_class_init(KdRunsViewClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  KdViewClass *view_class = KD_VIEW_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  G_OBJECT_CLASS(class)->finalize = finalize;
  view_class->attached = attach;
  view_class->opened = on_opened;
  view_class->workspace_changed = on_workspace_changed;
  view_class->refresh = refresh;
  view_class->reset = renew;
  view_class->revised = notice_end;
  /* Its actions watch this. */
  signals[CHANGED] = g_signal_new("changed", KD_TYPE_RUNS_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource(widget_class, KD_UI("compare/runs-view.ui"));
  gtk_widget_class_bind_template_child(widget_class, KdRunsView, picked);
  gtk_widget_class_bind_template_child(widget_class, KdRunsView, others);
  gtk_widget_class_bind_template_child(widget_class, KdRunsView, pages);
  gtk_widget_class_bind_template_callback(widget_class, on_picked);
  gtk_widget_class_bind_template_callback(widget_class, compare);
  gtk_widget_class_bind_template_callback(widget_class, set_up_title);
  gtk_widget_class_bind_template_callback(widget_class, bind_title);
  gtk_widget_class_bind_template_callback(widget_class, set_up_details);
  gtk_widget_class_bind_template_callback(widget_class, bind_details);
}

static void kd_runs_view_init(KdRunsView *self) {
  self->runs = g_ptr_array_new_with_free_func((GDestroyNotify)kd_listed_run_unref);
  gtk_widget_init_template(GTK_WIDGET(self));
  kd_drop_down_keep_name(self->picked);
  kd_drop_down_keep_name(self->others);
}
