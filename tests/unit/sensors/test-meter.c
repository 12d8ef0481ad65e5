#include "fixture.h"

static KdSensor *open_script(const char *script, GError **error) {
  const char *words[] = {"sh", "-c", script};
  GPtrArray command = {(gpointer *)words, G_N_ELEMENTS(words)};
  return kd_sensor_open(&(KdSensorTarget){.is_cpu = TRUE, .meter = &command}, error);
}

static double await_watts(KdSensor *sensor) {
  for (;; g_usleep(1000)) {
    double watts = get_quantity(kd_sensor_read(sensor), KD_QUANTITY_POWER);
    if (!isnan(watts))
      return watts;
  }
}

static void test_line_is_given_once(void) {
  g_autoptr(KdSensor) sensor = open_script("printf '\\n 87.5 W\\r\\n12'; exec sleep 600", NULL);
  g_assert_cmpfloat(await_watts(sensor), ==, 87.5);
  g_assert_true(isnan(get_quantity(kd_sensor_read(sensor), KD_QUANTITY_POWER)));
  g_assert_false(kd_sensor_is_costly(sensor));
}

static void test_command_that_ends_is_run_again(void) {
  g_autoptr(KdSensor) sensor = open_script("printf 42", NULL);
  for (guint i = 0; i < 3; i++)
    g_assert_cmpfloat(await_watts(sensor), ==, 42);
  g_assert_true(kd_sensor_is_costly(sensor));
}

static void test_flood_is_read_in_parts(void) {
  g_autoptr(KdSensor) sensor = open_script("exec yes 100", NULL);
  for (guint i = 0; i < 3; i++)
    g_assert_cmpfloat(await_watts(sensor), ==, 100);
}

static void test_bad_commands_are_explained(void) {
  const char *cases[][2] = {
      {"echo 'power.draw [W]'", "printed “power.draw [W]”"},
      {"echo 87,5", "printed “87,5”"},
      {"echo 12 mW", "printed “12 mW”"},
      {"echo -3", "printed “-3”"},
      {"echo nan", "printed “nan”"},
      {"printf '\\377\\n'", "must print only watts"},
      {"exec cat /dev/zero", "must print only watts"},
      {"echo no meter found >&2; exit 3", "no meter found"},
      {"true", "without printing"},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(open_script(cases[i][0], &error));
    g_assert_true(g_utf8_validate(error->message, -1, NULL));
    g_assert_nonnull(strstr(error->message, cases[i][1]));
  }
}

static void test_missing_program_is_named(void) {
  const char *word = "/nowhere/meter";
  assert_problem(&(KdSensorTarget){.meter = &(GPtrArray){(gpointer *)&word, 1}}, word);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/meter/line-is-given-once", test_line_is_given_once);
  g_test_add_func("/meter/command-that-ends-is-run-again", test_command_that_ends_is_run_again);
  g_test_add_func("/meter/flood-is-read-in-parts", test_flood_is_read_in_parts);
  g_test_add_func("/meter/bad-commands-are-explained", test_bad_commands_are_explained);
  g_test_add_func("/meter/missing-program-is-named", test_missing_program_is_named);
  return g_test_run();
}
