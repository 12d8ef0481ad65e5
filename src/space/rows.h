#pragma once

/* The valid combinations of one part, in as few bits as its members' values need. Private to this
 * folder. */

#include "space/rules.h"

typedef struct KdRows KdRows;

/* Rows from `begin` up to `end`, which is left out. */
typedef struct {
  guint begin, end;
} KdRowRange;

KdRows *kd_rows_new(const KdPart *part);
void kd_rows_free(KdRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdRows, kd_rows_free)

guint kd_rows_count(const KdRows *rows);
/* The size of one row in bytes. */
guint kd_rows_get_width(const KdRows *rows);

/* `choices` has an entry per parameter, of which these use the members'. */
void kd_rows_append(KdRows *rows, const KdChoice *choices);
void kd_rows_get(const KdRows *rows, guint row, KdChoice *choices);

/* Puts the rows in nested-loop order. */
void kd_rows_sort(KdRows *rows);
/* Keeps one of each run of equal rows. */
void kd_rows_drop_repeats(KdRows *rows);

/* The choice of the part's `member`th member. */
KdChoice kd_rows_get_choice(const KdRows *rows, guint row, guint member);
/* Of sorted rows that agree on all earlier members, those in which `member` has `choice`. If there
 * are none, the empty range lies where they would. */
KdRowRange kd_rows_narrow(const KdRows *rows, KdRowRange range, guint member, KdChoice choice);
