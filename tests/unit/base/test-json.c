#include "base/error.h"
#include "base/json.h"

static void assert_refused(const char *text, const char *place) {
  g_autoptr(GError) error = NULL;
  g_assert_null(kd_json_parse(text, strlen(text), &error));
  g_assert_error(error, KD_ERROR, KD_ERROR_INPUT);
  g_assert_true(g_str_has_prefix(error->message, place));
}

static void errors_give_line_and_column(void) {
  assert_refused("{\n\"é\": nope}", "line 2, column 6:");
  assert_refused("{}\n{}", "line 2, column 1:");
  assert_refused("[\"\xe9\"]", "line 1, column 3:");
  assert_refused("", "line 1, column 1:");
}

static void a_byte_order_mark_and_crlf_are_accepted(void) {
  const char text[] = "\xef\xbb\xbf{\r\n\"n\": 2}\r\n";
  g_autoptr(cJSON) json = kd_json_parse(text, strlen(text), NULL);
  g_assert_cmpfloat(kd_json_number(json, "n", 0), ==, 2);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/json/errors", errors_give_line_and_column);
  g_test_add_func("/json/as-windows-saves-it", a_byte_order_mark_and_crlf_are_accepted);
  return g_test_run();
}
