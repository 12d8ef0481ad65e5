#include "app/code/code-view.h"

#include <glib/gi18n.h>

#include "app/code/code-column.h"
#include "app/code/fact-views.h"
#include "app/editor/find-bar.h"
#include "app/widgets/utils.h"
#include "base/diff.h"

enum {
  SIDES = 2,
  MIX_WIDTH = 340, /* it stands beside the listings only where they keep the width below */
  LEAST_LISTING_WIDTH = 290,
};

struct _KdCodeView {
  KdView parent_instance;
  GtkDropDown *first_pick, *second_pick, *kinds, *architectures, *steps;
  GtkToggleButton *shows_changes, *shows_mix;
  GtkSpinner *spinner;
  KdFindBar *find_bar;
  GtkWidget *listings, *columns, *mix_page;
  KdCodeColumn *first, *second;
  KdCodePane *changes;
  GtkGrid *mix;

  char *step;            /* the user's choice, or NULL */
  const char *kind;      /* likewise */
  gboolean has_own_pick; /* otherwise the first follows the table */
  gboolean is_updating;  /* the lists are being set by us */
};

G_DEFINE_FINAL_TYPE(KdCodeView, kd_code_view, KD_TYPE_VIEW)

static KdCodeColumn *get_column(KdCodeView *self, guint side) {
  return side ? self->second : self->first;
}

static KdCodeFeed *get_feed(KdCodeView *self, guint side) {
  return kd_code_column_get_feed(get_column(self, side));
}

static const KdCodeState *get_state(KdCodeView *self, guint side) {
  return kd_code_feed_get_state(get_feed(self, side));
}

static gboolean compares(KdCodeView *self) {
  return kd_code_feed_get_wish(get_feed(self, 1)).pick != KD_PICK_NOTHING;
}

/* The user's choices, as far as the first configuration has them. */
static KdCodePart get_part(KdCodeView *self) {
  const KdCompiledCode *code = get_state(self, 0)->code ?: get_state(self, 1)->code;
  KdCodePart part = {self->step, self->kind};
  const KdInspection *inspection =
      kd_compiled_code_get_side(code, part).inspection
          ?: kd_compiled_code_get_side(code, (KdCodePart){0}).inspection;
  part.step = inspection ? inspection->step : NULL;
  const KdListing *listing = kd_compiled_code_get_listing(code, part)
                                 ?: kd_compiled_code_get_listing(code, (KdCodePart){part.step});
  part.kind = listing ? kd_listing_get_kind(listing) : NULL;
  return part;
}

static void update_parts(KdCodeView *self, KdCodePart part) {
  const KdCompiledCode *code = get_state(self, 0)->code ?: get_state(self, 1)->code;
  const KdInspection *shown = kd_compiled_code_get_side(code, part).inspection;
  g_autoptr(GPtrArray) steps = g_ptr_array_new();
  g_autoptr(GPtrArray) kinds = g_ptr_array_new();
  for (guint i = 0; shown && i < code->single->inspections->len; i++)
    g_ptr_array_add(steps, ((KdInspection *)code->single->inspections->pdata[i])->step);
  for (guint i = 0; shown && i < shown->listings->len; i++)
    g_ptr_array_insert(
        kinds, 0, (char *)kd_dialect_get_title(((KdListing *)shown->listings->pdata[i])->dialect));
  const KdListing *listing = kd_compiled_code_get_listing(code, part);
  kd_drop_down_offer(self->steps, steps, part.step);
  kd_drop_down_offer(self->kinds, kinds, listing ? kd_dialect_get_title(listing->dialect) : NULL);
}

static void update_architectures(KdCodeView *self) {
  const GPtrArray *known = get_state(self, 0)->architectures ?: get_state(self, 1)->architectures;
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  g_ptr_array_add(names, _("As Tuned"));
  if (known)
    g_ptr_array_extend(names, (GPtrArray *)known, NULL, NULL);
  kd_drop_down_offer(self->architectures, names,
                     kd_code_feed_get_wish(get_feed(self, 0)).architecture);
}

static char *name_side(KdCodeView *self, guint side) {
  const KdCodeState *state = get_state(self, side);
  if (state->code && state->row != KD_NO_ROW)
    return g_strdup_printf("#%u", state->row + 1);
  gboolean is_default = kd_code_feed_get_wish(get_feed(self, side)).pick == KD_PICK_DEFAULT;
  return g_strdup(is_default ? _("Default") : _("Chosen"));
}

static void update_mix(KdCodeView *self, KdCodePart part) {
  const KdCompiledCode *other =
      compares(self) ? get_state(self, 1)->code : get_state(self, 0)->before;
  KdCodeSide sides[] = {kd_compiled_code_get_side(get_state(self, 0)->code, part),
                        kd_compiled_code_get_side(other, part)};
  g_autofree char *first = name_side(self, 0);
  g_autofree char *second = compares(self) ? name_side(self, 1) : NULL;
  kd_fact_table_fill(self->mix, sides, (const char *[]){first, second});
}

static void diff_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  GStrv texts = data;
  g_task_return_pointer(task, kd_diff_lines(texts[1], texts[0], KD_DIFF_CONTEXT), g_free);
}

static void on_diffed(GObject *source, GAsyncResult *result, gpointer self) {
  g_autofree char *text = g_task_propagate_pointer(G_TASK(result), NULL);
  if (text)
    kd_code_pane_show(KD_CODE_VIEW(self)->changes, _("Changes in the code"),
                      *text ? text : _("Both give the same code."), "diff");
}

static void start_diff(KdCodeView *self, const KdListing *first, const KdListing *second) {
  g_autoptr(GTask) task = g_task_new(NULL, kd_view_renew_cancellable(self), on_diffed, self);
  g_task_set_task_data(task, g_strdupv((char *[]){first->text, second->text, NULL}),
                       (GDestroyNotify)g_strfreev);
  g_task_run_in_thread(task, diff_in_thread);
}

/* Against the second configuration, or else against the first before the last edit. */
static gboolean update_changes(KdCodeView *self, KdCodePart part) {
  const KdCodeState *state = get_state(self, 0);
  const KdListing *first = kd_compiled_code_get_listing(state->code, part);
  const KdListing *second =
      kd_compiled_code_get_listing(compares(self) ? get_state(self, 1)->code : state->before, part);
  gtk_widget_set_sensitive(GTK_WIDGET(self->shows_changes), first && second);
  gboolean are_wanted = first && second && gtk_toggle_button_get_active(self->shows_changes);
  /* What is stale must be seen to be. */
  for (guint side = 0; side < (compares(self) ? SIDES : 1); side++)
    are_wanted &= get_state(self, side)->status <= KD_CODE_COMPILING;
  if (are_wanted)
    start_diff(self, first, second);
  return are_wanted;
}

static void attach_find_bar(KdCodeView *self, KdCodePane *pane) {
  kd_find_bar_attach(self->find_bar, kd_code_pane_get_view(pane));
}

static void lay_out(KdCodeView *self, gboolean has_changes) {
  gboolean is_current = get_state(self, 0)->status <= KD_CODE_COMPILING &&
                        get_state(self, 0)->code &&
                        (!compares(self) || get_state(self, 1)->status <= KD_CODE_COMPILING);
  gboolean has_mix = gtk_toggle_button_get_active(self->shows_mix) && get_state(self, 0)->code;
  int needed = MIX_WIDTH + LEAST_LISTING_WIDTH * (compares(self) && !has_changes ? SIDES : 1);
  gboolean has_room = gtk_widget_get_width(GTK_WIDGET(self)) >= needed;
  has_mix &= has_room || is_current;
  gtk_widget_set_visible(GTK_WIDGET(self->second), compares(self));
  gtk_widget_set_visible(self->mix_page, has_mix);
  gtk_widget_set_hexpand(self->mix_page, !has_room);
  gtk_widget_set_visible(self->listings, !has_mix || has_room);
  GtkWidget *page = has_changes ? GTK_WIDGET(self->changes) : self->columns;
  if (gtk_stack_get_visible_child(GTK_STACK(self->listings)) != page)
    attach_find_bar(self, has_changes
                              ? self->changes
                              : kd_listing_view_get_pane(kd_code_column_get_listing(self->first)));
  kd_stack_show_child(page);
}

static void update(KdCodeView *self) {
  KdCodePart part = get_part(self);
  self->is_updating = TRUE;
  gtk_drop_down_set_selected(self->first_pick, kd_code_feed_get_wish(get_feed(self, 0)).pick);
  gtk_drop_down_set_selected(self->second_pick, kd_code_feed_get_wish(get_feed(self, 1)).pick);
  update_parts(self, part);
  update_architectures(self);
  self->is_updating = FALSE;
  gboolean is_compiling = FALSE;
  for (guint side = 0; side < SIDES; side++) {
    kd_code_column_refresh(get_column(self, side), part);
    is_compiling |= get_state(self, side)->status == KD_CODE_COMPILING;
  }
  gtk_spinner_set_spinning(self->spinner, is_compiling);
  if (gtk_toggle_button_get_active(self->shows_mix))
    update_mix(self, part);
  lay_out(self, update_changes(self, part));
}

static void on_picked(KdCodeView *self, GParamSpec *spec, GtkDropDown *list) {
  if (self->is_updating)
    return;
  guint side = list == self->second_pick;
  self->has_own_pick |= side == 0;
  kd_code_column_pick(get_column(self, side), gtk_drop_down_get_selected(list),
                      get_state(self, side)->code ?: get_state(self, 0)->code);
}

static void on_part_chosen(KdCodeView *self, GParamSpec *spec, GtkDropDown *list) {
  const KdCompiledCode *code = get_state(self, 0)->code ?: get_state(self, 1)->code;
  const KdInspection *shown = kd_compiled_code_get_side(code, get_part(self)).inspection;
  guint position = gtk_drop_down_get_selected(list);
  if (self->is_updating || !shown || position == GTK_INVALID_LIST_POSITION)
    return;
  if (list == self->steps) {
    g_free(self->step);
    self->step = g_strdup(kd_drop_down_get_text(list));
  } else {
    self->kind = kd_listing_get_kind(shown->listings->pdata[shown->listings->len - 1 - position]);
  }
  update(self);
}

static void set_architecture(KdCodeView *self, const char *name) {
  g_autofree char *copy = g_strdup(name);
  for (guint side = 0; side < SIDES; side++) {
    KdCodeWish wish = kd_code_feed_get_wish(get_feed(self, side));
    wish.architecture = copy;
    kd_code_feed_set_wish(get_feed(self, side), wish);
  }
}

static void on_architecture_chosen(KdCodeView *self) {
  if (!self->is_updating)
    set_architecture(self, gtk_drop_down_get_selected(self->architectures) > 0
                               ? kd_drop_down_get_text(self->architectures)
                               : NULL);
}

static void use_stored_source(KdCodeView *self, gboolean uses) {
  KdCodeWish wish = kd_code_feed_get_wish(get_feed(self, 0));
  if (wish.uses_stored_source == uses)
    return;
  wish.uses_stored_source = uses;
  kd_code_feed_set_wish(get_feed(self, 0), wish);
}

static void follow_table(KdView *view, KdResultsModel *model) {
  KdCodeView *self = KD_CODE_VIEW(view);
  gboolean has_run = kd_results_model_get_run(model) && !kd_results_model_get_progress(model);
  KdPick pick = kd_results_model_get_selected(model) != KD_NO_ROW                 ? KD_PICK_SELECTED
                : has_run && kd_results_model_get_winner(model)->row != KD_NO_ROW ? KD_PICK_WINNER
                                                                                  : KD_PICK_DEFAULT;
  if (!self->has_own_pick)
    kd_code_column_pick(self->first, pick, NULL);
}

static void on_row_selected(KdView *view, KdResultsModel *model) {
  KdCodeView *self = KD_CODE_VIEW(view);
  /* With two on show, the selection may be meant for the second. */
  if (kd_code_feed_get_wish(get_feed(self, 1)).pick == KD_PICK_SELECTED)
    return;
  follow_table(view, model);
  if (kd_code_feed_get_wish(get_feed(self, 0)).pick == KD_PICK_SELECTED)
    use_stored_source(self, TRUE);
}

/* Whoever types beside the code wants to see it change. */
static void on_edited(KdCodeView *self) {
  if (gtk_widget_get_mapped(GTK_WIDGET(self)))
    use_stored_source(self, FALSE);
}

static void on_cursor_moved(KdCodeView *self, GtkTextBuffer *source) {
  for (guint side = 0; side < SIDES; side++)
    kd_listing_view_follow_cursor(kd_code_column_get_listing(get_column(self, side)), source);
}

static void on_sources_changed(KdCodeView *self, guint position, guint removed, guint added,
                               GListModel *sources) {
  for (guint i = position; i < position + added; i++) {
    g_autoptr(KdSource) source = g_list_model_get_item(sources, i);
    g_signal_connect_object(source, "cursor-moved", G_CALLBACK(on_cursor_moved), self,
                            G_CONNECT_SWAPPED);
  }
}

static void on_opened(KdView *view, KdDocument *document) {
  KdCodeView *self = KD_CODE_VIEW(view);
  self->has_own_pick = FALSE;
  kd_code_column_pick(self->first, KD_PICK_DEFAULT, NULL);
  kd_code_column_pick(self->second, KD_PICK_NOTHING, NULL);
  set_architecture(self, NULL);
  if (!document)
    return;
  GListModel *sources = kd_document_get_sources(document);
  on_sources_changed(self, 0, 0, g_list_model_get_n_items(sources), sources);
  g_signal_connect_object(sources, "items-changed", G_CALLBACK(on_sources_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "edited", G_CALLBACK(on_edited), self, G_CONNECT_SWAPPED);
}

static void compile(gpointer self, gboolean may_change_device) {
  for (guint side = 0; side < SIDES; side++)
    kd_code_feed_compile(get_feed(self, side));
}

static void show_code(KdCodeView *self) {
  if (kd_view_has_document(self))
    kd_workspace_approve(kd_view_get_workspace(self), FALSE, compile, self);
  else
    compile(self, FALSE);
}

static gboolean is_idle(gpointer self) {
  return kd_workspace_is_idle(kd_view_get_workspace(self));
}

static void on_mapping(KdCodeView *self) {
  for (guint side = 0; side < SIDES; side++)
    kd_code_feed_set_watched(get_feed(self, side), gtk_widget_get_mapped(GTK_WIDGET(self)));
}

static void find(KdCodeView *self) {
  kd_find_bar_do(self->find_bar, KD_FIND_TEXT);
}

static void attach(KdView *view, KdResultsModel *model) {
  static const KdAction actions[] = {{"show-code", G_CALLBACK(show_code), is_idle}, {0}};
  KdCodeView *self = KD_CODE_VIEW(view);
  KdWorkspace *workspace = kd_view_get_workspace(view);
  kd_workspace_add_actions(workspace, actions, view);
  kd_code_column_attach(self->first, workspace, _("Code of the configuration"));
  kd_code_column_attach(self->second, workspace, _("Code of the second configuration"));
  for (guint side = SIDES; side-- > 0;) {
    KdCodePane *pane = kd_listing_view_get_pane(kd_code_column_get_listing(get_column(self, side)));
    attach_find_bar(self, pane);
    g_signal_connect_swapped(pane, "focused", G_CALLBACK(attach_find_bar), self);
    g_signal_connect_swapped(get_feed(self, side), "changed", G_CALLBACK(update), self);
  }
  g_signal_connect_after(self, "map", G_CALLBACK(on_mapping), NULL);
  g_signal_connect_after(self, "unmap", G_CALLBACK(on_mapping), NULL);
  on_opened(view, NULL);
}

static void finalize(GObject *object) {
  g_free(KD_CODE_VIEW(object)->step);
  G_OBJECT_CLASS(kd_code_view_parent_class)->finalize(object);
}

static void kd_code_view_class_init(KdCodeViewClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  KdViewClass *view_class = KD_VIEW_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  view_class->attached = attach;
  view_class->opened = on_opened;
  view_class->changed = follow_table;
  view_class->selected = on_row_selected;
  gtk_widget_class_set_template_from_resource(widget_class, KD_UI("code/code-view.ui"));
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, first_pick);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, second_pick);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, kinds);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, architectures);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, steps);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, shows_changes);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, shows_mix);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, spinner);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, find_bar);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, listings);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, columns);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, mix_page);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, first);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, second);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, changes);
  gtk_widget_class_bind_template_child(widget_class, KdCodeView, mix);
  gtk_widget_class_bind_template_callback(widget_class, on_picked);
  gtk_widget_class_bind_template_callback(widget_class, on_part_chosen);
  gtk_widget_class_bind_template_callback(widget_class, on_architecture_chosen);
  gtk_widget_class_bind_template_callback(widget_class, update);
  gtk_widget_class_bind_template_callback(widget_class, find);
}

static void kd_code_view_init(KdCodeView *self) {
  self->is_updating = TRUE;
  gtk_widget_init_template(GTK_WIDGET(self));
  GtkDropDown *lists[] = {self->first_pick, self->second_pick, self->architectures, self->steps};
  for (guint i = 0; i < G_N_ELEMENTS(lists); i++) {
    kd_drop_down_let_shrink(lists[i]);
    kd_drop_down_keep_name(lists[i]);
  }
  kd_drop_down_keep_name(self->kinds);
}
