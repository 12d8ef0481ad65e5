#pragma once

#include "app/setup/field.h"

/* What a table has beyond its columns. Text is translated when shown. */
typedef struct {
  const KdFieldSpec *details; /* fields that a row shows on demand, or NULL */
  const char *name_key;       /* the member that names a row, or NULL */
  const char *row_name;       /* for a row with no name: "condition %u" */
  const char *add_label;
  const char *empty_text;
  const char *new_row; /* as JSON */
  gboolean is_ordered;
} KdTableSpec;

/* A form for the object at `place` or, with `table`, a table for the array there. */
typedef struct {
  const char *place;
  const char *title; /* or NULL */
  const KdFieldSpec *fields;
  const KdTableSpec *table;
} KdSectionSpec;

typedef struct {
  const char *name;
  const char *title;
  const KdSectionSpec *sections;
} KdPageSpec;

/* The pages that edit a project. The array ends with a zeroed item. */
extern const KdPageSpec kd_setup_pages[];

GtkWidget *kd_form_new(KdDocument *document, const KdSectionSpec *section);
GtkWidget *kd_setup_table_new(KdDocument *document, const KdSectionSpec *section);
