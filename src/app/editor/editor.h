#pragma once

#include <adwaita.h>

#include "app/document.h"

/* A tab for each of a document's source files. */
#define KD_TYPE_EDITOR (kd_editor_get_type())
G_DECLARE_FINAL_TYPE(KdEditor, kd_editor, KD, EDITOR, AdwBin)

GtkWidget *kd_editor_new(KdDocument *document);
