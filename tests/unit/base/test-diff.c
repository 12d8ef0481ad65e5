#include <string.h>

#include "base/diff.h"

static void check(const char *before, const char *after, guint context, const char *expected) {
  g_autofree char *diff = kd_diff_lines(before, after, context);
  g_assert_cmpstr(diff, ==, expected);
}

static void test_line_endings_are_no_change(void) {
  check("", "", 3, "");
  check("a\r\nb\r\n", "a\nb", 3, "");
}

static void test_hunks_have_context_and_places(void) {
  check("", "a\n", 3, "@@ -0,0 +1,1 @@\n+a\n");
  check("a\nb\nc\nd\ne\nf\n", "a\nB\nc\nd\ne\n", 1,
        "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n@@ -5,2 +5,1 @@\n e\n-f\n");
  check("a\nb\nc\nd\n", "A\nb\nc\nD\n", 1, "@@ -1,4 +1,4 @@\n-a\n+A\n b\n c\n-d\n+D\n");
}

static char *keep_side(const char *diff, char dropped) {
  GString *text = g_string_new(NULL);
  for (const char *line = diff; *line; line = strchr(line, '\n') + 1)
    if (*line != '@' && *line != dropped)
      g_string_append_len(text, line + 1, strchr(line, '\n') - line);
  return g_string_free(text, FALSE);
}

static char *make_text(GRand *random, guint count, int kinds) {
  GString *text = g_string_new(NULL);
  while (count--)
    g_string_append_printf(text, "%d\n", g_rand_int_range(random, 0, kinds));
  return g_string_free(text, FALSE);
}

static void check_both_sides(GRand *random, guint n_before, guint n_after, int kinds) {
  g_autofree char *before = make_text(random, n_before, kinds);
  g_autofree char *after = make_text(random, n_after, kinds);
  g_autofree char *diff = kd_diff_lines(before, after, n_before + n_after);
  g_autofree char *old = keep_side(diff, '+');
  g_autofree char *new = keep_side(diff, '-');
  gboolean same = g_str_equal(before, after);
  g_assert_cmpstr(old, ==, same ? "" : before);
  g_assert_cmpstr(new, ==, same ? "" : after);
}

static void test_a_diff_holds_both_texts(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (guint i = 0; i < 900; i++)
    check_both_sides(random, i % 15, i / 15 % 15, 3);
  check_both_sides(random, KD_DIFF_MOST_EDITS, KD_DIFF_MOST_EDITS, G_MAXINT);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/diff/line-endings-are-no-change", test_line_endings_are_no_change);
  g_test_add_func("/diff/hunks-have-context-and-places", test_hunks_have_context_and_places);
  g_test_add_func("/diff/a-diff-holds-both-texts", test_a_diff_holds_both_texts);
  return g_test_run();
}
