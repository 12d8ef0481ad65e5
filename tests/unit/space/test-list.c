#include "fixture.h"

static KdSpace *make_list(const char *parameters_text, const KdChoice *rows, guint n_rows) {
  g_autoptr(GPtrArray) parameters = make_parameters(parameters_text);
  g_autoptr(GError) error = NULL;
  KdSpace *space = kd_space_new_from_list(parameters, rows, n_rows, &error);
  g_assert_no_error(error);
  return space;
}

static void test_rows_are_sorted_and_counted_once(void) {
  const KdChoice rows[] = {299, 0, 0, 1, 299, 0, 7, 1, 0, 1};
  const char *expected[] = {"a=0, b=y", "a=7, b=y", "a=299, b=x"};
  g_autoptr(KdSpace) space = make_list("a=range(300); b=['x', 'y']", rows, 5);
  g_assert_true(kd_space_is_listed(space));
  g_assert_cmpfloat(kd_space_get_total(space), ==, 600);
  g_assert_cmpfloat(kd_space_get_valid(space), ==, 3);
  KdChoice stepped[2], nth[2];
  g_assert_true(kd_space_get_first(space, stepped));
  for (guint i = 0; i < 3; i++) {
    kd_space_get_nth(space, i, nth);
    assert_configuration(space, nth, expected[i]);
    assert_configuration(space, stepped, expected[i]);
    g_assert_true(kd_space_contains(space, nth));
    g_assert_cmpint(kd_space_get_next(space, stepped), ==, i < 2);
  }
  g_assert_false(kd_space_contains(space, (KdChoice[]){7, 0}));
}

static void test_empty_list_is_explained(void) {
  g_autoptr(KdSpace) space = make_list("a=[1]", NULL, 0);
  g_assert_cmpfloat(kd_space_get_valid(space), ==, 0);
  g_assert_nonnull(kd_space_explain_empty(space));
  g_assert_false(kd_space_get_first(space, &(KdChoice){0}));
}

static void test_no_parameters_make_one_configuration(void) {
  g_autoptr(KdSpace) space = make_list("", &(KdChoice){0}, 2);
  g_assert_cmpfloat(kd_space_get_valid(space), ==, 1);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/list/rows-are-sorted-and-counted-once", test_rows_are_sorted_and_counted_once);
  g_test_add_func("/list/empty-list-is-explained", test_empty_list_is_explained);
  g_test_add_func("/list/no-parameters-make-one-configuration",
                  test_no_parameters_make_one_configuration);
  return g_test_run();
}
