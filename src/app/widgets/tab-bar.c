#include "app/widgets/tab-bar.h"

#include <glib/gi18n.h>

#include "app/widgets/utils.h"

enum { ICON_SIZE = 16, ICON_GAP = 4, MOST_SLACK = 16 };

/* What the tabs show, from the widest form to the narrowest. */
typedef enum { BOTH, TITLES, ICONS } Form;

struct _KdTabBar {
  GtkWidget parent_instance;
  GtkStack *stack;
  Form form;
};

G_DEFINE_FINAL_TYPE(KdTabBar, kd_tab_bar, GTK_TYPE_WIDGET)

#define FOR_EACH_TAB(bar)                                                                          \
  for (GtkWidget *tab = gtk_widget_get_first_child(GTK_WIDGET(bar)); tab;                          \
       tab = gtk_widget_get_next_sibling(tab))

static gboolean is_current(GtkWidget *tab) {
  return gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(tab));
}

static int get_natural(GtkWidget *widget, GtkOrientation orientation) {
  int natural;
  gtk_widget_measure(widget, orientation, -1, NULL, &natural, NULL, NULL);
  return natural;
}

/* A tab's content is its icon and its title. */
static void measure_content(GtkWidget *content, GtkOrientation orientation, int for_size,
                            int *minimum, int *natural, int *baseline, int *natural_baseline) {
  int title = get_natural(gtk_widget_get_last_child(content), orientation);
  gboolean is_width = orientation == GTK_ORIENTATION_HORIZONTAL;
  *natural = is_width ? ICON_SIZE + ICON_GAP + title : MAX(ICON_SIZE, title);
  *minimum = is_width ? MIN(ICON_SIZE, title) : *natural;
}

static void allocate_content(GtkWidget *content, int width, int height, int baseline) {
  GtkWidget *tab = gtk_widget_get_parent(content);
  Form form = KD_TAB_BAR(gtk_widget_get_parent(tab))->form;
  GtkWidget *icon = gtk_widget_get_first_child(content),
            *title = gtk_widget_get_last_child(content);
  int title_width = get_natural(title, GTK_ORIENTATION_HORIZONTAL);
  gboolean has_icon = form != TITLES;
  gboolean has_title =
      form != ICONS || (is_current(tab) && width >= ICON_SIZE + ICON_GAP + title_width);
  int used = has_icon * ICON_SIZE + has_title * title_width + (has_icon && has_title) * ICON_GAP;
  int start = (width - used) / 2;
  gtk_widget_set_child_visible(icon, has_icon);
  gtk_widget_set_child_visible(title, has_title);
  get_natural(icon, GTK_ORIENTATION_HORIZONTAL); /* GTK wants each child measured first */
  gtk_widget_size_allocate(icon, &(GtkAllocation){start, 0, ICON_SIZE, height}, -1);
  gtk_widget_size_allocate(
      title, &(GtkAllocation){start + used - title_width, 0, title_width, height}, -1);
}

static int get_width(GtkWidget *tab, Form form) {
  int minimum, natural;
  gtk_widget_measure(tab, GTK_ORIENTATION_HORIZONTAL, -1, &minimum, &natural, NULL, NULL);
  return form == TITLES                      ? MAX(minimum, natural - ICON_SIZE - ICON_GAP)
         : form == ICONS && !is_current(tab) ? minimum
                                             : natural;
}

static int sum_widths(GtkWidget *self, Form form) {
  int sum = 0;
  FOR_EACH_TAB(self) {
    sum += get_width(tab, form);
  }
  return sum;
}

static void measure(GtkWidget *self, GtkOrientation orientation, int for_size, int *minimum,
                    int *natural, int *baseline, int *natural_baseline) {
  GtkWidget *first = gtk_widget_get_first_child(self);
  if (orientation == GTK_ORIENTATION_HORIZONTAL) {
    *minimum = sum_widths(self, ICONS);
    *natural = sum_widths(self, BOTH);
  } else {
    *minimum = *natural = first ? get_natural(first, orientation) : 0;
  }
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  KdTabBar *self = KD_TAB_BAR(widget);
  for (self->form = BOTH; self->form < ICONS && sum_widths(widget, self->form) > width;)
    self->form++;
  int count = 0, x = 0;
  FOR_EACH_TAB(self) {
    count++;
  }
  int slack = CLAMP((width - sum_widths(widget, self->form)) / MAX(count, 1), 0, MOST_SLACK);
  gboolean is_mirrored = gtk_widget_get_direction(widget) == GTK_TEXT_DIR_RTL;
  FOR_EACH_TAB(self) {
    int own = get_width(tab, self->form) + slack;
    gtk_widget_size_allocate(
        tab, &(GtkAllocation){is_mirrored ? width - x - own : x, 0, own, height}, -1);
    x += own;
    /* The form can change while a tab keeps its width. */
    GtkWidget *content = gtk_button_get_child(GTK_BUTTON(tab));
    allocate_content(content, gtk_widget_get_width(content), gtk_widget_get_height(content), -1);
  }
}

static void follow_stack(KdTabBar *self) {
  FOR_EACH_TAB(self) {
    gboolean is_shown =
        g_object_get_data(G_OBJECT(tab), "page") == gtk_stack_get_visible_child(self->stack);
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(tab), is_shown);
    gtk_accessible_update_state(GTK_ACCESSIBLE(tab), GTK_ACCESSIBLE_STATE_SELECTED, is_shown, -1);
  }
  gtk_widget_queue_resize(GTK_WIDGET(self));
}

static void on_clicked(KdTabBar *self, GObject *tab) {
  kd_stack_show_child(g_object_get_data(tab, "page"));
  follow_stack(self);
}

static gboolean grab_focus(GtkWidget *self) {
  FOR_EACH_TAB(self) {
    if (is_current(tab))
      return gtk_widget_grab_focus(tab);
  }
  return gtk_widget_grab_focus(gtk_widget_get_first_child(self));
}

static gboolean focus(GtkWidget *self, GtkDirectionType direction) {
  GtkWidget *tab = gtk_widget_get_focus_child(self);
  if (!tab)
    return grab_focus(self);
  if (direction != GTK_DIR_LEFT && direction != GTK_DIR_RIGHT)
    return FALSE;
  gboolean is_onward =
      (direction == GTK_DIR_RIGHT) != (gtk_widget_get_direction(self) == GTK_TEXT_DIR_RTL);
  GtkWidget *next = is_onward ? gtk_widget_get_next_sibling(tab) : gtk_widget_get_prev_sibling(tab);
  if (next) {
    on_clicked(KD_TAB_BAR(self), G_OBJECT(next));
    gtk_widget_grab_focus(next);
  }
  return TRUE;
}

static GtkWidget *new_content(const KdTab *tab) {
  GtkWidget *content = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
  gtk_box_append(GTK_BOX(content),
                 g_object_new(GTK_TYPE_IMAGE, "icon-name", tab->icon, "pixel-size", ICON_SIZE,
                              "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  gtk_box_append(GTK_BOX(content), gtk_label_new(_(tab->title)));
  gtk_widget_set_layout_manager(content,
                                gtk_custom_layout_new(NULL, measure_content, allocate_content));
  return content;
}

void kd_tab_bar_add(KdTabBar *self, GtkStack *stack, GtkWidget *page, const KdTab *tab,
                    const char *action) {
  if (!self->stack)
    g_signal_connect_object(stack, "notify::visible-child", G_CALLBACK(follow_stack), self,
                            G_CONNECT_SWAPPED);
  self->stack = stack;
  g_autofree char *tooltip = kd_shortcut_describe(_(tab->title), tab->shortcut);
  GtkWidget *button =
      g_object_new(GTK_TYPE_TOGGLE_BUTTON, "accessible-role", GTK_ACCESSIBLE_ROLE_TAB, "child",
                   new_content(tab), "tooltip-text", tooltip, NULL);
  kd_widget_set_accessible_name(button, _(tab->title));
  g_object_set_data(G_OBJECT(button), "page", page);
  g_signal_connect_data(button, "clicked", G_CALLBACK(on_clicked), self, NULL,
                        G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  gtk_widget_set_parent(button, GTK_WIDGET(self));
  gtk_stack_add_titled(stack, page, tab->name, _(tab->title));
  follow_stack(self);

  g_autofree char *detailed = g_strconcat(action, "::", tab->name, NULL);
  if (g_application_get_default())
    gtk_application_set_accels_for_action(GTK_APPLICATION(g_application_get_default()), detailed,
                                          (const char *[]){tab->shortcut, NULL});
}

static void dispose(GObject *object) {
  for (GtkWidget *tab; (tab = gtk_widget_get_first_child(GTK_WIDGET(object)));)
    gtk_widget_unparent(tab);
  G_OBJECT_CLASS(kd_tab_bar_parent_class)->dispose(object);
}

static void kd_tab_bar_class_init(KdTabBarClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  widget_class->measure = measure;
  widget_class->size_allocate = size_allocate;
  widget_class->focus = focus;
  widget_class->grab_focus = grab_focus;
  gtk_widget_class_set_css_name(widget_class, "tabs-of-pane");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_TAB_LIST);
}

static void kd_tab_bar_init(KdTabBar *self) {}
