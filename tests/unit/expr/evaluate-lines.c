/* Evaluates each line of its input and prints the value's repr(), or "!" and the error. Its
 * arguments are variables, as NAME=EXPRESSION. tests/expr compares what it prints with Python. */
#include <stdio.h>

#include "expr/expr.h"

static void print_value(const char *text, const char *const *names, const KdValue *slots) {
  g_autoptr(GError) error = NULL;
  g_auto(KdValue) value = {0};
  g_autoptr(KdExpr) expr = kd_expr_parse(text, names, &error);
  gboolean ok = expr && kd_expr_eval(expr, slots, &value, &error);
  g_autofree char *line = ok ? kd_value_to_repr(&value) : g_strconcat("!", error->message, NULL);
  puts(line);
}

int main(int argc, char **argv) {
  g_auto(KdValue) slots = kd_value_new_list();
  for (int i = 1; i < argc; i++) {
    char *mark = strchr(argv[i], '=');
    KdValue value;
    if (!mark || !kd_expr_eval_constant(mark + 1, &value, NULL))
      return 2;
    *mark = '\0';
    g_array_append_val(slots.list, value);
  }
  g_autofree char *line = NULL;
  for (size_t size = 0; getline(&line, &size, stdin) > 0;)
    print_value(g_strchomp(line), (const char *const *)argv + 1, (KdValue *)slots.list->data);
  return 0;
}
