#include "app/code/code-feed.h"

#include <glib/gi18n.h>

#include "app/task.h"

/* Lets the arrow keys run through the table without a compiler for each row. */
#define COMPILE_DELAY_MS 120

/* What is to be compiled. */
typedef struct {
  guint row;
  gboolean is_stored;
  GStrv settings;
  KdSize size;   /* for the editor's source; a stored project has its own */
  char *subject; /* the configuration, which stays the same through edits */
  char *key;     /* all that the code depends on */
} Target;

static void target_clear(Target *target) {
  g_strfreev(target->settings);
  g_free(target->subject);
  g_free(target->key);
  *target = (Target){KD_NO_ROW};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, target_clear)

struct _KdCodeFeed {
  GObject parent_instance;
  KdWorkspace *workspace;
  GtkLabel *waiting;
  KdCodeWish wish;
  KdCodeState state;
  Target target;                   /* that is being compiled, or was last; or empty */
  char *shown_subject, *shown_key; /* of the state's code */
  gboolean is_watched;
  gboolean was_asked; /* for the open file */
  guint timer;
  GCancellable *running;
};

G_DEFINE_FINAL_TYPE(KdCodeFeed, kd_code_feed, G_TYPE_OBJECT)

static guint changed_signal;

static void set_status(KdCodeFeed *self, KdCodeStatus status, const char *heading,
                       const char *reason) {
  KdCodeState *state = &self->state;
  if (status == state->status && heading == state->heading && g_strcmp0(reason, state->reason) == 0)
    return;
  g_free(state->reason);
  state->status = status;
  state->heading = heading;
  state->reason = g_strdup(reason);
  g_signal_emit(self, changed_signal, 0);
}

static void stop(KdCodeFeed *self) {
  g_clear_handle_id(&self->timer, g_source_remove);
  kd_cancellable_clear(&self->running);
  target_clear(&self->target);
}

static void drop_code(KdCodeFeed *self) {
  g_clear_pointer(&self->state.code, kd_compiled_code_unref);
  g_clear_pointer(&self->state.before, kd_compiled_code_unref);
  g_clear_pointer(&self->shown_subject, g_free);
  g_clear_pointer(&self->shown_key, g_free);
}

/* Stale code is worth showing only for the configuration that is wanted. */
static void keep_only(KdCodeFeed *self, const char *subject) {
  if (!self->state.code || g_strcmp0(subject, self->shown_subject) == 0)
    return;
  drop_code(self);
  g_signal_emit(self, changed_signal, 0);
}

static void show_code(KdCodeFeed *self, KdCompiledCode *code) {
  KdCodeState *state = &self->state;
  gboolean is_same = g_strcmp0(self->target.subject, self->shown_subject) == 0;
  KdCompiledCode *before = is_same ? g_steal_pointer(&state->code) : NULL;
  drop_code(self);
  state->before = before;
  state->code = kd_compiled_code_ref(code);
  state->row = self->target.row;
  self->shown_subject = g_strdup(self->target.subject);
  self->shown_key = g_strdup(self->target.key);
  set_status(self, KD_CODE_CURRENT, NULL, code->single->result->message);
}

static void on_compiled(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GError) error = NULL;
  g_autoptr(KdCompiledCode) code = kd_compiled_code_make_finish(result, &error);
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  KdCodeFeed *self = data;
  g_clear_object(&self->running);
  const KdInspection *first = kd_compiled_code_get_side(code, (KdCodePart){0}).inspection;
  if (first) {
    g_clear_pointer(&self->state.architectures, g_ptr_array_unref);
    self->state.architectures = g_ptr_array_ref(first->architectures);
  }
  if (code && kd_compiled_code_is_whole(code)) {
    show_code(self, code);
    return;
  }
  keep_only(self, self->target.subject);
  set_status(self, KD_CODE_FAILED, _("Could Not Compile"),
             code ? code->single->result->message : error->message);
}

/* A project stands beside its results, so their path serves to find its other files. */
static void order_stored_source(KdCodeFeed *self, KdCodeOrder *order) {
  KdResultsModel *model = kd_workspace_get_model(self->workspace);
  KdDocument *document = kd_workspace_get_document(self->workspace);
  order->run = kd_run_copy(kd_results_model_get_run(model));
  order->results_path = g_strdup(kd_results_model_get_path(model));
  order->project_path =
      g_strdup(document ? kd_workspace_get_path(self->workspace) : order->results_path);
  order->allowed = document ? g_ptr_array_ref(kd_document_get_validation(document)->commands)
                            : g_ptr_array_new();
}

static void start(gpointer data) {
  KdCodeFeed *self = data;
  KdDocument *document = kd_workspace_get_document(self->workspace);
  self->timer = 0;
  KdCodeOrder order = {0};
  if (document && !kd_workspace_make_options(self->workspace, FALSE, &order.options)) {
    set_status(self, KD_CODE_FAILED, _("Could Not Use the Target"), NULL);
    return;
  }
  order.settings = g_strdupv(self->target.settings);
  order.architecture = g_strdup(self->wish.architecture);
  if (self->target.is_stored) {
    order_stored_source(self, &order);
  } else {
    order.project = kd_document_snapshot(document);
    order.options.size = self->target.size;
  }
  kd_compiled_code_make_async(order, self->waiting, kd_cancellable_renew(&self->running),
                              on_compiled, self);
}

static guint find_row(KdPick pick, KdResultsModel *model) {
  const GArray *pinned = kd_results_model_get_pinned(model);
  if (!kd_results_model_get_run(model) || !kd_pick_is_row(pick))
    return KD_NO_ROW;
  if (pick == KD_PICK_PINNED)
    return pinned->len > 0 ? g_array_index(pinned, guint, 0) : KD_NO_ROW;
  return pick == KD_PICK_WINNER ? kd_results_model_get_winner(model)->row
                                : kd_results_model_get_selected(model);
}

static char *describe_source(KdCodeFeed *self, gboolean is_stored) {
  KdResultsModel *model = kd_workspace_get_model(self->workspace);
  KdDocument *document = kd_workspace_get_document(self->workspace);
  KdDestination *destination = kd_workspace_get_destination(self->workspace);
  const KdTarget *target = kd_destination_get_target(destination);
  const KdRun *run = kd_results_model_get_run(model);
  const char *place = target ? target->name : "";
  if (is_stored)
    return run && kd_results_model_get_path(model)
               ? g_strdup_printf("%s\nrun %lld", place, (long long)run->id)
               : NULL;
  const KdValidation *validation = kd_document_get_validation(document);
  return validation && validation->can_tune
             ? g_strjoin("\n", place, validation->build_key, kd_destination_get_device(destination),
                         NULL)
             : NULL;
}

/* It has no subject if the wish names no configuration, and no key if there is no source. */
static Target find_target(KdCodeFeed *self) {
  KdResultsModel *model = kd_workspace_get_model(self->workspace);
  const KdCodeWish *wish = &self->wish;
  Target target = {find_row(wish->pick, model)};
  if (wish->pick == KD_PICK_NOTHING || (kd_pick_is_row(wish->pick) && target.row == KD_NO_ROW))
    return target;
  target.is_stored = !kd_workspace_has_document(self->workspace) ||
                     (target.row != KD_NO_ROW && wish->uses_stored_source);
  const KdTable *table = kd_results_model_get_table(model);
  if (target.row != KD_NO_ROW)
    target.settings = kd_settings_from_configuration(kd_table_get_parameters(table),
                                                     kd_table_get_choices(table, target.row));
  else if (wish->pick == KD_PICK_VALUES)
    target.settings = g_strdupv(wish->values);
  if (kd_workspace_has_document(self->workspace))
    target.size = kd_workspace_get_shown_size(self->workspace);
  g_autofree char *size = kd_size_to_text(target.size);
  g_autofree char *values = target.settings ? g_strjoinv("\n", target.settings) : NULL;
  g_autofree char *source = describe_source(self, target.is_stored);
  target.subject =
      g_strdup_printf("%u\n%s\n%s\n%s", target.row, size, wish->architecture ?: "", values ?: "");
  target.key = source ? g_strjoin("\n", target.subject, source, NULL) : NULL;
  return target;
}

static gboolean report_obstacle(KdCodeFeed *self, const Target *target) {
  static const char *const hints[KD_PICK_NOTHING + 1] = {
      [KD_PICK_WINNER] = N_("There is no winner yet."),
      [KD_PICK_SELECTED] = N_("Select a row in the table to see its code."),
      [KD_PICK_PINNED] = N_("Pin a row in the table to see its code."),
  };
  KdDocument *document = kd_workspace_get_document(self->workspace);
  const KdValidation *validation = document ? kd_document_get_validation(document) : NULL;
  const char *hint = hints[self->wish.pick];
  if (kd_workspace_is_tuning(self->workspace))
    set_status(self, KD_CODE_BLOCKED, _("Tuning Is Under Way"),
               _("Compiling now would disturb the timings. Come back when the run has ended."));
  else if (validation && !validation->can_tune)
    set_status(self, KD_CODE_BLOCKED, _("Could Not Compile"), _("The project has problems."));
  else if (!target->key)
    set_status(self, KD_CODE_BLOCKED, _("No Configuration"), hint ? _(hint) : NULL);
  else
    return FALSE;
  return TRUE;
}

static gboolean may_compile(KdCodeFeed *self) {
  return kd_workspace_has_document(self->workspace) ? kd_workspace_may_compile(self->workspace)
                                                    : self->was_asked;
}

static void update(KdCodeFeed *self, gboolean is_asked) {
  KdDocument *document = kd_workspace_get_document(self->workspace);
  gboolean is_tuning = kd_workspace_is_tuning(self->workspace);
  /* What is waiting to start was allowed only for the project as it was last checked. */
  gboolean must_wait = !self->is_watched || (document && kd_document_is_checking(document));
  if (is_tuning || (must_wait && self->timer))
    stop(self);
  if (must_wait)
    return;
  g_auto(Target) target = find_target(self);
  if (target.key && !is_asked && g_strcmp0(target.key, self->target.key) == 0)
    return;
  stop(self);
  if (target.key && g_strcmp0(target.key, self->shown_key) == 0) {
    set_status(self, KD_CODE_CURRENT, NULL, self->state.code->single->result->message);
  } else if (report_obstacle(self, &target)) {
    keep_only(self, target.subject);
  } else if (is_asked || may_compile(self)) {
    self->target = target;
    target = (Target){0};
    self->timer = g_timeout_add_once(is_asked ? 0 : COMPILE_DELAY_MS, start, self);
    set_status(self, KD_CODE_COMPILING, NULL, NULL);
  } else {
    keep_only(self, target.subject);
    set_status(self, KD_CODE_UNASKED, _("See What the Compiler Makes"),
               target.is_stored
                   ? _("The configuration is compiled again from this run’s source. Nothing is "
                       "launched.")
                   : _("The source in the editor is compiled. Nothing is launched."));
  }
}

static void follow(KdCodeFeed *self) {
  update(self, FALSE);
}

static void forget_file(KdCodeFeed *self) {
  stop(self);
  drop_code(self);
  g_clear_pointer(&self->state.architectures, g_ptr_array_unref);
  self->was_asked = FALSE;
  set_status(self, KD_CODE_BLOCKED, _("No Configuration"), NULL);
}

KdCodeFeed *kd_code_feed_new(KdWorkspace *workspace, GtkLabel *waiting) {
  KdCodeFeed *self = g_object_new(kd_code_feed_get_type(), NULL);
  self->workspace = g_object_ref(workspace);
  self->waiting = waiting;
  self->wish = (KdCodeWish){KD_PICK_NOTHING, .uses_stored_source = TRUE};
  forget_file(self);
  g_signal_connect_swapped(workspace, "changed", G_CALLBACK(follow), self);
  g_signal_connect_swapped(workspace, "notify::path", G_CALLBACK(forget_file), self);
  g_signal_connect_swapped(kd_workspace_get_model(workspace), "changed", G_CALLBACK(follow), self);
  return self;
}

const KdCodeState *kd_code_feed_get_state(KdCodeFeed *self) {
  return &self->state;
}

KdCodeWish kd_code_feed_get_wish(KdCodeFeed *self) {
  return self->wish;
}

void kd_code_feed_set_wish(KdCodeFeed *self, KdCodeWish wish) {
  g_auto(GStrv) former_values = self->wish.values;
  g_autofree char *former_architecture = self->wish.architecture;
  wish.values = g_strdupv(wish.values);
  wish.architecture = g_strdup(wish.architecture);
  self->wish = wish;
  follow(self);
  g_signal_emit(self, changed_signal, 0);
}

void kd_code_feed_set_watched(KdCodeFeed *self, gboolean is_watched) {
  self->is_watched = is_watched;
  if (self->workspace)
    follow(self);
}

void kd_code_feed_compile(KdCodeFeed *self) {
  self->was_asked = TRUE;
  update(self, self->state.status != KD_CODE_COMPILING);
}

static void dispose(GObject *object) {
  KdCodeFeed *self = KD_CODE_FEED(object);
  stop(self);
  if (self->workspace) {
    g_signal_handlers_disconnect_by_data(self->workspace, self);
    g_signal_handlers_disconnect_by_data(kd_workspace_get_model(self->workspace), self);
  }
  g_clear_object(&self->workspace);
  G_OBJECT_CLASS(kd_code_feed_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  KdCodeFeed *self = KD_CODE_FEED(object);
  drop_code(self);
  g_clear_pointer(&self->state.architectures, g_ptr_array_unref);
  g_free(self->state.reason);
  g_strfreev(self->wish.values);
  g_free(self->wish.architecture);
  G_OBJECT_CLASS(kd_code_feed_parent_class)->finalize(object);
}

static void kd_code_feed_class_init(KdCodeFeedClass *class) {
  G_OBJECT_CLASS(class)->dispose = dispose;
  G_OBJECT_CLASS(class)->finalize = finalize;
  changed_signal = g_signal_new("changed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 0);
}

static void kd_code_feed_init(KdCodeFeed *self) {}
