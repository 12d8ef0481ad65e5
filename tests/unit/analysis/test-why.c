#include "../results/sample.h"
#include "analysis/why/array-use.h"
#include "analysis/why/explanation.h"
#include "base/text.h"

#define assert_near(a, b) g_assert_cmpfloat_with_epsilon(a, b, 1e-9 * fabs(b))

/* A million floats each. */
#define COPY_ARRAYS                                                                                \
  "'Arguments': [{'Name': 'out', 'Type': 'float', 'Size': 1000000},"                               \
  " {'Name': 'in', 'Type': 'float', 'Size': 1000000}]"
#define COPY_SOURCE "void k(float *out, float *in) { for (int i = 0; i < 9; i++) out[i] = in[i]; }"

typedef struct {
  KdRun *run;
  KdTable *table;
  KdRunEvidence *evidence;
  KdExplanation *explanation;
} Case;

static void clear_case(Case *c) {
  kd_explanation_free(c->explanation);
  kd_evidence_unref(c->evidence);
  kd_table_free(c->table);
  kd_run_free(c->run);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, clear_case)

/* `keys` are those of a KernelSpecification, with ' for ". */
static Case make_case(const char *keys, const char *source) {
  Case c = {sample_run()};
  c.run->state = KD_RUN_FINISHED;
  c.table = kd_table_new(c.run->parameters);
  g_autofree char *project = g_strdelimit(
      g_strdup_printf("{'KernelSpecification': {'Language': 'C', 'KernelName': 'k', %s}}", keys),
      "'", '"');
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autoptr(GBytes) text = g_bytes_new_static(source, strlen(source));
  g_assert_true(kd_store_begin_run(store, c.run, g_strdelimit(project, "`", '\''), NULL));
  g_assert_true(kd_store_add_source(store, c.run, "k.c", text, NULL));
  c.evidence = kd_evidence_load(store, c.run, (KdChoice[]){0, 0}, NULL);
  g_assert_cmpstr(c.evidence->traffic_problem, ==, NULL);
  return c;
}

/* Of sample_result(), with an interval of ±1% and one figure or none. */
static void add_row(Case *c, guint number, double time_ms, const char *figure, double value) {
  g_autoptr(KdResult) result = sample_result(number, time_ms);
  result->time_ms = (KdSummary){time_ms, time_ms * 0.99, time_ms * 1.01};
  if (figure)
    kd_figures_set(result->figures, figure, value);
  kd_table_append(c->table, result);
}

static void add_peak(Case *c, const char *probe, gboolean is_one_core, KdPeakCode code,
                     double rate) {
  g_ptr_array_add(c->evidence->peaks->all,
                  kd_peak_copy(&(KdPeak){(char *)probe, is_one_core, code, rate}));
}

static const KdExplanation *explain(Case *c) {
  kd_explanation_free(c->explanation);
  return c->explanation = kd_explanation_new(c->run, c->table, c->evidence);
}

static gboolean says(const Case *c, const char *part) {
  for (KdTopic topic = 0; topic < KD_N_TOPICS; topic++)
    for (guint i = 0; i < c->explanation->sentences[topic]->len; i++)
      if (strstr(c->explanation->sentences[topic]->pdata[i], part))
        return TRUE;
  return FALSE;
}

#define COPY_PROBE "stream 7864320 1r 1w 0u restored"

static Case make_copy(double time_ms, const char *figure, double value) {
  Case c = make_case(COPY_ARRAYS, COPY_SOURCE);
  add_row(&c, 0, time_ms, figure, value);
  add_peak(&c, COPY_PROBE, TRUE, KD_CODE_PORTABLE, 10e9);
  add_peak(&c, COPY_PROBE, FALSE, KD_CODE_PORTABLE, 40e9);
  add_peak(&c, "stream 536870912 1r 1w 0u", TRUE, KD_CODE_PORTABLE, 2e9);
  add_peak(&c, "float", TRUE, KD_CODE_NATIVE, 100e9);
  add_peak(&c, "double", TRUE, KD_CODE_NATIVE, 50e9);
  add_peak(&c, "launch", TRUE, KD_CODE_PORTABLE, 1e6);
  return c;
}

static void test_uses(void) {
  static const struct {
    const char *body;
    KdUse use;
  } cases[] = {
      {"p[i] = 1;", KD_USE_WRITE},         {"p[q[i]].x = 1; /* p[0] */", KD_USE_WRITE},
      {"memcpy(p, q, 4);", KD_USE_WRITE},  {"if (p[i] == 1 && p[0] <= 2) s.p = 1;", KD_USE_READ},
      {"p[i] += 1;", KD_USE_UPDATE},       {"++p[i];", KD_USE_UPDATE},
      {"p[i] = 2 * p[i];", KD_USE_UPDATE}, {"p[0] = 1; f(p);", KD_USE_UNKNOWN},
      {"add(&p[i], 1);", KD_USE_UNKNOWN},  {"\n#define AT(i) p[i]\n p[0] = AT(1);", KD_USE_UNKNOWN},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    char *text = g_strdup_printf("void f(int *p) { p[0]++; }\nvoid k(int *p, const int *q) {%s}",
                                 cases[i].body);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(texts, g_bytes_new_take(text, strlen(text)));
    g_autoptr(GArray) uses = kd_array_uses_find(&(KdSignatureSource){KD_LANGUAGE_C, texts}, "k");
    g_assert_cmpuint(uses->len, ==, 2);
    g_assert_cmpint(g_array_index(uses, KdUse, 0), ==, cases[i].use);
    g_assert_cmpint(g_array_index(uses, KdUse, 1), ==, KD_USE_READ);
  }
}

static void test_traffic_follows_the_configuration(void) {
  g_auto(Case) c =
      make_case("'ProblemSize': 100, 'Arguments': [{'Type': 'int32', 'FillValue': 1},"
                " {'Type': '`double` if mode == `row` else `half`', 'Size': 'ProblemSize * tile'},"
                " {'Type': 'float4', 'Size': 10, 'AccessType': 'ReadOnly'}]",
                "void k(int n, T *y, float *x) { y[0] += x[0]; }");
  for (guint number = 0; number < 6; number++)
    add_row(&c, number, number == 2 ? NAN : 1, NULL, 0);
  g_autofree double *bytes = kd_traffic_count_rows(c.evidence->traffic, c.table);
  g_assert_cmpfloat(bytes[0], ==, 2 * 8 * 400 + 160);
  g_assert_cmpfloat(bytes[1], ==, 2 * 8 * 800 + 160);
  g_assert_true(isnan(bytes[2]) && isnan(bytes[3]));
  g_assert_cmpfloat(bytes[5], ==, 2 * 2 * 800 + 160);
}

static void test_any_vector_type_is_native_code(void) {
  const char *sources[] = {"float *p", "float2 *p", "float3 *p", "vec3 p"};
  for (guint i = 0; i < G_N_ELEMENTS(sources); i++) {
    g_autoptr(KdRun) run = sample_run();
    run->language = KD_LANGUAGE_OPENCL;
    g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
    g_autoptr(GBytes) text = g_bytes_new_static(sources[i], strlen(sources[i]));
    g_assert_true(kd_store_begin_run(store, run, "{}", NULL));
    g_assert_true(kd_store_add_source(store, run, "k.cl", text, NULL));
    g_autoptr(KdRunEvidence) evidence = kd_evidence_load(store, run, (KdChoice[]){0, 0}, NULL);
    g_assert_cmpint(evidence->code, ==, i > 0 ? KD_CODE_NATIVE : KD_CODE_PORTABLE);
  }
}

static void test_traffic_of_a_pipeline(void) {
  g_auto(Case) c = make_case(
      "'Arguments': [{'Name': 'a', 'Type': 'float', 'Size': 100, 'AccessType': 'Scratch'},"
      "              {'Name': 'b', 'Type': 'float', 'Size': 10, 'AccessType': 'WriteOnly'}],"
      "'Steps': [{'KernelName': 'fill', 'Arguments': ['a'], 'Condition': 'tile > 4'},"
      "          {'Repeat': 'tile', 'Index': 'i', 'Steps': [{'KernelName': 'sum', 'Repeat': "
      "'i'}]}]",
      "void fill(float *a) { a[0] = 1; }\nvoid sum(float *a, float *b) { b[0] += a[0]; }");
  KdTraffic traffic;
  g_assert_true(kd_traffic_count(c.evidence->traffic, (KdChoice[]){0, 0}, &traffic));
  g_assert_cmpfloat(traffic.launches, ==, 6);
  g_assert_cmpfloat(kd_traffic_get_bytes(&traffic), ==, 6 * 480);
  g_assert_true(kd_traffic_count(c.evidence->traffic, (KdChoice[]){1, 0}, &traffic));
  g_assert_cmpfloat(kd_traffic_get_bytes(&traffic), ==, 400 + 28 * 480);
  g_assert_cmpfloat(traffic.footprint, ==, 440);
}

static void test_spellings(void) {
  static const struct {
    const char *name;
    KdWorkKind kind;
    double amount; /* of the value 1 in 2 s; 0 if the name is no such unit */
  } cases[] = {
      {"GFLOP/s", KD_WORK_OPERATIONS, 2e9},
      {"gflops", KD_WORK_OPERATIONS, 2e9},
      {"Speed (TFLOPS)", KD_WORK_OPERATIONS, 2e12},
      {"flops_per_sec", KD_WORK_OPERATIONS, 2},
      {"GFLOP", KD_WORK_OPERATIONS, 1e9},
      {"GFLOPS/W", KD_WORK_OPERATIONS},
      {"J/GFLOP", KD_WORK_OPERATIONS},
      {"joules_per_gflop", KD_WORK_OPERATIONS},
      {"GB/s", KD_WORK_BYTES, 2e9},
      {"bandwidth_gbs", KD_WORK_BYTES, 2e9},
      {"MBps", KD_WORK_BYTES, 2e6},
      {"KiB/s", KD_WORK_BYTES, 2048},
      {"Gb/s", KD_WORK_BYTES},
      {"jobs", KD_WORK_BYTES},
      {"table_bytes", KD_WORK_BYTES},
      {"table_kbytes", KD_WORK_BYTES},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(Case) c = {sample_run(), NULL, kd_evidence_new()};
    c.table = kd_table_new(c.run->parameters);
    add_row(&c, 0, 2000, cases[i].name, 1);
    KdWorkSource source = kd_work_find_metric(cases[i].kind, c.run, c.table, 0);
    g_test_message("%s", cases[i].name);
    g_assert_cmpfloat(source.column ? kd_work_read(&source, c.table, 0) : 0, ==, cases[i].amount);
  }
}

static void test_a_count_is_not_a_rate(void) {
  g_auto(Case) c = make_copy(2, "GFLOPs", 0.1);
  add_metric(c.run, "GFLOPs", "0.1");
  assert_near(explain(&c)->roofline.roofs[KD_WORK_OPERATIONS].amount, 1e8);
}

static void test_bandwidth(void) {
  g_auto(Case) c = make_copy(1, NULL, 0);
  g_assert_cmpstr(explain(&c)->headline, ==, "80% of one core’s bandwidth");
  g_assert_cmpint(c.explanation->roofline.bound, ==, KD_BOUND_BANDWIDTH);
  g_assert_false(c.explanation->lacks_peaks);
  g_assert_true(says(&c, "on all cores reaches 40.0 GB/s, and the winner has 20%"));
  g_assert_true(says(&c, "main memory reaches only 2.00 GB/s"));
  c.evidence->has_threads = TRUE;
  g_assert_cmpstr(explain(&c)->headline, ==, "20% of this device’s bandwidth");
  g_assert_cmpint(c.explanation->roofline.bound, ==, KD_BOUND_UNKNOWN);
  g_assert_true(says(&c, "no count of operations"));
}

static void test_a_roof_that_is_passed_gives_way(void) {
  g_auto(Case) plain = make_copy(1, NULL, 0);
  g_auto(Case) lucky = make_copy(0.7, NULL, 0);
  g_auto(Case) idiom = make_copy(0.5, NULL, 0);
  g_auto(Case) threaded = make_copy(0.25, NULL, 0);
  g_auto(Case) partial = make_copy(0.01, NULL, 0);
  add_peak(&plain, COPY_PROBE, TRUE, KD_CODE_LIBRARY, 20e9);
  add_peak(&lucky, COPY_PROBE, TRUE, KD_CODE_LIBRARY, 20e9);
  add_peak(&idiom, COPY_PROBE, TRUE, KD_CODE_LIBRARY, 20e9);
  g_assert_cmpstr(explain(&plain)->headline, ==, "80% of one core’s bandwidth for plain code");
  g_assert_cmpstr(explain(&lucky)->headline, ==, "114% of one core’s bandwidth for plain code");
  g_assert_cmpstr(explain(&idiom)->headline, ==, "80% of one core’s bandwidth");
  g_assert_cmpstr(explain(&threaded)->headline, ==, "80% of this device’s bandwidth");
  g_assert_true(isnan(explain(&partial)->roofline.fraction));
  g_assert_true(says(&partial, "fewer are moved"));
}

static void test_other_bounds(void) {
  g_auto(Case) compute = make_copy(10, "GFLOP/s", 70);
  g_assert_cmpstr(explain(&compute)->headline, ==, "70% of one core’s float peak");
  g_assert_cmpint(compute.explanation->roofline.bound, ==, KD_BOUND_COMPUTE);
  g_auto(Case) counted = make_copy(10, KD_FIGURE_DOUBLE_OPERATIONS, 3e8);
  g_assert_cmpstr(explain(&counted)->headline, ==, "60% of one core’s double peak");
  g_auto(Case) thrashing = make_copy(10, KD_FIGURE_DRAM_BYTES, 18e6);
  assert_near(explain(&thrashing)->roofline.fraction, 0.9);
  g_auto(Case) metered = make_copy(0.0015, "GB/s", 1);
  g_assert_cmpint(explain(&metered)->roofline.bound, ==, KD_BOUND_LATENCY);
}

static void test_without_peaks(void) {
  g_auto(Case) c = make_case(COPY_ARRAYS, COPY_SOURCE);
  add_row(&c, 0, 1, NULL, 0);
  g_assert_cmpstr(explain(&c)->headline, ==, "8.00 GB/s, with no known limit");
  g_assert_true(c.explanation->lacks_peaks);
  g_assert_cmpint(c.explanation->roofline.bound, ==, KD_BOUND_UNKNOWN);
}

/* tile 8 with mode "column" wins, and tile 16 is as good. */
static Case make_grid(const char *figure, const double *values) {
  static const double times_ms[] = {8, 4, 4.1, NAN, 2.04, 2, 2.02, 3};
  Case c = make_case(COPY_ARRAYS, COPY_SOURCE);
  for (guint i = 0; i < G_N_ELEMENTS(times_ms); i++)
    add_row(&c, i, times_ms[i], figure, values ? values[i] : 0);
  return c;
}

static void test_rivals(void) {
  g_auto(Case) c = make_grid("registers", (double[]){64, 32, 32, 0, 32, 32, 32, 32});
  explain(&c);
  g_assert_true(says(&c, "4.00× as fast as the default: 2.00 ms against 8.00 ms"));
  g_assert_true(says(&c, "makes the winner worse: mode=row (2.00×)."));
  g_assert_true(says(&c, "lost in the noise: tile=4."));
  g_assert_true(says(&c, "Registers 32 against 64"));
  g_assert_true(says(&c, "at least this much: mode=column (2.00×)."));
  g_assert_cmpuint(c.explanation->next_family.row, ==, 7);
  g_assert_true(says(&c, "They differ only in tile=8 against tile=-1."));
  c.evidence->drift = 1.6;
  g_assert_cmpuint(explain(&c)->next_family.row, ==, 1);
}

static void test_a_default_that_ties(void) {
  g_auto(Case) c = make_grid(NULL, NULL);
  add_finalist(c.run, 5, 2);
  KdFinalist *baseline = add_finalist(c.run, 0, 2.5);
  baseline->is_baseline = baseline->ties = TRUE;
  g_assert_true(isnan(explain(&c)->baseline.gap.factor));
  g_assert_true(says(&c, "ties with the default"));
  g_assert_false(says(&c, "as fast as the default"));
}

static void test_a_maximised_objective(void) {
  g_auto(Case) c = make_grid("score", (double[]){10, 40, 20, 0, 5, 5, 5, 5});
  g_ptr_array_add(c.run->goal->figures, g_strdup("score"));
  g_assert_true(kd_goal_choose(c.run->goal, "max:score", NULL));
  g_assert_cmpuint(explain(&c)->row, ==, 1);
  g_assert_true(says(&c, "4.00× better than the default in score: 40.0 against 10.0"));
  g_assert_true(says(&c, "Time 4.00 ms against 8.00 ms"));
  g_assert_cmpuint(c.explanation->next_family.row, ==, 2);
}

static void test_failures(void) {
  g_auto(Case) c = make_case(COPY_ARRAYS, COPY_SOURCE);
  add_row(&c, 0, NAN, NULL, 0);
  g_assert_cmpstr(explain(&c)->headline, ==, "No configuration worked.");
  for (guint number = 1; number < 4; number++)
    add_row(&c, number, number, NULL, 0);
  explain(&c);
  g_assert_true(says(&c, "The default configuration failed"));
  g_assert_true(says(&c, "2.00× as fast as the median of 3 results"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/why/uses", test_uses);
  g_test_add_func("/why/traffic-follows-the-configuration", test_traffic_follows_the_configuration);
  g_test_add_func("/why/traffic-of-a-pipeline", test_traffic_of_a_pipeline);
  g_test_add_func("/why/spellings", test_spellings);
  g_test_add_func("/why/a-count-is-not-a-rate", test_a_count_is_not_a_rate);
  g_test_add_func("/why/bandwidth", test_bandwidth);
  g_test_add_func("/why/a-roof-that-is-passed-gives-way", test_a_roof_that_is_passed_gives_way);
  g_test_add_func("/why/other-bounds", test_other_bounds);
  g_test_add_func("/why/without-peaks", test_without_peaks);
  g_test_add_func("/why/rivals", test_rivals);
  g_test_add_func("/why/a-default-that-ties", test_a_default_that_ties);
  g_test_add_func("/why/a-maximised-objective", test_a_maximised_objective);
  g_test_add_func("/why/failures", test_failures);
  g_test_add_func("/why/any-vector-type-is-native-code", test_any_vector_type_is_native_code);
  return g_test_run();
}
