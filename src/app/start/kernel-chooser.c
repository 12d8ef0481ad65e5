/* The first stage of a start: the source's kernels, and the language of untitled work. */

#include <glib/gi18n.h>

#include "app/document/untitled.h"
#include "app/results/view.h"
#include "app/start/snippet.h"
#include "app/start/stages.h"
#include "app/task.h"
#include "app/widgets/utils.h"
#include "propose/proposal.h"

/* Every row is real widgets, made on the main loop. */
#define MAX_LISTED_KERNELS 50

struct _KdKernelChooser {
  KdView parent_instance;
  GtkLabel *title, *explanation, *cut;
  GtkWidget *language_row, *none;
  GtkDropDown *language;
  GtkCheckButton *tries;
  GtkListBox *list;

  char *listed;     /* the rows as one text, so that an edit which leaves them leaves the focus */
  GtkWidget *usual; /* the row, or NULL */
  gboolean is_setting, wants_focus;
};

G_DEFINE_FINAL_TYPE(KdKernelChooser, kd_kernel_chooser, KD_TYPE_VIEW)

static const char *get_kernel_key(const KdProject *project, const char *key) {
  return kd_json_string(kd_project_get(project, "KernelSpecification"), key, "");
}

static void list_in_thread(GTask *task, gpointer source, gpointer project,
                           GCancellable *cancellable) {
  g_autofree char *path = kd_project_resolve(project, get_kernel_key(project, "KernelFile"));
  GError *error = NULL;
  g_autoptr(GBytes) contents = kd_project_read_file(project, path, &error);
  const char *text = contents ? g_bytes_get_data(contents, NULL) ?: "" : NULL;
  /* A binary, such as SPIR-V, is no string, and has no unsaved edits. */
  gboolean is_text = text && strlen(text) == g_bytes_get_size(contents);
  g_cancellable_push_current(cancellable);
  GPtrArray *kernels = text ? kd_proposal_list_kernels(path, is_text ? text : NULL, &error) : NULL;
  g_cancellable_pop_current(cancellable);
  kd_task_return(task, kernels, (GDestroyNotify)g_ptr_array_unref, error);
}

static gboolean label_verb(GBinding *binding, const GValue *tries, GValue *label, gpointer data) {
  g_value_set_string(label, g_value_get_boolean(tries) ? _("Try") : _("Use"));
  return TRUE;
}

static GtkWidget *new_row(KdKernelChooser *self, const KdKernelEntry *kernel) {
  g_autofree char *name = g_utf8_make_valid(kernel->name, -1);
  g_autofree char *signature = g_utf8_make_valid(strchr(kernel->signature, '(') ?: "", -1);
  g_autofree char *file = g_filename_display_basename(kernel->path);
  g_autofree char *place = g_strdup_printf(_("%s, line %u"), file, kernel->line);
  AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE,
                                   "title-lines", 1, "subtitle-lines", 2, NULL);
  g_object_set(row, "title", name, "subtitle", signature, "tooltip-text", place, "action-target",
               g_variant_new_string(name), "action-name", "win.choose-kernel", NULL);
  kd_widget_set_accessible_name(GTK_WIDGET(row), name);
  GtkWidget *verb = kd_label_new_cell("", 1, "verb");
  g_object_bind_property_full(self->tries, "active", verb, "label", G_BINDING_SYNC_CREATE,
                              label_verb, NULL, NULL, NULL);
  adw_action_row_add_suffix(row, verb);
  if (kernel->is_usual)
    gtk_widget_add_css_class(GTK_WIDGET(row), "usual");
  return GTK_WIDGET(row);
}

static void show_kernels(KdKernelChooser *self, const GPtrArray *kernels) {
  guint count = kernels ? kernels->len : 0;
  g_autoptr(GString) listed = g_string_new(NULL);
  for (guint i = 0; i < count; i++) {
    const KdKernelEntry *kernel = kernels->pdata[i];
    g_string_append_printf(listed, "%s %u\n", kernel->signature, kernel->line);
  }
  if (g_strcmp0(listed->str, self->listed) == 0)
    return;
  g_free(self->listed);
  self->listed = g_strdup(listed->str);
  self->usual = NULL;
  kd_list_box_clear(self->list);
  for (guint i = 0; i < count; i++) {
    const KdKernelEntry *kernel = kernels->pdata[i];
    if (i >= MAX_LISTED_KERNELS && !kernel->is_usual)
      continue;
    /* The likeliest comes first, where it is in sight. */
    GtkWidget *row = new_row(self, kernel);
    gtk_list_box_insert(self->list, row, kernel->is_usual ? 0 : -1);
    self->usual = kernel->is_usual || !self->usual ? row : self->usual;
  }
  gtk_label_set_text(self->title, count == 0   ? _("No Kernel Found")
                                  : count == 1 ? _("Start With This Kernel")
                                               : _("Choose a Kernel"));
  gtk_label_set_text(
      self->explanation,
      count ? _("Its arguments, sizes and parameters are proposed from the source. Nothing has "
                "been compiled or run yet.")
            : _("The list follows the editor. If a macro hides the kernel, set it up by hand."));
  gtk_widget_set_visible(GTK_WIDGET(self->list), count > 0);
  gtk_widget_set_visible(GTK_WIDGET(self->tries), count > 0);
  gtk_widget_set_visible(self->none, count == 0);
  g_autofree char *cut = g_strdup_printf(
      _("Only the first %d are listed. Name another on the Launch page, and propose again."),
      MAX_LISTED_KERNELS);
  kd_label_show_text(self->cut, count > MAX_LISTED_KERNELS ? cut : NULL);
}

static void on_listed(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) kernels = g_task_propagate_pointer(G_TASK(result), &error);
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  KdKernelChooser *self = data;
  show_kernels(self, kernels);
  kd_label_show_text(self->cut, error ? error->message : gtk_label_get_text(self->cut));
  if (self->wants_focus && self->usual)
    gtk_widget_grab_focus(self->usual);
  self->wants_focus = FALSE;
}

/* Another language is another source file, which would leave edits and results behind. */
static void show_language(KdKernelChooser *self, KdDocument *document) {
  KdLanguage language = 0;
  gtk_widget_set_visible(
      self->language_row,
      kd_path_is_untitled(kd_project_get_path(kd_document_get_project(document))) &&
          kd_document_is_new(document) && kd_document_get_language(document, &language) &&
          !kd_workspace_has_results(kd_view_get_workspace(self)));
  self->is_setting = TRUE;
  gtk_drop_down_set_selected(self->language, language);
  self->is_setting = FALSE;
}

static void refresh(KdView *view, KdResultsModel *model) {
  KdDocument *document = kd_view_get_document(view);
  if (!document)
    return;
  show_language(KD_KERNEL_CHOOSER(view), document);
  g_autoptr(GTask) task = g_task_new(NULL, kd_view_renew_cancellable(view), on_listed, view);
  g_task_set_task_data(task, kd_document_snapshot(document), (GDestroyNotify)kd_project_free);
  g_task_run_in_thread(task, list_in_thread);
}

static void invalidate(KdKernelChooser *self) {
  kd_view_invalidate(KD_VIEW(self), NULL);
}

static void keep_focus_away(KdKernelChooser *self) {
  self->wants_focus = FALSE;
}

static void follow(KdView *view, KdDocument *document) {
  KdKernelChooser *self = KD_KERNEL_CHOOSER(view);
  self->usual = NULL;
  kd_list_box_clear(self->list);
  g_clear_pointer(&self->listed, g_free);
  if (document)
    g_object_connect(document, "swapped-object-signal::checked", invalidate, self,
                     "swapped-object-signal::edited", keep_focus_away, self, NULL);
  invalidate(self);
}

/* A blank page is there to be typed over, so the editor keeps the focus. */
void kd_kernel_chooser_enter(KdKernelChooser *self) {
  g_autoptr(KdSource) source =
      g_list_model_get_item(kd_document_get_sources(kd_view_get_document(self)), 0);
  g_autofree char *text = source ? kd_source_to_text(source) : NULL;
  self->wants_focus =
      !text || !kd_snippet_is_blank(text) || !kd_document_is_new(kd_view_get_document(self));
  invalidate(self);
}

GtkCheckButton *kd_kernel_chooser_get_trial_switch(KdKernelChooser *self) {
  return self->tries;
}

static void on_language_chosen(KdKernelChooser *self) {
  if (!self->is_setting)
    gtk_widget_activate_action(GTK_WIDGET(self), "win.change-language", "s",
                               kd_language_names[gtk_drop_down_get_selected(self->language)]);
}

static void set_up_by_hand(KdKernelChooser *self) {
  gtk_widget_activate_action(GTK_WIDGET(self), "win.close-review", NULL);
  gtk_widget_activate_action(GTK_WIDGET(self), "win.show-field", "s",
                             "KernelSpecification.KernelName");
}

static void finalize(GObject *object) {
  g_free(KD_KERNEL_CHOOSER(object)->listed);
  G_OBJECT_CLASS(kd_kernel_chooser_parent_class)->finalize(object);
}

static void kd_kernel_chooser_class_init(KdKernelChooserClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  KD_VIEW_CLASS(class)->opened = follow;
  KD_VIEW_CLASS(class)->refresh = refresh;
  gtk_widget_class_set_template_from_resource(widget_class, KD_UI("start/kernel-chooser.ui"));
  gtk_widget_class_bind_template_child(widget_class, KdKernelChooser, title);
  gtk_widget_class_bind_template_child(widget_class, KdKernelChooser, explanation);
  gtk_widget_class_bind_template_child(widget_class, KdKernelChooser, cut);
  gtk_widget_class_bind_template_child(widget_class, KdKernelChooser, language_row);
  gtk_widget_class_bind_template_child(widget_class, KdKernelChooser, language);
  gtk_widget_class_bind_template_child(widget_class, KdKernelChooser, none);
  gtk_widget_class_bind_template_child(widget_class, KdKernelChooser, tries);
  gtk_widget_class_bind_template_child(widget_class, KdKernelChooser, list);
  gtk_widget_class_bind_template_callback(widget_class, set_up_by_hand);
}

static void kd_kernel_chooser_init(KdKernelChooser *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  kd_drop_down_take_choices(self->language, gtk_string_list_new(kd_language_names), 0);
  kd_widget_set_accessible_name(GTK_WIDGET(self->language), _("Language of the source"));
  g_signal_connect_swapped(self->language, "notify::selected", G_CALLBACK(on_language_chosen),
                           self);
}
