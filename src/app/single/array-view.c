#include "app/single/array-view.h"

#include <glib/gi18n.h>

#include "app/document/validation.h"
#include "app/single/mismatch-pane.h"
#include "app/widgets/placeholder-list.h"
#include "app/widgets/utils.h"

/* GTK counts a list's pixels in an int. */
enum { MOST_ROWS = 1 << 24 };

struct _KdArrayView {
  AdwBin parent_instance;
  GtkDropDown *names;
  GtkLabel *count;
  GtkCheckButton *only_wrong;
  GtkColumnView *table;
  GtkColumnViewColumn *index, *position, *expected, *difference, *verdict;
  GtkWidget *steering, *side;
  KdMismatchPane *pane;
  GtkLabel *selected;
  const GPtrArray *arrays;
  KdElements *shown;
  gboolean is_filtered;
  guint frames_to_wait;
  guint current;                 /* the index of the selected element */
  guint offset;                  /* the rows that lie before the table's first */
  GtkSingleSelection *selection; /* the table's */
};

G_DEFINE_FINAL_TYPE(KdArrayView, kd_array_view, ADW_TYPE_BIN)

static char *describe_count(const KdElements *elements) {
  g_autofree char *all = kd_count_to_text(elements->count);
  g_autofree char *wrong = kd_count_to_text(kd_elements_count_wrong(elements));
  if (!elements->array->expected && elements->array->argument->compare_by != KD_COMPARE_ELEMENTS)
    return g_strdup_printf(ngettext("%s element, not compared by position",
                                    "%s elements, not compared by position", elements->count),
                           all);
  if (!elements->array->expected)
    return g_strdup_printf(
        ngettext("%s element, not compared", "%s elements, not compared", elements->count), all);
  return g_strdup_printf(
      ngettext("%s of %s element wrong", "%s of %s elements wrong", elements->count), wrong, all);
}

static guint get_index(const KdArrayView *self, guint position) {
  guint row = self->offset + position;
  return self->is_filtered ? kd_mismatches_get(self->shown->mismatches, row) : row;
}

static char *describe_element(const KdElements *elements, guint index) {
  guint length = elements->row_length;
  g_autofree char *name = kd_elements_get_index(elements, index);
  g_autofree char *place =
      length ? g_strdup_printf(_("Row %u, column %u"), index / length, index % length)
             : g_strdup_printf(_("Element %s"), name);
  g_autofree char *got = kd_elements_get_value(elements, index);
  g_autofree char *expected = kd_elements_get_expected(elements, index);
  g_autofree char *difference = kd_elements_get_difference(elements, index);
  if (kd_elements_get_mismatch(elements, index) == KD_MISMATCH_UNWRITTEN)
    return g_strdup_printf(_("%s\nNot written, expected %s"), place, expected);
  if (*difference)
    return g_strdup_printf(_("%s\nGot %s, expected %s, difference %s"), place, got, expected,
                           difference);
  return *expected ? g_strdup_printf(_("%s\nGot %s, expected %s"), place, got, expected)
                   : g_strdup_printf("%s\n%s", place, got);
}

static void show_current(KdArrayView *self) {
  if (!self->shown->mismatches)
    return;
  kd_label_take_text(self->selected, describe_element(self->shown, self->current));
  kd_mismatch_pane_select(self->pane, self->current);
}

static void on_selected(KdArrayView *self) {
  guint position = gtk_single_selection_get_selected(self->selection);
  if (position == GTK_INVALID_LIST_POSITION)
    return;
  self->current = get_index(self, position);
  show_current(self);
}

/* The row that the current element has or, if it is filtered out, would have. */
static guint find_current_row(const KdArrayView *self) {
  return self->is_filtered ? kd_mismatches_rank(self->shown->mismatches, self->current)
                           : self->current;
}

static void select_current(KdArrayView *self) {
  guint position = find_current_row(self) - self->offset;
  if (position >= g_list_model_get_n_items(G_LIST_MODEL(self->selection)))
    return;
  gtk_single_selection_set_selected(self->selection, get_index(self, position) == self->current
                                                         ? position
                                                         : GTK_INVALID_LIST_POSITION);
  if (!self->frames_to_wait)
    kd_column_view_scroll_to(self->table, position);
}

/* A list that is scrolled before it has been laid out leaves rows blank. */
static gboolean scroll_when_laid_out(GtkWidget *widget, GdkFrameClock *clock, gpointer data) {
  KdArrayView *self = KD_ARRAY_VIEW(widget);
  if (gtk_widget_get_height(GTK_WIDGET(self->table)) == 0 || --self->frames_to_wait > 0)
    return G_SOURCE_CONTINUE;
  if (self->shown->mismatches)
    select_current(self);
  return G_SOURCE_REMOVE;
}

static void list_elements(KdArrayView *self) {
  gtk_column_view_set_model(self->table, NULL);
  self->is_filtered = self->shown->mismatches && gtk_check_button_get_active(self->only_wrong);
  guint total = self->is_filtered ? kd_elements_count_wrong(self->shown) : self->shown->count;
  /* Without mismatches there is no other way to the far rows. */
  guint count = self->shown->mismatches ? MIN(total, MOST_ROWS) : total;
  self->offset = MIN(MAX(find_current_row(self), count / 2) - count / 2, total - count);
  /* Beside the maps there is room for only one. */
  gtk_column_view_column_set_visible(self->index,
                                     !self->shown->row_length || !self->shown->mismatches);
  gtk_column_view_column_set_visible(self->position, self->shown->row_length > 0);
  g_autoptr(GtkSingleSelection) selection = self->selection =
      g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "can-unselect", TRUE, NULL);
  g_autoptr(KdPlaceholderList) rows = kd_placeholder_list_new(count);
  gtk_single_selection_set_model(selection, G_LIST_MODEL(rows));
  g_signal_connect_object(selection, "notify::selected", G_CALLBACK(on_selected), self,
                          G_CONNECT_SWAPPED);
  gtk_column_view_set_model(self->table, GTK_SELECTION_MODEL(selection));
  if (!self->frames_to_wait)
    gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_when_laid_out, NULL, NULL);
  self->frames_to_wait = 2;
  show_current(self);
}

static void go_to(KdArrayView *self, guint index) {
  self->current = index;
  if (find_current_row(self) - self->offset >= MOST_ROWS)
    list_elements(self);
  select_current(self);
  show_current(self);
}

static void step(GtkWidget *widget, const char *action, GVariant *parameter) {
  KdArrayView *self = KD_ARRAY_VIEW(widget);
  if (self->shown && self->shown->mismatches)
    go_to(self, kd_mismatches_step(self->shown->mismatches, self->current,
                                   g_str_has_suffix(action, "previous")));
}

static void show_array(KdArrayView *self) {
  if (!self->arrays)
    return;
  gtk_column_view_set_model(self->table, NULL);
  self->shown = self->arrays->pdata[gtk_drop_down_get_selected(self->names)];
  const KdMismatches *mismatches = self->shown->mismatches;
  self->current = mismatches ? kd_mismatches_get(mismatches, 0) : 0;
  kd_label_take_text(self->count, describe_count(self->shown));
  gtk_widget_set_visible(self->steering, mismatches != NULL);
  gtk_widget_set_visible(self->side, mismatches != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->selected), mismatches != NULL);
  gtk_column_view_column_set_visible(self->verdict, mismatches != NULL);
  gtk_column_view_column_set_visible(self->expected, self->shown->array->expected != NULL);
  gtk_column_view_column_set_visible(self->difference, self->shown->array->expected != NULL);
  if (mismatches)
    kd_mismatch_pane_show(self->pane, self->shown);
  list_elements(self);
}

static guint find_rank(const KdElements *elements) {
  return kd_elements_count_wrong(elements) > 0
             ? 2
             : elements->array->argument->access != KD_ACCESS_READ;
}

void kd_array_view_show(KdArrayView *self, const GPtrArray *arrays) {
  GtkStringList *names = gtk_string_list_new(NULL);
  guint first = 0;
  for (guint i = 0; i < arrays->len; i++) {
    gtk_string_list_append(names, ((const KdElements *)arrays->pdata[i])->array->argument->name);
    if (find_rank(arrays->pdata[i]) > find_rank(arrays->pdata[first]))
      first = i;
  }
  kd_drop_down_take_choices(self->names, names, first);
  self->arrays = arrays;
  show_array(self);
}

typedef char *(*Describe)(const KdElements *elements, guint index);

typedef struct {
  KdArrayView *view;
  Describe describe;
} Column;

static void set_up_cell(GtkListItemFactory *factory, GtkListItem *item) {
  gtk_list_item_set_child(item, kd_label_new_cell("", 0, "numeric"));
}

static void fill_cell(GtkListItemFactory *factory, GtkListItem *item, const Column *column) {
  const KdElements *elements = column->view->shown;
  guint index = get_index(column->view, gtk_list_item_get_position(item));
  g_autofree char *text = column->describe(elements, index);
  gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(item)), text);
  kd_widget_mark_problem(gtk_list_item_get_child(item),
                         kd_elements_get_mismatch(elements, index) != KD_MISMATCH_NONE, TRUE);
}

static char *describe_verdict(const KdElements *elements, guint index) {
  return g_strdup(kd_mismatch_get_label(kd_elements_get_mismatch(elements, index)));
}

static GtkColumnViewColumn *add_column(KdArrayView *self, const char *title, Describe describe) {
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  Column *data = g_memdup2(&(Column){self, describe}, sizeof(Column));
  g_object_set_data_full(G_OBJECT(factory), "column", data, g_free);
  g_signal_connect(factory, "setup", G_CALLBACK(set_up_cell), NULL);
  g_signal_connect(factory, "bind", G_CALLBACK(fill_cell), data);
  g_autoptr(GtkColumnViewColumn) column = gtk_column_view_column_new(title, factory);
  gtk_column_view_column_set_expand(column, TRUE);
  gtk_column_view_append_column(self->table, column);
  return column;
}

static void kd_array_view_class_init(KdArrayViewClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  g_type_ensure(KD_TYPE_MISMATCH_PANE);
  gtk_widget_class_install_action(widget_class, "arrays.next", NULL, step);
  gtk_widget_class_install_action(widget_class, "arrays.previous", NULL, step);
  gtk_widget_class_set_template_from_resource(widget_class, KD_UI("single/array-view.ui"));
  gtk_widget_class_bind_template_child(widget_class, KdArrayView, names);
  gtk_widget_class_bind_template_child(widget_class, KdArrayView, count);
  gtk_widget_class_bind_template_child(widget_class, KdArrayView, only_wrong);
  gtk_widget_class_bind_template_child(widget_class, KdArrayView, table);
  gtk_widget_class_bind_template_child(widget_class, KdArrayView, steering);
  gtk_widget_class_bind_template_child(widget_class, KdArrayView, side);
  gtk_widget_class_bind_template_child(widget_class, KdArrayView, pane);
  gtk_widget_class_bind_template_child(widget_class, KdArrayView, selected);
  gtk_widget_class_bind_template_callback(widget_class, show_array);
  gtk_widget_class_bind_template_callback(widget_class, list_elements);
  gtk_widget_class_bind_template_callback(widget_class, go_to);
}

static void kd_array_view_init(KdArrayView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  kd_drop_down_keep_name(self->names);
  self->index = add_column(self, _("Index"), kd_elements_get_index);
  self->position = add_column(self, _("Row, Column"), kd_elements_get_position);
  add_column(self, _("Value"), kd_elements_get_value);
  self->expected = add_column(self, _("Expected"), kd_elements_get_expected);
  self->difference = add_column(self, _("Difference"), kd_elements_get_difference);
  self->verdict = add_column(self, _("Check"), describe_verdict);
}
