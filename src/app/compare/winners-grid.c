#include "app/compare/winners-grid.h"

#include "analysis/compare/matching-report.h"
#include "app/compare/ratio-chart.h"
#include "app/widgets/utils.h"

#define WIDEST_HEADING_CHARS 26
#define WIDEST_CONFIGURATION_CHARS 110
/* A slow-down that deserves a second look. */
#define NOTABLE_FACTOR 1.25

static const char *choose_style(KdShowing showing) {
  if (showing.fate == KD_FATE_FAILED)
    return "error";
  if (showing.fate == KD_FATE_WINS || showing.fate == KD_FATE_TIES)
    return "success";
  return showing.slowdown > NOTABLE_FACTOR ? "warning" : NULL;
}

static GtkWidget *new_cell(const KdMatching *matching, guint pick, guint side) {
  KdShowing showing = matching->picks[pick][side];
  GtkBox *box = g_object_new(GTK_TYPE_BOX, "spacing", 8, "halign", GTK_ALIGN_END, "valign",
                             GTK_ALIGN_START, NULL);
  if (showing.fate > KD_FATE_FAILED) {
    g_autofree char *value = kd_matching_word_value(matching, side, showing.row);
    gtk_box_append(box, kd_label_new_cell(value, 1, "numeric"));
  }
  g_autofree char *text = kd_matching_describe_showing(matching, pick, side);
  GtkWidget *label = kd_label_new_cell(text, 1, choose_style(showing));
  gtk_widget_add_css_class(label, "heading");
  gtk_label_set_width_chars(GTK_LABEL(label), 5);
  gtk_box_append(box, label);
  return GTK_WIDGET(box);
}

static void add_pick(GtkGrid *grid, const KdMatching *matching, guint pick) {
  enum { LINES = 3 };
  int line = 1 + LINES * (int)pick;
  g_autofree char *name = kd_matching_name_pick(matching, pick);
  g_autofree char *configuration = kd_matching_spell_pick(matching, pick);
  GtkWidget *title = kd_label_new_wrapping(name, NULL);
  GtkWidget *values = kd_label_new_wrapping(configuration, "caption");
  gtk_label_set_max_width_chars(GTK_LABEL(values), WIDEST_CONFIGURATION_CHARS);
  gtk_widget_add_css_class(values, "dim-label");
  gtk_grid_attach(grid, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL), 0, line, 3, 1);
  gtk_grid_attach(grid, title, 0, line + 1, 1, 1);
  for (guint side = 0; side < 2; side++)
    gtk_grid_attach(grid, new_cell(matching, pick, side), 1 + (int)side, line + 1, 1, 1);
  gtk_grid_attach(grid, values, 0, line + 2, 3, 1);
}

GtkWidget *kd_winners_grid_new(const KdMatching *matching) {
  /* It fills its place. To align it, newer GTK asks its width for a height that is too small. */
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 16, "row-spacing", 2, NULL);
  for (guint side = 0; side < 2; side++) {
    GtkWidget *heading = kd_label_new_cell(matching->runs[side].name, 1, "caption-heading");
    g_object_set(heading, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "justify",
                 GTK_JUSTIFY_RIGHT, "yalign", 1.0, "max-width-chars", WIDEST_HEADING_CHARS, NULL);
    gtk_grid_attach(grid, heading, 1 + (int)side, 0, 1, 1);
  }
  for (guint pick = 0; pick < KD_N_PICKS; pick++)
    if (kd_matching_has_pick(matching, pick))
      add_pick(grid, matching, pick);
  return GTK_WIDGET(grid);
}
