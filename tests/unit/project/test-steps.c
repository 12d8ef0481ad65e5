#include "fixture.h"

#define STEPS KERNEL "Steps"
#define FIRST STEPS "[0]"

static void use_steps(Fixture *f, const char *steps) {
  set(f, KERNEL "Arguments[2]",
      "{`Name`: `in`, `Type`: `float`, `Size`: 4, `AccessType`: `ReadOnly`}");
  set(f, STEPS, steps);
}

/* Each launch in turn, as "name grid/block buffers;". */
static void assert_launches(Fixture *f, KdChoice choice, const char *expected) {
  const KdSchedule *made = schedule(f, choice);
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < made->variants->len; i++) {
    const KdVariant *built = made->variants->pdata[i];
    for (guint k = 0; k < built->launches->len; k++) {
      const KdLaunch *launch = built->launches->pdata[k];
      GString *text = g_string_new(built->kernel_name);
      g_string_append_printf(text, " %d/%d ", (int)launch->grid[0], (int)built->block[0]);
      for (guint b = 0; b < launch->bindings->len; b++)
        g_string_append_printf(text, "%u", ((const KdBinding *)launch->bindings->pdata[b])->buffer);
      g_ptr_array_add(texts, g_string_free(text, FALSE));
    }
  }
  g_autoptr(GString) all = g_string_new(NULL);
  for (guint i = 0; i < made->order->len; i++)
    g_string_append_printf(all, "%s;", (char *)texts->pdata[g_array_index(made->order, guint, i)]);
  g_assert_cmpstr(all->str, ==, expected);
}

TEST(steps_inherit_what_they_leave_out) {
  use_steps(
      f,
      "[{`KernelName`: `a`}, {`KernelName`: `b`, `LocalSize`: {`X`: `TILE`}, `Arguments`: [`in`]},"
      " {`KernelName`: `c`, `ProblemSize`: 24, `Arguments`: [`n`, `out`]}]");
  assert_quiet(f);
  assert_launches(f, 1, "a 8/8 012;b 16/4 2;c 3/8 10;");
  g_assert_cmpuint(f->plan->job->workload->programs->len, ==, 1);
}

TEST(divisors_hold_only_for_the_size_they_were_written_for) {
  set(f, KERNEL "ProblemSize", "64");
  set(f, KERNEL "GridDivX", "[8, `TILE`]");
  use_steps(f, "[{`KernelName`: `a`}, {`KernelName`: `b`, `ProblemSize`: `ProblemSize // 2`},"
               " {`KernelName`: `c`, `GlobalSize`: {`X`: `ProblemSize * 2`}}]");
  assert_launches(f, 0, "a 4/8 012;b 4/8 012;c 16/8 012;");
}

TEST(arrays_swap_between_repeats_and_stay_so) {
  use_steps(
      f,
      "[{`KernelName`: `a`, `Repeat`: `TILE // 2`, `Swap`: [`in`, `out`]}, {`KernelName`: `b`}]");
  assert_launches(f, 0, "a 8/8 012;b 8/8 012;");
  assert_launches(f, 1, "a 8/8 012;a 8/8 210;b 8/8 210;");
  g_assert_cmpuint(((const KdBinding *)f->schedule->bindings->pdata[0])->buffer, ==, 2);
}

TEST(a_launch_that_comes_again_is_listed_once) {
  use_steps(f, "[{`KernelName`: `a`, `Repeat`: 50000, `Swap`: [`in`, `out`]}]");
  g_assert_cmpuint(variant(f, 0)->launches->len, ==, 2);
  g_assert_cmpuint(f->schedule->order->len, ==, 50000);
}

TEST(a_grid_that_follows_the_index_needs_a_build_only_if_the_source_reads_it) {
  use_steps(
      f,
      "[{`KernelName`: `a`, `Repeat`: 3, `Index`: `level`, `GlobalSize`: {`X`: `64 >> level`}}]");
  assert_launches(f, 0, "a 8/8 012;a 4/8 012;a 2/8 012;");
  g_assert_cmpuint(f->schedule->variants->len, ==, 1);
  write_file(f, "k.cl", "int sizes[] = {TILE, grid_size_x};\n");
  g_assert_cmpuint(schedule(f, 0)->variants->len, ==, 3);
}

TEST(a_step_that_does_not_run_is_not_evaluated) {
  use_steps(f, "[{`KernelName`: `a`}, {`KernelName`: `b`, `Condition`: `TILE > 2`, `GlobalSize`: "
               "{`X`: `8 * (TILE - 2)`},"
               " `Arguments`: [{`Type`: `int32`, `FillValue`: `8 // (TILE - 2)`}]}]");
  assert_quiet(f);
  assert_launches(f, 0, "a 8/8 012;");
  assert_launches(f, 1, "a 8/8 012;b 2/8 3;");
}

TEST(mistakes_are_refused_at_their_place) {
  use_steps(
      f, "[{`KernelName`: `a`, `Repeat`: 2, `Index`: `j`}, {`KernelName`: `b`, `Name`: `last`}]");
  assert_refused(f, STEPS, "[]", "at least one");
  assert_refused(f, STEPS, "{}", "list");
  assert_refused(f, FIRST ".KernelName", NULL, "required");
  assert_refused(f, FIRST ".Language", "`CUDA`", "cannot share");
  assert_refused(f, FIRST ".Repeat", "-1", "whole number");
  assert_refused(f, FIRST ".Index", "`TILE`", "name of a parameter");
  assert_refused(f, FIRST ".Index", "`a b`", "cannot be a name");
  assert_refused(f, FIRST ".Swap", "[`in`]", "two or more");
  assert_refused(f, FIRST ".Swap", "`in`", "two or more");
  assert_refused(f, STEPS "[1].Name", "`a`", "another step");
  assert_refused(f, STEPS "[1].Swap", "[`in`, `out`]", "needs a Repeat");
  assert_refused(f, STEPS "[1].Condition", "`j > 0`", "j");
  set(f, FIRST ".Swap", "[`in`, `n`]");
  assert_error(f, FIRST ".Swap[1]", "not an array");
  set(f, FIRST ".Swap", "[`in`, `out`, `in`]");
  assert_error(f, FIRST ".Swap[2]", "twice");
  set(f, FIRST ".Swap", NULL);
  set(f, FIRST ".Arguments", "[`otu`]");
  assert_error(f, FIRST ".Arguments[0]", "no argument is named");
  set(f, FIRST ".Arguments", "[{`Type`: `float`, `Size`: `j + 1`}]");
  assert_error(f, FIRST ".Arguments[0].Size", "Index");
  set(f, STEPS, "[{`KernelName`: `a`, `Arguments`: [`in`]}]");
  assert_error(f, KERNEL "Arguments[0]", "no step takes");
}

TEST(a_reference_must_take_every_output) {
  write_file(f, "r.cl", "");
  set(f, KERNEL "ReferenceKernel", "{`KernelFile`: `r.cl`, `KernelName`: `r`, `Arguments`: [`n`]}");
  assert_error(f, KERNEL "ReferenceKernel", "does not take the output");
}

TEST(too_many_launches_are_refused_quickly) {
  use_steps(f, "[{`Repeat`: 100000, `Steps`: [{`KernelName`: `a`, `Repeat`: 100000, `Condition`: "
               "`TILE > 2`}]}]");
  assert_warning(f, STEPS, "no step runs");
  g_autoptr(GError) error = NULL;
  g_assert_null(kd_plan_make_schedule(f->plan, &(KdChoice){1}, &error));
  g_assert_nonnull(strstr(error->message, "limit of 100000 launches"));
}

TEST(all_of_a_step_counts_in_the_identity) {
  const char *const edits[][2] = {{FIRST ".Repeat", "3"},
                                  {FIRST ".Swap", "[`in`, `out`]"},
                                  {FIRST ".Condition", "`TILE > 0`"},
                                  {FIRST ".Arguments", "[`in`, `n`, `out`]"},
                                  {FIRST ".CompilerOptions", "`-O1`"},
                                  {FIRST ".KernelName", "`c`"}};
  use_steps(f, "[{`Name`: `one`, `KernelName`: `a`, `Repeat`: 2}, {`KernelName`: `b`}]");
  for (guint i = 0; i < G_N_ELEMENTS(edits); i++) {
    g_autofree char *before = g_strdup(plan(f)->fingerprint);
    set(f, edits[i][0], edits[i][1]);
    g_assert_cmpstr(plan(f)->fingerprint, !=, before);
  }
}

TEST(it_counts_in_the_identity_which_repeat_has_a_swap_or_an_index) {
  use_steps(f, "[{`Repeat`: 2, `Index`: `j`, `Swap`: [`in`, `out`], `Steps`: [{`KernelName`: `a`, "
               "`Repeat`: 3, `Index`: `k`, `GlobalSize`: {`X`: `8 + 8 * j + 64 * k`}}]}]");
  g_autofree char *first = g_strdup(plan(f)->fingerprint);
  set(f, FIRST ".Swap", NULL);
  set(f, FIRST ".Steps[0].Swap", "[`in`, `out`]");
  g_autofree char *second = g_strdup(plan(f)->fingerprint);
  g_assert_cmpstr(second, !=, first);
  set(f, FIRST ".Index", "`k`");
  set(f, FIRST ".Steps[0].Index", "`j`");
  g_assert_cmpstr(plan(f)->fingerprint, !=, second);
}

TEST(the_way_that_arrays_rotate_counts_in_the_identity) {
  use_steps(f, "[{`KernelName`: `a`, `Repeat`: 2, `Swap`: [`in`, `out`, `old`]}]");
  set(f, KERNEL "Arguments[3]", "{`Name`: `old`, `Type`: `float`, `Size`: 4}");
  g_autofree char *first = g_strdup(plan(f)->fingerprint);
  set(f, FIRST ".Swap", "[`in`, `old`, `out`]");
  g_assert_cmpstr(plan(f)->fingerprint, !=, first);
}

TEST(a_reference_cannot_follow_a_parameter_by_halves) {
  use_steps(f, "[{`KernelName`: `a`}]");
  write_file(f, "r.cl", "");
  set(f, KERNEL "ReferenceKernel",
      "{`KernelFile`: `r.cl`, `Steps`: [{`KernelName`: `r`, `Repeat`: `8 // TILE`}]}");
  assert_quiet(f);
  set(f, KERNEL "Arguments[1].FillValue", "`TILE`");
  assert_error(f, KERNEL "ReferenceKernel", "Repeat would keep the baseline's value of TILE");
  set(f, KERNEL "ReferenceKernel.Steps[0].Repeat", NULL);
  assert_quiet(f);
  set(f, KERNEL "ReferenceKernel.Steps[0].Arguments",
      "[`out`, `n`, {`Type`: `int32`, `FillValue`: `TILE`}]");
  assert_error(f, KERNEL "ReferenceKernel", "FillValue would keep");
}

TEST(arrays_that_a_reference_swaps_have_one_size_in_every_configuration) {
  use_steps(f, "[{`KernelName`: `a`}]");
  write_file(f, "r.c", "");
  set(f, KERNEL "Arguments[0].Size", "4");
  set(f, KERNEL "Arguments[2].Size", "`2 * TILE`");
  set(f, KERNEL "ReferenceKernel",
      "{`Language`: `C`, `KernelFile`: `r.c`, `Steps`: [{`KernelName`: `r`, `Repeat`: 2, `Swap`: "
      "[`in`, `out`]}]}");
  assert_error(f, KERNEL "ReferenceKernel", "need the same Size");
  set(f, KERNEL "Arguments[0].Size", "`2 * TILE`");
  assert_quiet(f);
}

TEST(the_compared_part_is_the_same_in_all_configurations) {
  use_steps(f, "[{`KernelName`: `a`}]");
  assert_refused(f, KERNEL "Arguments[0].ComparedSize", "`TILE`", "cannot depend");
  assert_refused(f, KERNEL "Arguments[0].ComparedSize", "1000000", "over the limit");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD_TEST(steps_inherit_what_they_leave_out);
  ADD_TEST(divisors_hold_only_for_the_size_they_were_written_for);
  ADD_TEST(arrays_swap_between_repeats_and_stay_so);
  ADD_TEST(a_launch_that_comes_again_is_listed_once);
  ADD_TEST(a_grid_that_follows_the_index_needs_a_build_only_if_the_source_reads_it);
  ADD_TEST(a_step_that_does_not_run_is_not_evaluated);
  ADD_TEST(mistakes_are_refused_at_their_place);
  ADD_TEST(a_reference_must_take_every_output);
  ADD_TEST(too_many_launches_are_refused_quickly);
  ADD_TEST(all_of_a_step_counts_in_the_identity);
  ADD_TEST(it_counts_in_the_identity_which_repeat_has_a_swap_or_an_index);
  ADD_TEST(the_way_that_arrays_rotate_counts_in_the_identity);
  ADD_TEST(a_reference_cannot_follow_a_parameter_by_halves);
  ADD_TEST(arrays_that_a_reference_swaps_have_one_size_in_every_configuration);
  ADD_TEST(the_compared_part_is_the_same_in_all_configurations);
  return g_test_run();
}
