#include "fixture.h"

/* Whether the fingerprint differs from that of the last plan. */
static gboolean changed(Fixture *f) {
  g_autofree char *before = g_strdup(f->plan->fingerprint);
  return !g_str_equal(before, plan(f)->fingerprint);
}

static void assert_each(Fixture *f, const char *const (*edits)[2], guint count, gboolean changes) {
  plan(f);
  for (guint i = 0; i < count; i++) {
    set(f, edits[i][0], edits[i][1]);
    if (changed(f) != changes)
      g_error("%s = %s", edits[i][0], edits[i][1]);
  }
}

TEST(all_that_can_change_a_result_counts) {
  const char *const edits[][2] = {{KERNEL "KernelName", "`other`"},
                                  {KERNEL "CompilerOptions", "[`-O1`]"},
                                  {KERNEL "GlobalSize.X", "128"},
                                  {KERNEL "GlobalSizeType", "`CUDA`"},
                                  {KERNEL "LocalSize.Y", "2"},
                                  {KERNEL "ProblemSize", "128"},
                                  {KERNEL "GridDivX", "[]"},
                                  {OUTPUT "Size", "8"},
                                  {OUTPUT "FillValue", "1"},
                                  {OUTPUT "AccessType", "`WriteOnly`"},
                                  {SCALAR "FillValue", "5"},
                                  {SCALAR "Type", "`int64`"},
                                  {KERNEL "Check.AbsoluteTolerance", "1"},
                                  {REFERENCE "TargetName", "`out`"},
                                  {KERNEL "Check.Enabled", "false"},
                                  {KERNEL "Iterations", "3"},
                                  {KERNEL "Language", "`C`"},
                                  {KERNEL "Compiler", "`clang`"},
                                  {KERNEL "Timing", "`returned`"}};
  assert_each(f, edits, G_N_ELEMENTS(edits), TRUE);
}

TEST(the_space_and_the_search_do_not_count) {
  const char *const edits[][2] = {{PARAMETER "Values", "`[1, 2, 3]`"},
                                  {PARAMETER "Default", "2"},
                                  {CONDITIONS "[0].Expression", "`TILE > 1`"},
                                  {KERNEL "Timeout", "1"},
                                  {KERNEL "CompileTimeout", "1"},
                                  {"Search.Name", "`random`"},
                                  {OUTPUT "Size", "`4`"},
                                  {"General.Note", "1"}};
  assert_each(f, edits, G_N_ELEMENTS(edits), FALSE);
}

TEST(values_count_when_a_size_depends_on_them) {
  set(f, OUTPUT "Size", "`max(TILE)`");
  plan(f);
  set(f, PARAMETER "Values", "`[1, 8]`");
  g_assert_false(changed(f));
  set(f, PARAMETER "Values", "`[1, 16]`");
  g_assert_true(changed(f));
}

TEST(headers_count_saved_or_not) {
  write_file(f, "k.cl", "#include \"a.h\"");
  plan(f);
  write_file(f, "a.h", "1");
  g_assert_true(changed(f));
  g_autofree char *path = kd_project_resolve(f->project, "a.h");
  kd_project_set_unsaved(f->project, path, "2");
  g_assert_true(changed(f));
  g_assert_true(kd_project_save(f->project, NULL));
  g_assert_false(changed(f));
}

TEST(files_under_an_absolute_folder_count_but_are_not_sent) {
  write_file(f, "k.cl", "#include <a.h>");
  write_file(f, "../sdk/a.h", "#include \"b.h\"");
  write_file(f, "../sdk/b.h", "1");
  g_autofree char *option = g_strdup_printf("-I'%s/sdk'", f->root);
  kd_project_set(f->project, KERNEL "CompilerOptions[0]", cJSON_CreateString(option));
  g_assert_cmpuint(plan(f)->files->len, ==, 1);
  write_file(f, "../sdk/b.h", "2");
  g_assert_true(changed(f));
}

TEST(moving_the_folder_changes_nothing) {
  write_file(f, "k.cl", "#include \"../a.h\"");
  write_file(f, "../a.h", "");
  write_file(f, "data.bin", "0123456789abcdef");
  set(f, OUTPUT "FillType", "`BinaryRaw`");
  set(f, OUTPUT "DataSource", "`data.bin`");
  plan(f);
  g_assert_true(kd_project_save(f->project, NULL));
  g_autofree char *from = kd_project_resolve(f->project, ".");
  g_autofree char *to = kd_project_resolve(f->project, "../moved");
  g_autofree char *path = g_build_filename(to, "p.json", NULL);
  g_assert_cmpint(g_rename(from, to), ==, 0);
  kd_project_free(f->project);
  f->project = kd_project_load(path, NULL);
  g_assert_false(changed(f));
  write_file(f, "data.bin", "0123456789abcdeF");
  g_assert_true(changed(f));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD_TEST(all_that_can_change_a_result_counts);
  ADD_TEST(the_space_and_the_search_do_not_count);
  ADD_TEST(values_count_when_a_size_depends_on_them);
  ADD_TEST(headers_count_saved_or_not);
  ADD_TEST(files_under_an_absolute_folder_count_but_are_not_sent);
  ADD_TEST(moving_the_folder_changes_nothing);
  return g_test_run();
}
