#pragma once

#include "project/project.h"

/* Something wrong in a project, and where. */
typedef struct {
  gboolean is_error; /* otherwise a warning */
  char *place;       /* as kd_project_get() takes it; "" for the whole project */
  char *message;
} KdProblem;

/* An empty array of KdProblem. */
GPtrArray *kd_problems_new(void);
/* "matmul.json: ConfigurationSpace.Conditions[0].Expression: ...". Free it. */
char *kd_problem_to_text(const KdProblem *problem, const KdProject *project);
