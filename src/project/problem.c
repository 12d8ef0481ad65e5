#include "project/problem.h"

static void problem_free(gpointer data) {
  KdProblem *problem = data;
  g_free(problem->place);
  g_free(problem->message);
  g_free(problem);
}

GPtrArray *kd_problems_new(void) {
  return g_ptr_array_new_with_free_func(problem_free);
}

char *kd_problem_to_text(const KdProblem *problem, const KdProject *project) {
  g_autofree char *file = g_filename_display_name(kd_project_get_path(project));
  if (!*problem->place)
    return g_strdup_printf("%s: %s", file, problem->message);
  return g_strdup_printf("%s: %s: %s", file, problem->place, problem->message);
}
