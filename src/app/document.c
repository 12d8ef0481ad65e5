#include "app/document.h"

/* Longer than the gap between keystrokes, and short enough to feel live. */
#define CHECK_DELAY_MS 250

struct _KdDocument {
  GObject parent;
  KdProject *project;
  char *saved_text;
  gboolean differs_from_saved;
  KdHistory *history;
  GListStore *sources;

  KdFindings *findings;
  guint check_timer;
  GCancellable *check; /* of the check on its thread */
};

G_DEFINE_FINAL_TYPE(KdDocument, kd_document, G_TYPE_OBJECT)

enum { CHANGED, CHECKED, STATE_CHANGED, SIGNAL_COUNT };
static guint signals[SIGNAL_COUNT];

static void emit_state_changed(KdDocument *self) {
  g_signal_emit(self, signals[STATE_CHANGED], 0);
}

/* Borrowed; NULL past the last. */
static KdSource *get_source(KdDocument *self, guint index) {
  g_autoptr(KdSource) source = g_list_model_get_item(G_LIST_MODEL(self->sources), index);
  return source;
}

static KdSource *find_source(KdDocument *self, const char *path) {
  KdSource *source;
  for (guint i = 0; (source = get_source(self, i)); i++)
    if (g_str_equal(kd_source_get_path(source), path))
      break;
  return source;
}

static gboolean has_path(gconstpointer found, gconstpointer path) {
  return g_str_equal(((const KdFoundSource *)found)->path, path);
}

static void drop_unused_sources(KdDocument *self, GPtrArray *used) {
  for (guint i = g_list_model_get_n_items(G_LIST_MODEL(self->sources)); i-- > 0;) {
    KdSource *source = get_source(self, i);
    if (!kd_source_is_modified(source) &&
        !g_ptr_array_find_with_equal_func(used, kd_source_get_path(source), has_path, NULL))
      g_list_store_remove(self->sources, i);
  }
}

static void update_sources(KdDocument *self, const KdFindings *findings) {
  if (findings->can_tune)
    drop_unused_sources(self, findings->sources);
  for (guint i = 0; i < findings->sources->len; i++) {
    const KdFoundSource *found = findings->sources->pdata[i];
    KdSource *known = find_source(self, found->path);
    if (known) {
      kd_source_refresh(known, found->contents);
      continue;
    }
    g_autoptr(KdSource) source = kd_source_new(found);
    g_signal_connect_object(source, "changed", G_CALLBACK(kd_document_check), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(source, "modified-changed", G_CALLBACK(emit_state_changed), self,
                            G_CONNECT_SWAPPED);
    guint count = g_list_model_get_n_items(G_LIST_MODEL(self->sources));
    g_list_store_insert(self->sources, MIN(i, count), source);
  }
}

static void check_in_thread(GTask *task, gpointer source, gpointer project,
                            GCancellable *cancellable) {
  g_task_return_pointer(task, kd_findings_new(project, cancellable),
                        (GDestroyNotify)kd_findings_free);
}

/* The task holds no reference: disposing of the document cancels it, and then `data` is not used.
 */
static void on_checked(GObject *source, GAsyncResult *result, gpointer data) {
  KdFindings *findings = g_task_propagate_pointer(G_TASK(result), NULL);
  if (!findings)
    return;
  KdDocument *self = data;
  g_clear_object(&self->check);
  g_clear_pointer(&self->findings, kd_findings_free);
  self->findings = findings;
  update_sources(self, findings);
  g_signal_emit(self, signals[CHECKED], 0);
  emit_state_changed(self);
}

static void start_check(gpointer data) {
  KdDocument *self = data;
  self->check_timer = 0;
  self->check = g_cancellable_new();
  g_autoptr(GTask) task = g_task_new(NULL, self->check, on_checked, self);
  g_task_set_task_data(task, kd_document_snapshot(self), (GDestroyNotify)kd_project_free);
  g_task_run_in_thread(task, check_in_thread);
}

static void cancel_check(KdDocument *self) {
  g_clear_handle_id(&self->check_timer, g_source_remove);
  g_cancellable_cancel(self->check);
  g_clear_object(&self->check);
}

void kd_document_check(KdDocument *self) {
  cancel_check(self);
  self->check_timer = g_timeout_add_once(CHECK_DELAY_MS, start_check, self);
  emit_state_changed(self);
}

gboolean kd_document_is_checking(KdDocument *self) {
  return self->check_timer || self->check;
}

const KdFindings *kd_document_get_findings(KdDocument *self) {
  return self->findings;
}

static void compare_with_saved(KdDocument *self) {
  g_autofree char *text = kd_project_to_text(self->project);
  self->differs_from_saved = !g_str_equal(text, self->saved_text);
}

static void announce_change(KdDocument *self) {
  compare_with_saved(self);
  g_signal_emit(self, signals[CHANGED], 0);
  kd_document_check(self);
}

static void edit(KdDocument *self, const char *place, cJSON *value, const char *group) {
  kd_history_record(self->history, self->project, group);
  kd_project_set(self->project, place, value);
  announce_change(self);
}

void kd_document_set_value(KdDocument *self, const char *place, cJSON *value) {
  edit(self, place, value, NULL);
}

void kd_document_type(KdDocument *self, const char *place, cJSON *value) {
  edit(self, place, value, place);
}

void kd_document_end_typing(KdDocument *self) {
  kd_history_end_group(self->history);
}

void kd_document_move(KdDocument *self, const char *place, guint from, guint to) {
  const cJSON *before = kd_document_get_value(self, place);
  g_return_if_fail(cJSON_IsArray(before) && MAX(from, to) < (guint)cJSON_GetArraySize(before));
  g_autoptr(cJSON) rest = cJSON_Duplicate(before, TRUE);
  cJSON *moved = cJSON_DetachItemFromArray(rest, from);
  cJSON *after = cJSON_CreateArray();
  for (guint i = 0; i <= to || rest->child; i++)
    cJSON_AddItemToArray(after, i == to ? moved : cJSON_DetachItemFromArray(rest, 0));
  kd_document_set_value(self, place, after);
}

gboolean kd_document_can_step(KdDocument *self, KdStep step) {
  return kd_history_can_step(self->history, step);
}

void kd_document_step(KdDocument *self, KdStep step) {
  self->project = kd_history_step(self->history, step, self->project);
  announce_change(self);
}

const cJSON *kd_document_get_value(KdDocument *self, const char *place) {
  return kd_project_get(self->project, place);
}

const KdProject *kd_document_get_project(KdDocument *self) {
  return self->project;
}

GListModel *kd_document_get_sources(KdDocument *self) {
  return G_LIST_MODEL(self->sources);
}

gboolean kd_document_get_language(KdDocument *self, KdLanguage *language) {
  const char *name =
      kd_json_string(kd_document_get_value(self, "KernelSpecification"), "Language", "");
  for (guint i = 0; kd_language_names[i]; i++) {
    if (g_ascii_strcasecmp(name, kd_language_names[i]) == 0) {
      *language = i;
      return TRUE;
    }
  }
  return FALSE;
}

gboolean kd_document_is_modified(KdDocument *self) {
  KdSource *source;
  for (guint i = 0; (source = get_source(self, i)); i++)
    if (kd_source_is_modified(source))
      return TRUE;
  return self->differs_from_saved;
}

/* Maps each modified KdSource to its text. */
static GHashTable *collect_unsaved(KdDocument *self) {
  GHashTable *texts = g_hash_table_new_full(NULL, NULL, g_object_unref, g_free);
  KdSource *source;
  for (guint i = 0; (source = get_source(self, i)); i++)
    if (kd_source_is_modified(source))
      g_hash_table_insert(texts, g_object_ref(source), kd_source_to_text(source));
  return texts;
}

static void add_unsaved(gpointer source, gpointer text, gpointer project) {
  kd_project_set_unsaved(project, kd_source_get_path(source), text);
}

KdProject *kd_document_snapshot(KdDocument *self) {
  KdProject *project = kd_project_copy(self->project);
  g_autoptr(GHashTable) texts = collect_unsaved(self);
  g_hash_table_foreach(texts, add_unsaved, project);
  return project;
}

static void save_in_thread(GTask *task, gpointer source, gpointer project,
                           GCancellable *cancellable) {
  GError *error = NULL;
  if (kd_project_save(project, &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void mark_saved(gpointer source, gpointer text, gpointer data) {
  kd_source_mark_saved(source, text);
}

static void on_saved(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GTask) task = data;
  KdDocument *self = g_task_get_source_object(task);
  GError *error = NULL;
  if (!g_task_propagate_boolean(G_TASK(result), &error)) {
    g_task_return_error(task, error);
    return;
  }
  g_free(self->saved_text);
  self->saved_text = kd_project_to_text(g_task_get_task_data(G_TASK(result)));
  compare_with_saved(self);
  g_hash_table_foreach(g_task_get_task_data(task), mark_saved, NULL);
  /* A check that is under way may have read a file from before the save. */
  kd_document_check(self);
  g_task_return_boolean(task, TRUE);
}

/* Only the inner task goes to a thread, so that no text buffer is ever finalized there. */
void kd_document_save_async(KdDocument *self, GAsyncReadyCallback callback, gpointer data) {
  kd_document_end_typing(self);
  GTask *task = g_task_new(self, NULL, callback, data);
  g_task_set_task_data(task, collect_unsaved(self), (GDestroyNotify)g_hash_table_unref);
  g_autoptr(GTask) writing = g_task_new(NULL, NULL, on_saved, task);
  g_task_set_task_data(writing, kd_document_snapshot(self), (GDestroyNotify)kd_project_free);
  g_task_run_in_thread(writing, save_in_thread);
}

gboolean kd_document_save_finish(KdDocument *self, GAsyncResult *result, GError **error) {
  return g_task_propagate_boolean(G_TASK(result), error);
}

static void load_in_thread(GTask *task, gpointer source, gpointer path, GCancellable *cancellable) {
  GError *error = NULL;
  KdProject *project = kd_project_load(path, &error);
  if (!project) {
    g_task_return_error(task, error);
    return;
  }
  g_task_set_task_data(task, kd_findings_new_for_kernel(project), (GDestroyNotify)kd_findings_free);
  g_task_return_pointer(task, project, (GDestroyNotify)kd_project_free);
}

void kd_document_load_async(const char *path, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer data) {
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
  g_task_set_task_data(task, g_canonicalize_filename(path, NULL), g_free);
  g_task_run_in_thread(task, load_in_thread);
}

KdDocument *kd_document_load_finish(GAsyncResult *result, GError **error) {
  KdProject *project = g_task_propagate_pointer(G_TASK(result), error);
  if (!project)
    return NULL;
  KdDocument *self = g_object_new(KD_TYPE_DOCUMENT, NULL);
  self->project = project;
  self->saved_text = kd_project_to_text(project);
  update_sources(self, g_task_get_task_data(G_TASK(result)));
  start_check(self);
  return self;
}

static void kd_document_finalize(GObject *object) {
  KdDocument *self = KD_DOCUMENT(object);
  cancel_check(self);
  g_object_unref(self->sources);
  kd_project_free(self->project);
  kd_history_free(self->history);
  g_clear_pointer(&self->findings, kd_findings_free);
  g_free(self->saved_text);
  G_OBJECT_CLASS(kd_document_parent_class)->finalize(object);
}

static void kd_document_class_init(KdDocumentClass *class) {
  G_OBJECT_CLASS(class)->finalize = kd_document_finalize;
  const char *names[SIGNAL_COUNT] = {"changed", "checked", "state-changed"};
  for (guint i = 0; i < SIGNAL_COUNT; i++)
    signals[i] = g_signal_new(names[i], KD_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, 0);
}

static void kd_document_init(KdDocument *self) {
  self->history = kd_history_new();
  self->sources = g_list_store_new(KD_TYPE_SOURCE);
}
