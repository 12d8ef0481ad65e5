#include "project/recipe.h"

#define WORD_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

static char *define_text(const GPtrArray *parameters, const KdChoice *choices, guint position) {
  return kd_value_to_define(kd_parameter_value(parameters->pdata[position], choices[position]));
}

static char *substitute(const char *text, const GPtrArray *parameters, const KdChoice *choices) {
  GString *result = g_string_new(NULL);
  while (*text) {
    gsize length = MAX(strspn(text, WORD_CHARACTERS), 1);
    g_autofree char *word = g_strndup(text, length);
    int position = kd_parameters_find(parameters, word);
    g_autofree char *value = position < 0 ? NULL : define_text(parameters, choices, position);
    g_string_append(result, value ? value : word);
    text += length;
  }
  return g_string_free(result, FALSE);
}

/* Takes `text`. */
static void add_define(KdVariant *variant, const char *name, char *text) {
  KdDefine *define = kd_define_new();
  define->name = g_strdup(name);
  define->text = text;
  g_ptr_array_add(variant->defines, define);
}

static void add_built_in(KdVariant *variant, const GPtrArray *parameters, const char *name,
                         guint64 value) {
  if (kd_parameters_find(parameters, name) < 0)
    add_define(variant, name, g_strdup_printf("%" G_GUINT64_FORMAT, value));
}

static void add_sizes(KdVariant *variant, const GPtrArray *parameters, const char *kind,
                      const guint64 *sizes) {
  for (guint axis = 0; axis < KD_AXES; axis++) {
    g_autofree char *name = g_strdup_printf("%s_size_%c", kind, 'x' + axis);
    add_built_in(variant, parameters, name, sizes[axis]);
  }
}

static void add_defines(KdVariant *variant, const KdLaunch *launch, const GPtrArray *parameters,
                        const KdChoice *choices) {
  if (launch->is_given) {
    add_sizes(variant, parameters, "grid", variant->grid);
    add_sizes(variant, parameters, "block", variant->block);
  }
  for (guint i = 0; i < parameters->len; i++) {
    const KdParameter *parameter = parameters->pdata[i];
    add_define(variant, parameter->name, define_text(parameters, choices, i));
  }
  add_built_in(variant, parameters, "kernel_tuner", 1);
}

static gboolean add_bindings(KdVariant *variant, const GArray *shapes, const KdSlots *slots,
                             GError **error) {
  for (guint i = 0; i < shapes->len; i++) {
    const KdFormula *formula = g_array_index(shapes, KdArgumentShape, i).formula;
    KdBinding *binding = kd_binding_new();
    binding->count = 1;
    g_ptr_array_add(variant->bindings, binding);
    if (formula->wanted.kind == KD_WANT_COUNT
            ? !kd_formula_eval_count(formula, slots, &binding->count, error)
            : !kd_formula_eval(formula, slots, &binding->value, error))
      return FALSE;
  }
  return TRUE;
}

KdVariant *kd_plan_make_variant(const KdPlan *plan, const KdChoice *choices, GError **error) {
  const KdRecipe *recipe = plan->recipe;
  const GPtrArray *parameters = kd_space_get_parameters(plan->space);
  g_autoptr(KdSlots) slots = kd_slots_new(parameters, choices);
  g_autoptr(KdVariant) variant = kd_variant_new();
  if (!kd_launch_eval(&recipe->launch, slots, variant, error) ||
      !add_bindings(variant, recipe->shapes, slots, error))
    return NULL;
  variant->kernel_name = substitute(plan->kernel_name, parameters, choices);
  add_defines(variant, &recipe->launch, parameters, choices);
  for (guint i = 0; i < recipe->options->len; i++)
    g_ptr_array_add(variant->options, g_strdup(recipe->options->pdata[i]));
  return g_steal_pointer(&variant);
}
