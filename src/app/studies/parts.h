#pragma once

/* Small pieces that the studies and their dialogs share. */

#include <adwaita.h>

#define KD_STUDIES_RESOURCE(name) "/io/github/kdyno/KernelDyno/studies/" name

/* Loads a template with the studies' style sheet. */
void kd_studies_set_template(gpointer widget_class, const char *resource);
/* The description is plain text, or NULL. */
void kd_status_page_say(AdwStatusPage *page, const char *title, const char *description);
/* One line of plain text. `css_class` may be NULL. */
GtkWidget *kd_label_new_cell(const char *text, float xalign, const char *css_class);
/* Replaces the choices, which end with NULL. */
void kd_drop_down_offer(GtkDropDown *drop_down, const char *const *choices, guint selected);
