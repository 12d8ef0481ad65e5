/* The public T1 files, against counts that Python gave. */

#include "fixture.h"

typedef struct {
  const char *name;
  double total, valid;
} Case;

static const Case cases[] = {
    {"hub-convolution", 10240, 4362},
    {"hub-dedispersion", 22272, 11130},
    {"hub-gemm", 663552, 116928},
    {"hub-hotspot", 4440000, 82984},
    {"kernel-tuner-convolution", 3145728, 2359296},
    {"ktt-coulomb2d", 16128, 14784},
    {"ktt-gemm", 26244, 5788},
    {"ktt-nbody", 9408, 1568},
    {"ktt-vector-add", 4, 4},
};

static KdSpace *read_space(const cJSON *json) {
  g_autoptr(GPtrArray) parameters = kd_parameters_new();
  g_autoptr(GString) conditions = g_string_new(NULL);
  const cJSON *item = NULL;
  cJSON_ArrayForEach (item, kd_json_member(json, "TuningParameters"))
    add_parameter(parameters, kd_json_string(item, "Name", ""), kd_json_string(item, "Values", ""));
  cJSON_ArrayForEach (item, kd_json_member(json, "Conditions"))
    g_string_append_printf(conditions, "%s%s", kd_json_string(item, "Expression", ""),
                           item->next ? "; " : "");
  return make_space_of(parameters, conditions->str);
}

static void test_counts(gconstpointer data) {
  const Case *expected = data;
  const char *shared = g_getenv("KDYNO_SHARED");
  g_autofree char *path =
      g_strdup_printf("%s/data/t1/%s.json", shared ? shared : "", expected->name);
  g_autofree char *text = NULL;
  gsize length = 0;
  if (!g_file_get_contents(path, &text, &length, NULL)) {
    g_test_skip("The public T1 files are not in $KDYNO_SHARED/data.");
    return;
  }
  g_autoptr(cJSON) json = kd_json_parse(text, length, NULL);
  g_autoptr(KdSpace) space = read_space(kd_json_member(json, "ConfigurationSpace"));
  g_assert_true(kd_space_is_listed(space));
  g_assert_cmpfloat(kd_space_get_total(space), ==, expected->total);
  g_assert_cmpfloat(kd_space_get_valid(space), ==, expected->valid);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = g_strconcat("/public/", cases[i].name, NULL);
    g_test_add_data_func(path, &cases[i], test_counts);
  }
  return g_test_run();
}
