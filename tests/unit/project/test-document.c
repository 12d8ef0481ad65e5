#include "fixture.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static void load_text(Fixture *f, const char *json) {
  g_autofree char *path = g_strdup(kd_project_get_path(f->project));
  g_autofree char *text = quoted(json);
  write_file(f, "p.json", text);
  kd_project_free(f->project);
  f->project = kd_project_load(path, NULL);
  g_assert_nonnull(f->project);
}

static void assert_text(const KdProject *project, const char *json) {
  g_autofree char *text = kd_project_to_text(project);
  g_autofree char *expected = quoted(json);
  g_assert_cmpstr(text, ==, expected);
}

TEST(unknown_keys_and_numbers_survive) {
  const char *text = "{\n  `a1 \\` 2`: 18446744073709551615,\n  `b`: [\n    1.0,\n    -1E+400,\n"
                     "    `é 3\\\\`,\n    {},\n    []\n  ],\n  `b`: {\n    `c`: 0.10\n  }\n}\n";
  load_text(f, text);
  g_autoptr(KdProject) copy = kd_project_copy(f->project);
  assert_text(copy, text);
}

TEST(byte_order_mark_and_crlf_are_read) {
  load_text(f, "\xef\xbb\xbf{`a`:\r\n1}\r\n");
  assert_text(f->project, "{\n  `a`: 1\n}\n");
}

TEST(set_makes_replaces_and_removes) {
  load_text(f, "{`a`: 1, `z`: 2, `a`: 3}");
  set(f, "a.list[0].x", "1");
  set(f, "a.list[1]", "2.0");
  set(f, "a.list[0]", NULL);
  set(f, "absent.too", NULL);
  kd_project_set(f->project, "z", cJSON_CreateNumber(5));
  assert_text(f->project, "{\n  `a`: {\n    `list`: [\n      2.0\n    ]\n  },\n  `z`: 5\n}\n");
  g_assert_cmpstr(kd_project_get(f->project, "z")->valuestring, ==, "5");
  g_assert_null(kd_project_get(f->project, "a.list[1]"));
}

TEST(bad_files_are_named_with_the_cause) {
  const char *const cases[][2] = {{"{\n\"a\": }", "line 2"},
                                  {"[1]", "JSON object"},
                                  {"", "blank"},
                                  {"{\"a\":\"\\u0000\"}", "u0000"}};
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    write_file(f, "p.json", cases[i][0]);
    g_autoptr(GError) error = NULL;
    g_assert_null(kd_project_load(kd_project_get_path(f->project), &error));
    g_assert_nonnull(strstr(error->message, "p.json: "));
    g_assert_nonnull(strstr(error->message, cases[i][1]));
  }
}

TEST(a_huge_file_is_refused_unread) {
  write_file(f, "p.json", "{}");
  g_assert_cmpint(truncate(kd_project_get_path(f->project), 5 << 20), ==, 0);
  g_autoptr(GError) error = NULL;
  g_assert_null(kd_project_load(kd_project_get_path(f->project), &error));
  g_assert_nonnull(strstr(error->message, "limit"));
}

TEST(saving_follows_links_and_keeps_the_mode) {
  write_file(f, "real.json", "old");
  g_autofree char *real = kd_project_resolve(f->project, "real.json");
  g_assert_cmpint(g_chmod(real, 0666), ==, 0);
  g_assert_cmpint(symlink("real.json", kd_project_get_path(f->project)), ==, 0);
  g_assert_true(kd_project_save(f->project, NULL));
  g_assert_true(g_file_test(kd_project_get_path(f->project), G_FILE_TEST_IS_SYMLINK));
  g_autoptr(KdProject) saved = kd_project_load(real, NULL);
  g_assert_nonnull(saved);
  GStatBuf status;
  g_assert_cmpint(g_stat(real, &status), ==, 0);
  g_assert_cmpint(status.st_mode & 0777, ==, 0666);
}

/* A limit on the size of files stands in for the disk. */
TEST(a_save_that_fails_leaves_the_old_file_and_the_edits) {
  load_text(f, "{}");
  g_autofree char *source = kd_project_resolve(f->project, "k.cl");
  g_autofree char *long_text = g_strnfill(1 << 20, 'x');
  kd_project_set(f->project, "note", cJSON_CreateString(long_text));
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  const char *const cases[][2] = {{kd_project_get_path(f->project), "{}"}, {source, "TILE\n"}};
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    if (cases[i][0] == source)
      kd_project_set_unsaved(f->project, source, long_text);
    g_autoptr(GError) error = NULL;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 19, usual.rlim_max});
    kd_project_save(f->project, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    g_assert_error(error, KD_ERROR, KD_ERROR_OUTPUT);
    g_autofree char *name = g_path_get_basename(cases[i][0]);
    g_assert_nonnull(strstr(error->message, name));
    g_autoptr(GBytes) kept = kd_project_read_saved_file(cases[i][0], NULL);
    g_assert_cmpstr(g_bytes_get_data(kept, NULL), ==, cases[i][1]);
  }
  g_assert_true(kd_project_save(f->project, NULL));
  g_autoptr(GBytes) saved = kd_project_read_saved_file(source, NULL);
  g_assert_cmpstr(g_bytes_get_data(saved, NULL), ==, long_text);
}

/* So there is no moment at which a kill would leave half a file. */
TEST(saving_never_writes_into_the_old_file) {
  load_text(f, "{}");
  g_autofree char *twin = kd_project_resolve(f->project, "twin.json");
  g_assert_cmpint(link(kd_project_get_path(f->project), twin), ==, 0);
  set(f, "a", "1");
  g_assert_true(kd_project_save(f->project, NULL));
  g_autoptr(GBytes) old = kd_project_read_saved_file(twin, NULL);
  g_assert_cmpstr(g_bytes_get_data(old, NULL), ==, "{}");
}

TEST(an_unchanged_project_keeps_its_layout) {
  load_text(f, "{`a`: [1, 2]}");
  g_assert_true(kd_project_save(f->project, NULL));
  g_autoptr(GBytes) saved = kd_project_read_saved_file(kd_project_get_path(f->project), NULL);
  g_assert_cmpstr(g_bytes_get_data(saved, NULL), ==, "{\"a\": [1, 2]}");
}

TEST(unsaved_text_is_read_copied_and_saved) {
  g_autofree char *path = kd_project_resolve(f->project, "k.cl");
  kd_project_set_unsaved(f->project, path, "new");
  g_autoptr(KdProject) copy = kd_project_copy(f->project);
  g_autoptr(GBytes) unsaved = kd_project_read_file(copy, path, NULL);
  g_assert_cmpstr(g_bytes_get_data(unsaved, NULL), ==, "new");
  g_assert_true(kd_project_save(f->project, NULL));
  g_autoptr(GBytes) saved = kd_project_read_saved_file(path, NULL);
  g_assert_cmpstr(g_bytes_get_data(saved, NULL), ==, "new");
}

TEST(results_lie_beside_the_project) {
  g_autofree char *path = kd_project_get_results_path(f->project);
  g_assert_true(g_str_has_suffix(path, "projet/p.kdyno"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD_TEST(unknown_keys_and_numbers_survive);
  ADD_TEST(byte_order_mark_and_crlf_are_read);
  ADD_TEST(set_makes_replaces_and_removes);
  ADD_TEST(bad_files_are_named_with_the_cause);
  ADD_TEST(a_huge_file_is_refused_unread);
  ADD_TEST(saving_follows_links_and_keeps_the_mode);
  ADD_TEST(a_save_that_fails_leaves_the_old_file_and_the_edits);
  ADD_TEST(saving_never_writes_into_the_old_file);
  ADD_TEST(an_unchanged_project_keeps_its_layout);
  ADD_TEST(unsaved_text_is_read_copied_and_saved);
  ADD_TEST(results_lie_beside_the_project);
  return g_test_run();
}
