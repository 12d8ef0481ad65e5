/* Random spaces against nested loops that evaluate each whole condition in order. */

#include "base/error.h"
#include "fixture.h"

#define PICK(rand, array) ((array)[g_rand_int_range(rand, 0, G_N_ELEMENTS(array))])

typedef struct {
  guint furthest; /* the last condition that any configuration reached */
  gboolean raised;
} Truth;

static void append_operand(GString *text, GRand *rand, guint n_parameters, int depth) {
  static const char *const operators[] = {"+", "+", "+", "-", "-", "*", "*", "*", "%", "//", "/"};
  if (depth == 0 && g_rand_int_range(rand, 0, 5) == 0) {
    g_string_append_printf(text, "%d", g_rand_int_range(rand, 1, 9));
  } else if (depth == 0) {
    g_string_append_c(text, 'a' + g_rand_int_range(rand, 0, n_parameters));
  } else {
    g_string_append_c(text, '(');
    append_operand(text, rand, n_parameters, depth - 1);
    g_string_append_printf(text, " %s ", PICK(rand, operators));
    append_operand(text, rand, n_parameters, depth - 1);
    g_string_append_c(text, ')');
  }
}

static char *invent_conditions(GRand *rand, guint n_parameters, int depth) {
  static const char *const comparisons[] = {"<", "<=", ">", ">=", "!=", "!=", "=="};
  static const char *const joints[] = {"; ", "; ", " and ", " or ", " <= "};
  GString *text = g_string_new(NULL);
  for (int left = g_rand_int_range(rand, 1, 5); left > 0; left--) {
    append_operand(text, rand, n_parameters, g_rand_int_range(rand, 0, depth + 1));
    g_string_append_printf(text, " %s ", PICK(rand, comparisons));
    append_operand(text, rand, n_parameters, 0);
    g_string_append(text, left > 1 ? PICK(rand, joints) : "");
  }
  return g_string_free(text, FALSE);
}

static GPtrArray *invent_parameters(GRand *rand) {
  static const char *const values[] = {"[2]",         "[0, 1]",    "[3, 1, 2]",
                                       "[-2, 0, 2]",  "[0.5, 4]",  "[1, 2, 4, 8]",
                                       "range(1, 6)", "[True, 2]", "[8, 2, -1]"};
  GPtrArray *parameters = kd_parameters_new();
  for (int i = 0, count = g_rand_int_range(rand, 1, 7); i < count; i++)
    add_parameter(parameters, (char[]){'a' + i, 0}, PICK(rand, values));
  return parameters;
}

static gboolean judge(const GPtrArray *conditions, const KdValue *slots, Truth *truth) {
  for (guint i = 0; i < conditions->len; i++) {
    g_auto(KdValue) result = {0};
    truth->furthest = MAX(truth->furthest, i);
    truth->raised |= !kd_expr_eval(conditions->pdata[i], slots, &result, NULL);
    if (truth->raised || !kd_value_is_true(&result))
      return FALSE;
  }
  return TRUE;
}

static gboolean count_up(const GPtrArray *parameters, KdChoice *choices) {
  for (guint i = parameters->len; i-- > 0; choices[i] = 0)
    if (++choices[i] < kd_parameters_get(parameters, i)->values->len)
      return TRUE;
  return FALSE;
}

static void assert_same_order(const KdSpace *space, const GArray *valid) {
  guint width = kd_space_get_parameters(space)->len;
  gsize size = width * sizeof(KdChoice);
  KdChoice walked[MAX_CHOICES], indexed[MAX_CHOICES];
  g_assert_cmpfloat(kd_space_get_valid(space) * width, ==, valid->len);
  gboolean more = kd_space_get_first(space, walked);
  for (guint i = 0; i * width < valid->len; i++, more = kd_space_get_next(space, walked)) {
    g_assert_true(more);
    kd_space_get_nth(space, i, indexed);
    g_assert_cmpmem(walked, size, &g_array_index(valid, KdChoice, i * width), size);
    g_assert_cmpmem(indexed, size, walked, size);
  }
  g_assert_false(more);
}

static void compare(GPtrArray *parameters, const char *text) {
  g_test_message("%s", text);
  g_autoptr(GPtrArray) conditions = make_conditions(parameters, text);
  g_autoptr(GError) error = NULL;
  g_autoptr(KdSpace) space = kd_space_new(parameters, conditions, NULL, &error);
  g_autoptr(GArray) valid = g_array_new(FALSE, FALSE, sizeof(KdChoice));
  Truth truth = {0};
  KdChoice choices[MAX_CHOICES] = {0};
  do {
    KdValue slots[MAX_CHOICES];
    kd_configuration_get_values(parameters, choices, slots);
    gboolean is_valid = judge(conditions, slots, &truth);
    if (is_valid)
      g_array_append_vals(valid, choices, parameters->len);
    g_assert_true(!space || kd_space_contains(space, choices) == is_valid);
  } while (!truth.raised && count_up(parameters, choices));

  if (truth.raised) {
    g_assert_error(error, KD_ERROR, KD_ERROR_INPUT);
    return;
  }
  g_assert_no_error(error);
  assert_same_order(space, valid);
  if (valid->len == 0)
    g_assert_nonnull(
        strstr(kd_space_explain_empty(space), kd_expr_get_text(conditions->pdata[truth.furthest])));
}

static void test_small_spaces_agree(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  for (int i = 0; i < (g_test_thorough() ? 30000 : 600); i++) {
    g_autoptr(GPtrArray) parameters = invent_parameters(rand);
    g_autofree char *text = invent_conditions(rand, parameters->len, 2);
    compare(parameters, text);
  }
}

/* Their terms have combinations enough to be pruned by bounds. */
static void test_wide_conditions_agree(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(2);
  g_autoptr(GPtrArray) parameters =
      make_parameters("a=range(1, 18); b=range(-33, 0, 2); c=[x / 2 for x in range(1, 18)]");
  for (int i = 0; i < (g_test_thorough() ? 600 : 25); i++) {
    g_autofree char *text = invent_conditions(rand, parameters->len, 3);
    compare(parameters, text);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/brute-force/small-spaces-agree", test_small_spaces_agree);
  g_test_add_func("/brute-force/wide-conditions-agree", test_wide_conditions_agree);
  return g_test_run();
}
