#include <glib/gstdio.h>

#include "base/text.h"
#include "propose/proposal.h"
#include "t1/t1.h"

#define KERNEL "KernelSpecification."

static char *scratch;
static GPtrArray *written;

static const char *write_file(const char *name, const char *text) {
  char *path = g_build_filename(scratch, name, NULL);
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
  g_ptr_array_add(written, path);
  return path;
}

/* The proposal must be ready to tune, with these parameters. */
static KdProject *propose(const char *name, const char *source, const char *parameters) {
  g_autoptr(GError) error = NULL;
  KdProject *project = kd_proposal_new(write_file(name, source), &error);
  g_assert_no_error(error);
  g_autoptr(KdPlan) plan = kd_project_read_plan(project, NULL, NULL, &error);
  g_assert_no_error(error);
  g_autoptr(GString) text = g_string_new(NULL);
  const cJSON *item;
  cJSON_ArrayForEach (item, kd_project_get(project, "ConfigurationSpace.TuningParameters"))
    g_string_append_printf(text, "%s%s", kd_json_string(item, "Name", ""),
                           kd_json_string(item, "Values", ""));
  g_assert_cmpstr(text->str, ==, parameters);
  return project;
}

static void assert_says(const KdProject *project, const char *place, const char *expected) {
  g_assert_nonnull(kd_project_get(project, place));
  g_assert_cmpstr(kd_project_get(project, place)->valuestring, ==, expected);
}

static void test_c_macros(void) {
  write_file("fixed.h", "#ifndef FIXED_H\n#define FIXED_H\n#define SCALE 2.0f\n#endif\n");
  g_autoptr(KdProject) project = propose(
      "scale.c",
      "\ufeff#ifndef CHUNK\r\n#define CHUNK 48 // NOT_THIS\r\n#endif\r\n#include \"fixed.h\"\n"
      "#define TWICE(X) (2 * X)\nenum { FIRST, SECOND };\n"
      "void scale(float *out, const float *A, int n) {\n  const int LIMIT = INT_MAX;\n"
      "#if METHOD == 2 && defined(DEBUG)\n  puts(\"NOR_THIS\");\n#endif\n"
      "#pragma unroll\n"
      "  for (int i = FIRST; i < n; i += CHUNK * UNROLL) out[i] = A[i] * SCALE + LIMIT;\n}\n",
      "CHUNK[12, 24, 48, 96, 192]UNROLL[1, 2, 4, 8]METHOD[0, 1, 2]");
  assert_says(project, KERNEL "Language", "C");
  assert_says(project, KERNEL "Arguments[0].AccessType", "WriteOnly");
  assert_says(project, KERNEL "Arguments[1].AccessType", "ReadOnly");
  assert_says(project, KERNEL "Arguments[2].FillValue", "ProblemSize");
}

static void test_cuda_gets_a_block(void) {
  g_autoptr(KdProject) project =
      propose("add.cu",
              "__device__ int helper() { return 1; }\n"
              "__global__ void add(float4 *c, const float4 *__restrict__ a, int n) {\n"
              "  int i = (blockIdx.x * blockDim.x + threadIdx.x) * ITEMS_PER_THREAD;\n}\n",
              "block_size_x[32, 64, 128, 256, 512]ITEMS_PER_THREAD[1, 2, 4, 8]");
  assert_says(project, KERNEL "KernelName", "add");
  assert_says(project, KERNEL "GridDivX[0]", "block_size_x * ITEMS_PER_THREAD");
  assert_says(project, KERNEL "Arguments[0].Type", "float4");
}

static void test_items_of_a_thread_are_tuned_whatever_their_name(void) {
  g_autoptr(KdProject) project =
      propose("rows.cl",
              "#define ROWS 4\n__kernel void twice(__global float *a, int n) {\n"
              "  for (int k = 0; k < ROWS; k++) {\n"
              "    int i = get_global_id(0) * ROWS + k;\n    if (i < n) a[i] *= 2;\n  }\n}\n",
              "block_size_x[32, 64, 128, 256, 512]ROWS[1, 2, 4, 8, 16]");
  g_autoptr(KdProject) layout =
      propose("points.cl",
              "#define AXES 3\n__kernel void twice(__global float *a, int n) {\n"
              "  int i = get_global_id(0);\n"
              "  if (i < n) for (int k = 0; k < AXES; k++) a[i * AXES + k] *= 2;\n}\n",
              "block_size_x[32, 64, 128, 256, 512]");
}

static void test_template_arguments(void) {
  g_autoptr(KdProject) project =
      propose("sum.cu",
              "namespace my { template <typename T, int threads, bool fast>\n"
              "__global__ void sum(T *total) { __shared__ T part[threads];\n"
              "  part[threadIdx.x] = fast; total[blockIdx.x * threads + threadIdx.x] = 0; } }\n",
              "threads[32, 64, 128, 256, 512]fast[0, 1]");
  assert_says(project, KERNEL "KernelName", "my::sum<float, threads, fast>");
  assert_says(project, KERNEL "LocalSize.X", "threads");
}

#define TRANSPOSE(tile)                                                                            \
  "#define TILE " tile "\n#define ROWS 2\n#define BINS 7\ntypedef double floatX;\n"                \
  "kernel void flip(global floatX *out, global floatX *in, int width, int height) {\n"             \
  "  local floatX tile[TILE][TILE + 1];\n"                                                         \
  "  int x = get_local_id(0), y = get_local_id(1);\n"                                              \
  "  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;\n"                           \
  "  for (int j = 0; j < TILE; j += ROWS) tile[y + j][x] = in[(top + y + j) * width + left + "     \
  "x];\n"                                                                                          \
  "  barrier(CLK_LOCAL_MEM_FENCE);\n"                                                              \
  "  for (int j = 0; j < TILE; j += ROWS)\n"                                                       \
  "    out[(left + y + j) * height + top + x] = tile[x][y + j] * BINS;\n}\n"

static void test_tile_decides_the_block(void) {
  g_autoptr(KdProject) project =
      propose("flip.cl", TRANSPOSE("8"), "TILE[2, 4, 8, 16, 32]ROWS[1, 2, 4, 8]");
  assert_says(project, KERNEL "LocalSize.X", "TILE");
  assert_says(project, KERNEL "LocalSize.Y", "ROWS");
  assert_says(project, KERNEL "GridDivY[0]", "TILE");
  assert_says(project, "ConfigurationSpace.Conditions[0].Expression", "TILE % ROWS == 0");
  assert_says(project, KERNEL "ProblemSize[1]", "2048");
  assert_says(project, KERNEL "Arguments[0].Type", "double");
  assert_says(project, KERNEL "Arguments[0].Size", "ProblemSize[0] * ProblemSize[1]");
  assert_says(project, KERNEL "Arguments[1].AccessType", "ReadOnly");
  assert_says(project, KERNEL "Arguments[3].DataSource", "ProblemSize[1]");
}

static void test_subscripts_are_filled_validly(void) {
  g_autoptr(KdProject) project = propose(
      "sparse.c",
      "void sparse(int rows, int *starts, int *columns, int *to, float *a, float *x, float *y) {\n"
      "  for (int i = 0; i < rows; i++)\n"
      "    for (int k = starts[i]; k < starts[i + 1]; k++) y[to[i]] += a[k] * x[columns[k]];\n}\n",
      "opt_level[2, 3]unroll_loops[0, 1]march_native[0, 1]");
  assert_says(project, KERNEL "Arguments[1].Size", "ProblemSize + 1");
  assert_says(project, KERNEL "Arguments[1].FillType", "Offsets");
  assert_says(project, KERNEL "Arguments[1].FillValue", "8 * ProblemSize");
  assert_says(project, KERNEL "Arguments[2].Size", "8 * ProblemSize");
  assert_says(project, KERNEL "Arguments[2].FillRange[1]", "ProblemSize - 1");
  assert_says(project, KERNEL "Arguments[3].FillType", "Permutation");
  assert_says(project, KERNEL "Arguments[5].Size", "ProblemSize");
}

static void test_local_memory_and_partial_sums(void) {
  g_autoptr(KdProject) project =
      propose("part.cl",
              "#ifdef WIDE\n#define REAL double\n#endif\n"
              "kernel void part(global REAL *in, global REAL *sums, local REAL *own, int n) {\n"
              "  if (get_global_id(0) < n) own[2 * get_local_id(0) + 1] = in[get_global_id(0)];\n"
              "  sums[get_group_id(0)] = own[1];\n}\n",
              "block_size_x[32, 64, 128, 256, 512]");
  assert_says(project, KERNEL "CompilerOptions[0]", "-DWIDE");
  assert_says(project, KERNEL "Arguments[1].CompareBy", "Sum");
  assert_says(project, KERNEL "Arguments[2].Size", "2 * block_size_x");
}

static void test_length_macro_is_not_tuned(void) {
  g_autoptr(KdProject) project =
      propose("square.cl",
              "#ifndef N\n#define N 320\n#endif\nkernel void f(global float *a) {\n"
              "  a[get_global_id(1) * N + get_global_id(0)] = 0;\n}",
              "block_size_x[4, 8, 16, 32, 64]block_size_y[4, 8, 16, 32, 64]");
  assert_says(project, KERNEL "ProblemSize[1]", "320");
}

static void test_labels_and_amounts_of_work(void) {
  g_autoptr(KdProject) project =
      propose("again.c",
              "#ifndef TIMES\n#define TIMES 10\n#endif\n#define CHUNK 2\n"
              "void again(float *out, float *in, int n) {\n"
              "  outer: for (int t = 0; t < TIMES; t++)\n"
              "    inner: for (int i = 0; i < n; i += CHUNK) { out[i] = in[3 * i]; }\n}\n",
              "CHUNK[1, 2, 4, 8]");
  assert_says(project, KERNEL "Arguments[0].AccessType", "WriteOnly");
}

static void test_structs_of_like_numbers(void) {
  g_autoptr(KdProject) project =
      propose("fit.cl",
              "#define GENES 300\ntypedef struct { double sum; double genes[GENES]; } Cell;\n"
              "kernel void fit(global Cell *cells, int n, int used) {\n"
              "  int i = get_global_id(0);\n  if (i >= n) return;\n"
              "  for (int j = 0; j < used; j++) cells[i].sum += cells[i].genes[j];\n}\n",
              "block_size_x[32, 64, 128, 256, 512]");
  assert_says(project, KERNEL "Arguments[0].Type", "double");
  assert_says(project, KERNEL "Arguments[0].Size", "301 * ProblemSize");
  g_assert_cmpint(kd_project_get(project, KERNEL "Arguments[2].FillValue")->valueint, <, 300);
}

static void test_open_names_get_values_that_compile(void) {
  g_autoptr(KdProject) project =
      propose("open.cl",
              "#if PRECISION == 32\n#define REAL float\n#elif PRECISION == 64\n#define REAL "
              "double\n#endif\n"
              "#ifndef unroll\n#define unroll 1\n#endif\n#if 64 % (2 * unroll) != 0\n#endif\n"
              "kernel void open_(global REAL *a) {\n  REAL own[SHARE / WG_SIZE];\n"
              "  a[get_group_id(0) * SHARE + get_local_id(0)] = own[0];\n}\n",
              "SHARE[32, 64, 128, 256, 512]WG_SIZE[32, 64, 128, 256, 512]unroll[1, 2, 4]");
  assert_says(project, KERNEL "CompilerOptions[0]", "-DPRECISION=32");
}

static void test_fortran(void) {
  g_autoptr(KdProject) project =
      propose("fill.f90",
              "subroutine fill(a, b, n) ! NOT_THIS\n  integer, parameter :: tile = 4\n"
              "  integer :: n, i\n  real(8) :: a(n, n)\n  real, intent(in) :: b(n)\n"
              "  do i = 1, n, tile\n    a(i, 1) = b(i)\n  end do\nend subroutine\n",
              "tile[1, 2, 4, 8, 16]");
  assert_says(project, KERNEL "Arguments[0].Type", "double");
  assert_says(project, KERNEL "Arguments[0].Size", "ProblemSize * ProblemSize");
  assert_says(project, KERNEL "Arguments[1].AccessType", "ReadOnly");
  assert_says(project, KERNEL "Arguments[2].MemoryType", "Scalar");
}

static void test_kernels_are_listed(void) {
  g_autoptr(GPtrArray) kernels = kd_proposal_list_kernels(
      "/nowhere/two.cl",
      "void helper(void) {}\nkernel void init(int n) {}\n\nkernel void step_(int n) {}", NULL);
  g_assert_cmpuint(kernels->len, ==, 2);
  const KdKernelEntry *second = kernels->pdata[1];
  g_assert_cmpstr(second->signature, ==, "step_(int n)");
  g_assert_cmpuint(second->line, ==, 4);
  g_assert_true(second->is_usual);
}

static guint count_notes(const KdProject *project, const char *place) {
  g_autoptr(GPtrArray) notes = kd_proposal_list_notes(project);
  guint count = 0;
  for (guint i = 0; i < notes->len; i++)
    count += g_str_equal(((KdNote *)notes->pdata[i])->place, place);
  return count;
}

static void test_redoing_keeps_what_the_user_did(void) {
  const char *path = "/nowhere/flip.cl";
  g_autoptr(KdProject) first = kd_proposal_new_at(path, TRANSPOSE("8"), NULL, NULL, NULL);
  g_autofree char *saved = kd_project_to_text(first);
  g_autoptr(KdProject) project = kd_project_new_from_text("/nowhere/flip.json", saved, NULL);
  g_assert_cmpuint(count_notes(project, KERNEL "ProblemSize"), ==, 1);
  kd_project_set(project, KERNEL "ProblemSize[0]", cJSON_CreateNumber(64));
  kd_project_set(project, "ConfigurationSpace.TuningParameters[1]", NULL);
  g_assert_cmpuint(count_notes(project, KERNEL "ProblemSize"), ==, 0);
  kd_project_set_unsaved(project, path, TRANSPOSE("16"));
  g_autoptr(KdProject) second = kd_proposal_redo(project, NULL, NULL);
  g_autoptr(KdProject) third = kd_proposal_redo(second, NULL, NULL);
  assert_says(third, KERNEL "ProblemSize[0]", "64");
  assert_says(third, "ConfigurationSpace.TuningParameters[0].Default", "16");
  g_assert_null(kd_project_get(third, "ConfigurationSpace.TuningParameters[1]"));
  assert_says(third, KERNEL "LocalSize.Y", "2");
}

static void test_constants_can_be_made_parameters(void) {
  const char *text = "#ifndef A\n#define A 3\n#endif\nconstexpr int B = 16;\nenum { C = 1 };\n"
                     "template <int D> void f(int n) { float e = 2.5f; g(B); }";
  g_autoptr(GString) found = g_string_new(NULL);
  for (const char *const *name = KD_STRV("A", "B", "C", "D", "e", "n"); *name; name++) {
    g_autoptr(KdTunable) constant = kd_tunable_find(text, KD_LANGUAGE_CPP, *name);
    if (constant)
      g_string_append_printf(found, "%s:%u%s", *name, constant->line, constant->values);
  }
  g_assert_cmpstr(found->str, ==,
                  "A:2[3, 6, 12]B:4[4, 8, 16, 32, 64]C:5[1, 2, 4]D:6[1, 2, 4, 8, 16]");
  g_autoptr(KdTunable) used = kd_tunable_find(text, KD_LANGUAGE_CPP, "B");
  g_assert_cmpint(used->value, ==, 16);
}

static void test_a_stated_language_has_any_case(void) {
  g_autoptr(KdProject) project = kd_project_new_from_text(
      "/k.json", "{\"KernelSpecification\": {\"Language\": \"opencl\"}}", NULL);
  KdLanguage language;
  g_assert_true(kd_proposal_find_language(project, "/k.c", &language, NULL));
  g_assert_cmpint(language, ==, KD_LANGUAGE_OPENCL);
}

static void test_size_and_nesting_are_limited(void) {
  enum { LEVELS = 5000, TOO_MANY_BYTES = (512 << 10) + 1 };
  static const char *const openings[] = {"{", "(", "a[", "-", "if (n) ", "for (;;) ", "n ? ", "F("};
  for (guint i = 0; i < G_N_ELEMENTS(openings); i++) {
    g_autoptr(GString) text = g_string_new("#define F(x) F(x) F(x)\nvoid f(int *a, int n) {");
    for (guint level = 0; level < LEVELS; level++)
      g_string_append(text, openings[i]);
    for (guint level = 0; strpbrk(openings[i], "{[") && level < LEVELS; level++)
      g_string_append_c(text, i ? ']' : '}');
    for (guint level = 0; g_str_has_suffix(openings[i], "(") && level < LEVELS; level++)
      g_string_append_c(text, ')');
    g_string_append(text, ";}");
    g_autoptr(KdProject) project = kd_proposal_new_at("/nowhere/f.c", text->str, NULL, NULL, NULL);
    assert_says(project, KERNEL "Arguments[1].Name", "n");
  }
  g_autofree char *vast = g_strnfill(TOO_MANY_BYTES, ' ');
  g_autoptr(GError) error = NULL;
  g_assert_null(kd_proposal_new_at("/nowhere/vast.c", vast, NULL, NULL, &error));
  g_assert_true(g_str_has_prefix(error->message, "vast.c is over 512 KiB"));
}

static void test_nothing_is_overwritten(void) {
  write_file("taken.json", "{\"KernelSpecification\": {\"KernelFile\": \"taken.c\"}}");
  const char *kernel = write_file("taken.c", "");
  g_autoptr(KdProject) project = kd_proposal_new(kernel, NULL);
  g_assert_true(g_str_has_suffix(kd_project_get_path(project), "/taken-2.json"));
  g_assert_false(g_file_test(kd_project_get_path(project), G_FILE_TEST_EXISTS));
  g_autoptr(KdProject) existing = kd_proposal_find_existing(kernel);
  g_assert_nonnull(existing);
  g_assert_null(kd_proposal_find_existing(write_file("taken.cl", "")));
}

static void test_options_that_load_programs_are_commands(void) {
  g_autoptr(KdProject) project =
      propose("plain.c", "void f(float *a) { a[0] = UNROLL; }", "UNROLL[1, 2, 4, 8]");
  const char *options = "-O2 -DA=-B -fplugin=/p.so -B /tools -wrapper gdb -Wl,-Bsymbolic,-plugin,x "
                        "-Xclang -load -Xclang /q.so @/more -fuse-ld=lld -Xcompiler -DB,-wrapper,x";
  kd_project_set(project, KERNEL "CompilerOptions", cJSON_CreateStringArray(&options, 1));
  g_autoptr(KdPlan) plan = kd_project_read_plan(project, NULL, NULL, NULL);
  g_ptr_array_add(plan->commands, NULL);
  g_autofree char *commands = g_strjoinv("|", (char **)plan->commands->pdata);
  g_assert_cmpstr(commands, ==,
                  "-fplugin=/p.so|-B /tools|-wrapper gdb|-Wl,-Bsymbolic,-plugin,x|"
                  "-load -Xclang /q.so|@/more|-DB,-wrapper,x");
}

static void remove_file(gpointer path) {
  (void)g_remove(path);
  g_free(path);
}

static void test_reading_can_be_cancelled(void) {
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_cancellable_cancel(cancellable);
  g_cancellable_push_current(cancellable);
  g_assert_null(kd_proposal_new_at("k.c", "void k(float *a) { *a = 1; }", NULL, NULL, &error));
  g_cancellable_pop_current(cancellable);
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/proposal/reading-can-be-cancelled", test_reading_can_be_cancelled);
  scratch = g_dir_make_tmp("kdyno-proposal-XXXXXX", NULL);
  written = g_ptr_array_new_with_free_func(remove_file);
  g_test_add_func("/proposal/c-macros", test_c_macros);
  g_test_add_func("/proposal/cuda-gets-a-block", test_cuda_gets_a_block);
  g_test_add_func("/proposal/tile-decides-the-block", test_tile_decides_the_block);
  g_test_add_func("/proposal/subscripts-are-filled-validly", test_subscripts_are_filled_validly);
  g_test_add_func("/proposal/local-memory-and-partial-sums", test_local_memory_and_partial_sums);
  g_test_add_func("/proposal/kernels-are-listed", test_kernels_are_listed);
  g_test_add_func("/proposal/redoing-keeps-what-the-user-did",
                  test_redoing_keeps_what_the_user_did);
  g_test_add_func("/proposal/constants-can-be-made-parameters",
                  test_constants_can_be_made_parameters);
  g_test_add_func("/proposal/length-macro-is-not-tuned", test_length_macro_is_not_tuned);
  g_test_add_func("/proposal/items-of-a-thread",
                  test_items_of_a_thread_are_tuned_whatever_their_name);
  g_test_add_func("/proposal/template-arguments", test_template_arguments);
  g_test_add_func("/proposal/labels-and-amounts-of-work", test_labels_and_amounts_of_work);
  g_test_add_func("/proposal/structs-of-like-numbers", test_structs_of_like_numbers);
  g_test_add_func("/proposal/open-names-get-values-that-compile",
                  test_open_names_get_values_that_compile);
  g_test_add_func("/proposal/fortran", test_fortran);
  g_test_add_func("/proposal/a-stated-language-has-any-case", test_a_stated_language_has_any_case);
  g_test_add_func("/proposal/size-and-nesting-are-limited", test_size_and_nesting_are_limited);
  g_test_add_func("/proposal/nothing-is-overwritten", test_nothing_is_overwritten);
  g_test_add_func("/proposal/options-are-commands", test_options_that_load_programs_are_commands);
  int status = g_test_run();
  g_ptr_array_unref(written);
  remove_file(scratch);
  return status;
}
