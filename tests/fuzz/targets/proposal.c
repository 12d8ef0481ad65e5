/* The input's first byte picks a language. The parts of the rest are a source, the header "k.h"
 * beside it, and what its compiler printed. */

#include "fuzz.h"
#include "propose/lessons.h"
#include "propose/probe.h"
#include "source/code.h"

static const char *const files[] = {"k.cl",  "k.cu",  "k.ptx",  "k.c",
                                    "k.cpp", "k.f90", "k.comp", "k.py"};

/* Proposing again changes nothing, if nothing was edited. */
static void check_redone(const KdProject *project) {
  g_autoptr(GError) error = NULL;
  g_autoptr(KdProject) redone = kd_proposal_redo(project, NULL, &error);
  g_assert_no_error(error);
  g_autofree char *before = kd_project_to_text(project);
  g_autofree char *after = kd_project_to_text(redone);
  check_text(before);
  g_assert_cmpstr(before, ==, after);
}

static void check_taught(const KdProject *project, const char *source, const char *log) {
  GError *error = NULL;
  g_autoptr(KdLessons) lessons = kd_lessons_new();
  kd_lessons_read_log(lessons, log, source);
  kd_probe_read(log, lessons->types);
  lessons->guess = strlen(log) % KD_N_GUESSES;
  g_autoptr(KdProject) taught = kd_proposal_remake(project, NULL, lessons, &error);
  if (check_outcome(taught != NULL, &error))
    check_plan(taught);
}

void fuzz_proposal(const char *data, gsize size) {
  if (size == 0)
    return;
  GError *error = NULL;
  KdLanguage language = (guint8)data[0] % G_N_ELEMENTS(files);
  g_autoptr(GPtrArray) parts = split_parts(data + 1, size - 1);
  g_autofree char *path = folder_write(files[language], parts->pdata[0]);
  g_autofree char *source = get_text(parts, 0);
  g_autofree char *log = get_text(parts, 2);
  if (parts->len > 1)
    g_free(folder_write("k.h", parts->pdata[1]));
  const char *middle = source + strlen(source) / 2;
  g_autofree char *word = g_strndup(middle, kd_code_measure_word(middle));
  g_autoptr(KdTunable) constant = kd_tunable_find(source, language, word);
  if (constant)
    check_text(constant->values);
  g_autoptr(KdProject) project = kd_proposal_new(path, &error);
  if (!check_outcome(project != NULL, &error))
    return;
  check_plan(project);
  if (*log)
    check_taught(project, source, log);
  else
    check_redone(project);
}
