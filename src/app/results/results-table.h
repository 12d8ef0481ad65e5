#pragma once

#include "app/results/view.h"

/* A table of the rows that sorts on any column. */
#define KD_TYPE_RESULTS_TABLE (kd_results_table_get_type())
G_DECLARE_FINAL_TYPE(KdResultsTable, kd_results_table, KD, RESULTS_TABLE, KdView)
