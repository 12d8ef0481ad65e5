#pragma once

#include "project/project.h"

/* Undo and redo, as snapshots of a project. */
typedef struct KdHistory KdHistory;

typedef enum { KD_STEP_UNDO, KD_STEP_REDO } KdStep;

KdHistory *kd_history_new(void);
void kd_history_free(KdHistory *history);

/* Call before a change. Changes in a row with the same `group`, if not NULL, undo as one. */
void kd_history_record(KdHistory *history, const KdProject *project, const char *group);
void kd_history_end_group(KdHistory *history);

gboolean kd_history_can_step(const KdHistory *history, KdStep step);
/* Takes the present project and returns the one that replaces it. */
KdProject *kd_history_step(KdHistory *history, KdStep step, KdProject *present);
