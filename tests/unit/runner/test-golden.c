#include <glib/gstdio.h>

#include "runner/worker/check/golden.h"

static KdArray *make_array(KdElement element, const char *bytes) {
  return kd_array_wrap(element, g_bytes_new(bytes, strlen(bytes)));
}

static void assert_same(const KdArray *loaded, const KdArray *saved) {
  g_assert_cmpint(loaded->element, ==, saved->element);
  g_assert_true(g_bytes_equal(loaded->bytes, saved->bytes));
}

static void remove_folder(const char *folder) {
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name; (name = g_dir_read_name(listing));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_unlink(path);
  }
  g_rmdir(folder);
}

/* The worker that follows a crash must judge as strictly as the one that calibrated. */
static void test_a_new_worker_loads_all_that_was_calibrated(void) {
  g_autoptr(KdGoldens) saved = g_new0(KdGoldens, 1);
  saved->precision = KD_ELEMENT_FLOAT;
  KdGolden *golden = saved->by_set[KD_SET_TIMED] = kd_golden_new(2, NULL);
  golden->contents[1].variety = KD_VARIETY_ONE_SIGN;
  golden->answers[0] =
      (KdAnswer){make_array(KD_ELEMENT_DOUBLE, "a number"), make_array(KD_ELEMENT_FLOAT, "room"),
                 make_array(KD_ELEMENT_BOOL, "\1"), .ceiling = 0.25};
  golden->answers[1].is_unchanged = TRUE;
  g_autofree char *folder = g_dir_make_tmp("kdyno-golden-XXXXXX", NULL);
  g_assert_true(kd_goldens_save(saved, folder, NULL));

  g_autoptr(KdGoldens) loaded = kd_goldens_load(folder, 2);
  remove_folder(folder);
  g_assert_cmpint(loaded->precision, ==, KD_ELEMENT_FLOAT);
  g_assert_null(loaded->by_set[KD_SET_VARIED]);
  g_assert_cmpint(loaded->by_set[KD_SET_TIMED]->contents[1].variety, ==, KD_VARIETY_ONE_SIGN);
  const KdAnswer *answers = loaded->by_set[KD_SET_TIMED]->answers;
  assert_same(answers[0].values, golden->answers[0].values);
  assert_same(answers[0].allowed, golden->answers[0].allowed);
  assert_same(answers[0].untouched, golden->answers[0].untouched);
  g_assert_cmpfloat(answers[0].ceiling, ==, 0.25);
  g_assert_true(!answers[0].is_unchanged && answers[1].is_unchanged && !answers[1].values);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/golden/a-new-worker-loads-all",
                  test_a_new_worker_loads_all_that_was_calibrated);
  return g_test_run();
}
