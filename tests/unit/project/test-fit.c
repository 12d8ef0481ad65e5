#include "fixture.h"

TEST(a_wrong_count_shows_the_signature) {
  write_file(f, "k.cl", "\nkernel void k(global float *out, int n, int m) {}");
  assert_error(f, KERNEL "Arguments", "2 arguments are passed, but k.cl, line 2, takes 3");
  set(f, KERNEL "Arguments", NULL);
  plan(f);
}

TEST(pointers_and_scalars_do_not_mix) {
  write_file(f, "k.cl", "kernel void k(float out, global int *n) {}");
  assert_error(f, KERNEL "Arguments[0]", "takes the scalar “float out”");
  assert_error(f, KERNEL "Arguments[1]", "takes the pointer “global int *n”");
}

TEST(size_and_kind_matter_but_not_sign_or_lanes) {
  write_file(f, "k.cl", "#include \"t.h\"\nkernel void k(global real *out,\n uint n) {}");
  write_file(f, "t.h", "typedef float4 real;");
  plan(f);
  assert_refused(f, OUTPUT "Type", "`double`", "type double, but k.cl, line 2");
  assert_refused(f, OUTPUT "Type", "`int32`", "global real *out");
  assert_refused(f, SCALAR "Type", "`int64`", "line 3, takes “uint n”");
  assert_refused(f, SCALAR "Type", "`int2`", "uint n");
  set(f, KERNEL "CompilerOptions", "`-Dreal=double`");
  set(f, OUTPUT "Type", "`double`");
  plan(f);
}

TEST(a_symbol_counts_only_if_it_is_passed) {
  set(f, KERNEL "Language", "`CUDA`");
  write_file(f, "k.cl", "__global__ void k(float *out, int n) {}");
  set(f, KERNEL "Arguments[2]",
      "{`Name`: `c`, `Type`: `float`, `Size`: 2, `MemoryType`: `Symbol`}");
  g_assert_false(argument(f, 2)->is_also_passed);
  set(f, KERNEL "Arguments[2]", "{`Name`: `c`, `Type`: `float`, `Size`: 2, `MemType`: `Constant`}");
  assert_error(f, KERNEL "Arguments", "3 arguments");
}

TEST(a_time_is_returned_as_a_float) {
  static const char *const wrong[] = {"double", "void", "extern int", "float *", "wide"};
  static const char *const possible[] = {"float", "extern float", "narrow", "TILE", "unknown_t"};
  const char *format = "typedef double wide; typedef float narrow;\n%s k(float *out, int n) {}";
  set(f, KERNEL "Language", "`C`");
  set(f, KERNEL "Timing", "`returned`");
  for (guint i = 0; i < G_N_ELEMENTS(wrong); i++) {
    g_autofree char *refused = g_strdup_printf(format, wrong[i]);
    g_autofree char *accepted = g_strdup_printf(format, possible[i]);
    write_file(f, "k.cl", accepted);
    plan(f);
    write_file(f, "k.cl", refused);
    assert_error(f, KERNEL "Timing", "k.cl, line 2");
  }
  set(f, KERNEL "Timing", NULL);
  plan(f);
}

TEST(a_reference_on_the_device_needs_fixed_sizes) {
  set(f, KERNEL "ReferenceKernel", "{`KernelName`: `r`, `KernelFile`: `k.cl`}");
  set(f, OUTPUT "Size", "`max(TILE)`");
  plan(f);
  set(f, OUTPUT "Size", "`4 * TILE`");
  assert_error(f, KERNEL "ReferenceKernel", "the size of “out”");
  set(f, KERNEL "ProblemSize", "`4 * TILE`");
  set(f, OUTPUT "Size", "`ProblemSize`");
  assert_error(f, KERNEL "ReferenceKernel", "the size of “out”");
  set(f, KERNEL "ReferenceKernel.Language", "`C`");
  plan(f);
  set(f, KERNEL "ReferenceKernel.Language", NULL);
  set(f, PARAMETER "Values", "[2]");
  plan(f);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD_TEST(a_wrong_count_shows_the_signature);
  ADD_TEST(pointers_and_scalars_do_not_mix);
  ADD_TEST(size_and_kind_matter_but_not_sign_or_lanes);
  ADD_TEST(a_symbol_counts_only_if_it_is_passed);
  ADD_TEST(a_time_is_returned_as_a_float);
  ADD_TEST(a_reference_on_the_device_needs_fixed_sizes);
  return g_test_run();
}
