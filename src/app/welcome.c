#include "app/welcome.h"

#include "app/examples.h"

struct _KdWelcome {
  AdwBin parent;
  AdwPreferencesGroup *examples;
  GMenu *menu;
};

G_DEFINE_FINAL_TYPE(KdWelcome, kd_welcome, ADW_TYPE_BIN)

static void add_example(KdWelcome *self, const KdExample *example) {
  g_autofree char *path = g_build_filename(example->folder, example->project_name, NULL);
  g_autoptr(GVariant) target = g_variant_ref_sink(g_variant_new_bytestring(path));

  AdwActionRow *row =
      g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE, NULL);
  g_object_set(row, "title", example->title, "subtitle", example->description, "action-target",
               target, "action-name", "win.open-example", NULL);
  GtkWidget *language = gtk_label_new(example->language);
  gtk_widget_add_css_class(language, "dim-label");
  adw_action_row_add_suffix(row, language);
  adw_action_row_add_suffix(row, g_object_new(GTK_TYPE_IMAGE, "icon-name", "go-next-symbolic",
                                              "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION,
                                              NULL));
  adw_preferences_group_add(self->examples, GTK_WIDGET(row));
  gtk_widget_set_visible(GTK_WIDGET(self->examples), TRUE);

  g_autoptr(GMenuItem) item = g_menu_item_new(example->title, NULL);
  g_menu_item_set_action_and_target_value(item, "win.open-example", target);
  g_menu_append_item(self->menu, item);
}

static void list_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  g_task_return_pointer(task, kd_examples_list(), (GDestroyNotify)g_ptr_array_unref);
}

static void on_listed(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(KdWelcome) self = data;
  g_autoptr(GPtrArray) examples = g_task_propagate_pointer(G_TASK(result), NULL);
  for (guint i = 0; i < examples->len; i++)
    add_example(self, examples->pdata[i]);
}

GMenuModel *kd_welcome_get_menu(KdWelcome *self) {
  return G_MENU_MODEL(self->menu);
}

static void kd_welcome_class_init(KdWelcomeClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/kdyno/KernelDyno/welcome.ui");
  gtk_widget_class_bind_template_child(widget_class, KdWelcome, examples);
  gtk_widget_class_bind_template_child(widget_class, KdWelcome, menu);
}

static void kd_welcome_init(KdWelcome *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_listed, g_object_ref(self));
  g_task_run_in_thread(task, list_in_thread);
}
