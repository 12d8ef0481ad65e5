#include "propose/reading/macros.h"
#include "propose/reading/names.h"
#include "propose/reading/walk.h"
#include "signature/words.h"

enum {
  BUDGET = 200000, /* operands and statements */
  DEEPEST = 64,
  MOST_VARIABLES = 4096,
  /* What ranges are compared by, before any size is chosen. */
  USUAL_FEW = 4,
  USUAL_GROUPS = 64,
  USUAL_THREADS = 16,
  USUAL_LENGTH = USUAL_GROUPS * USUAL_THREADS,
};

gboolean kd_walk_enter(KdCodeWalk *walk) {
  if (g_cancellable_is_cancelled(g_cancellable_get_current()))
    walk->budget = 0;
  if (!walk->budget || walk->depth == DEEPEST)
    return FALSE;
  walk->budget--;
  walk->depth++;
  return TRUE;
}

KdVariable *kd_walk_get_variable(const KdCodeWalk *walk, guint variable) {
  return variable && variable <= walk->variables->len
             ? &g_array_index(walk->variables, KdVariable, variable - 1)
             : NULL;
}

guint kd_walk_find_variable(const KdCodeWalk *walk, const char *name) {
  for (guint i = walk->variables->len; i > 0; i--)
    if ((i > walk->frame || i <= walk->n_globals) &&
        g_str_equal(kd_walk_get_variable(walk, i)->name, name))
      return i;
  return 0;
}

void kd_walk_declare(KdCodeWalk *walk, const char *name, KdValueSpan span) {
  if (walk->variables->len < MOST_VARIABLES)
    g_array_append_vals(walk->variables, &(KdVariable){name, span, walk->loops, walk->branches}, 1);
}

int kd_flow_find_symbol(const KdFlow *flow, KdSymbolSet set, const char *name) {
  for (guint s = 0; s < flow->n_symbols; s++)
    if ((set & KD_SYMBOL(s)) && g_strcmp0(flow->symbols[s].name, name) == 0)
      return (int)s;
  return -1;
}

/* -1 if there is no room. */
static int add_symbol(KdFlow *flow, KdSymbolSet *set, KdNamedNumber number) {
  if (flow->n_symbols == KD_MOST_SYMBOLS)
    return -1;
  *set |= KD_SYMBOL(flow->n_symbols);
  flow->symbols[flow->n_symbols] = number;
  flow->algebra.values[flow->n_symbols] = (double)number.value;
  return (int)flow->n_symbols++;
}

KdValueSpan kd_walk_add_constant(KdCodeWalk *walk, KdNamedNumber number) {
  /* A header's many constants must leave room for those that the kernel uses. */
  enum { MOST_AT_TOP_LEVEL = KD_MOST_SYMBOLS / 2 };
  KdFlow *flow = walk->flow;
  int symbol = kd_flow_find_symbol(flow, flow->constants, number.name);
  if (symbol < 0 && (walk->calls > 0 || flow->n_symbols < MOST_AT_TOP_LEVEL))
    symbol = add_symbol(flow, &flow->constants, number);
  return symbol >= 0 && flow->symbols[symbol].value == number.value
             ? kd_span_exact(kd_poly_symbol(walk->algebra, symbol))
             : kd_span_number(walk, (double)number.value);
}

static KdValueSpan find(KdCodeWalk *walk, const char *name) {
  enum { WARP_THREADS = 32 };
  guint variable = kd_walk_find_variable(walk, name);
  const KdNamedNumber *number = g_hash_table_lookup(walk->expansion->numbers, name);
  if (variable) {
    KdValueSpan span = kd_walk_get_variable(walk, variable)->span;
    span.variable = variable;
    return span;
  }
  if (number)
    return kd_walk_add_constant(walk, *number);
  if (g_str_equal(name, "warpSize"))
    return kd_span_number(walk, WARP_THREADS);
  if (g_hash_table_contains(walk->foreign, name) || g_hash_table_contains(walk->types, name) ||
      !kd_name_is_open(name))
    return (KdValueSpan){0};
  return kd_walk_add_constant(
      walk,
      (KdNamedNumber){name, kd_name_guess_value(name, walk->expansion->axes), KD_ORIGIN_OPEN});
}

KdValueSpan kd_walk_look_up(KdCodeWalk *walk, const char *name) {
  KdValueSpan span = find(walk, name);
  if (walk->calls > 0)
    walk->flow->used |= kd_poly_get_symbols(span.high) & walk->flow->constants;
  return span;
}

gboolean kd_walk_is_type(const KdCodeWalk *walk, const KdToken *word) {
  KdSignatureParameter unused = {0};
  KdLanguage language = walk->top->language;
  return kd_word_keyword(word) || kd_word_is_qualifier(word, language) ||
         kd_word_is_attribute(word) || kd_word_describe(word->text, language, &unused) ||
         g_hash_table_contains(walk->types, word->text) ||
         KD_TOKEN_IS_ANY(word, "static", "extern", "constexpr", "typedef", "using", "struct",
                         "enum", "union", "class", "auto", "__shared__", "__constant__",
                         "__device__");
}

static void array_free(KdArrayUse *array) {
  g_ptr_array_unref(array->reaches);
  g_free(array);
}

KdValueSpan kd_walk_add_array(KdCodeWalk *walk, KdArrayUse array, KdTokenRange shape) {
  /* In (*rows)[N], the pointer is the first axis. */
  if (shape.at + 1 < shape.end && kd_token_is(shape.at, ")")) {
    array.n_axes++;
    shape.at++;
  }
  for (; shape.at < shape.end && kd_token_is(shape.at, "[") && array.n_axes < KD_MOST_ARRAY_AXES;
       shape.at += shape.at->span + 1) {
    KdPoly length = kd_walk_evaluate(walk, kd_token_get_inside(shape.at)).high;
    array.axes[array.n_axes++] = length;
    *(array.argument < 0 ? &walk->flow->structural : &walk->flow->bounding) |=
        kd_poly_get_symbols(length);
  }
  array.reaches = g_ptr_array_new();
  KdValueSpan pointer = kd_span_number(walk, 0);
  pointer.array = g_memdup2(&array, sizeof array);
  g_ptr_array_add(walk->flow->arrays, pointer.array);
  return pointer;
}

KdArrayUse *kd_flow_get_array(const KdFlow *flow, guint argument) {
  for (guint i = 0; i < flow->arrays->len; i++)
    if (((KdArrayUse *)flow->arrays->pdata[i])->argument == (int)argument)
      return flow->arrays->pdata[i];
  return NULL;
}

static void declare_template(KdCodeWalk *walk, KdTokenRange list) {
  while (list.at < list.end) {
    KdTokenRange value = kd_range_take_item(&list);
    KdTokenRange declaration = kd_range_take_until(&value, "=");
    const KdToken *name = kd_range_find_declared(declaration);
    if (name && KD_TOKEN_IS_ANY(declaration.at, "typename", "class")) {
      g_hash_table_add(walk->types, (char *)name->text);
    } else if (name) {
      KdNamedNumber number = {name->text, kd_name_guess_value(name->text, walk->expansion->axes),
                              KD_ORIGIN_TEMPLATE};
      if (kd_range_contains(declaration, "bool"))
        number = (KdNamedNumber){name->text, kd_range_contains(value, "true"), number.origin, 3};
      gint64 given = 0;
      if (kd_range_read_number(value, &given))
        number.value = given;
      kd_walk_declare(walk, name->text, kd_walk_add_constant(walk, number));
      kd_walk_look_up(walk, name->text);
    }
  }
}

static KdValueSpan describe_argument(KdCodeWalk *walk, const KdSignatureParameter *parameter,
                                     guint position, KdTokenRange shape) {
  KdFlow *flow = walk->flow;
  gboolean is_few =
      parameter->passing != KD_PASSING_POINTER && kd_name_is(parameter->name, KD_FEW_NAMES);
  KdNamedNumber symbol = {parameter->name, is_few ? USUAL_FEW : USUAL_LENGTH};
  gboolean is_integer = parameter->has_element && kd_element_is_integer(parameter->element);
  if (parameter->passing != KD_PASSING_POINTER) {
    gboolean is_size = is_integer
                           ? parameter->size > 1 && parameter->lanes == 1
                           : !parameter->has_element && kd_name_is(parameter->name, KD_SIZE_NAMES);
    int index = is_size ? add_symbol(flow, &flow->scalars, symbol) : -1;
    return index < 0 ? (KdValueSpan){0} : kd_span_exact(kd_poly_symbol(walk->algebra, index));
  }
  KdArrayUse array = {(int)position, parameter->lanes, parameter->address_space == KD_ADDRESS_LOCAL,
                      .items = is_integer ? add_symbol(flow, &flow->items, symbol) : -1,
                      .is_narrow = is_integer && parameter->size == 1};
  return kd_walk_add_array(walk, array, shape);
}

/* Scalars come first, since an array's shape may name a later one. */
static void declare_arguments(KdCodeWalk *walk, const KdSourceFunction *kernel,
                              const KdSignature *signature) {
  for (guint takes_arrays = 0; takes_arrays < 2; takes_arrays++) {
    KdTokenRange list = kernel->parameters;
    for (guint i = 0; i < signature->parameters->len && list.at < list.end; i++) {
      const KdSignatureParameter *parameter =
          &g_array_index(signature->parameters, KdSignatureParameter, i);
      KdTokenRange declaration = kd_range_take_item(&list);
      const KdToken *name = kd_range_find_declared(declaration);
      if (name && (parameter->passing == KD_PASSING_POINTER) == takes_arrays)
        kd_walk_declare(
            walk, name->text,
            describe_argument(walk, parameter, i, (KdTokenRange){name + 1, declaration.end}));
    }
  }
}

static void read_attributes(KdCodeWalk *walk, KdTokenRange prefix) {
  for (const KdToken *at = prefix.at; at < prefix.end; at++) {
    gboolean is_whole = kd_token_is(at, "__launch_bounds__");
    if (!kd_token_is(at, "reqd_work_group_size") && !is_whole)
      continue;
    KdTokenRange sizes = kd_token_get_inside(at + 1);
    for (guint axis = 0; axis < (is_whole ? 1 : KD_AXES); axis++) {
      KdPoly size = kd_walk_evaluate(walk, kd_range_take_until(&sizes, ",")).high;
      if (size && size->length == 1 &&
          (!is_whole ||
           (kd_poly_get_symbols(size) && !(walk->flow->used & KD_SYMBOL(KD_THREADS + 1)))))
        walk->flow->required[axis] = size;
    }
  }
}

static gboolean is_in_any(const GPtrArray *functions, const KdToken *token) {
  for (guint i = 0; i < functions->len; i++) {
    const KdSourceFunction *function = functions->pdata[i];
    if (token > function->name && token <= function->body.end)
      return TRUE;
  }
  return FALSE;
}

static void read_directives(KdCodeWalk *walk) {
  const KdExpansion *expansion = walk->expansion;
  for (guint i = 0; i < expansion->uses->len; i++) {
    const KdDirectiveUse *use = &g_array_index(expansion->uses, KdDirectiveUse, i);
    const KdToken *next = &g_array_index(expansion->tokens, KdToken, use->position);
    if (!is_in_any(walk->visited, next) &&
        (use->is_in_header || is_in_any(walk->top->functions, next)))
      continue;
    KdSymbolSet symbols = kd_poly_get_symbols(kd_walk_look_up(walk, use->name).high);
    walk->flow->structural |= use->is_pragma ? symbols : 0;
  }
}

static void measure_dynamic_memory(KdFlow *flow) {
  for (guint i = 0; i < flow->arrays->len; i++) {
    const KdArrayUse *array = flow->arrays->pdata[i];
    if (array->argument >= 0 || !array->is_local || (!array->is_read && !array->is_written))
      continue;
    flow->has_dynamic_memory = TRUE;
    for (guint k = 0; k < array->reaches->len; k++)
      if (!(kd_poly_evaluate(&flow->algebra, array->reaches->pdata[k]) <
            kd_poly_evaluate(&flow->algebra, flow->dynamic_items)))
        flow->dynamic_items = array->reaches->pdata[k];
  }
}

static KdFlow *flow_new(void) {
  KdFlow *flow = g_new(KdFlow, 1);
  *flow = (KdFlow){{g_ptr_array_new_with_free_func(g_free)},
                   KD_FIRST_NAMED,
                   .arrays = g_ptr_array_new_with_free_func((GDestroyNotify)array_free),
                   .fits = g_array_new(FALSE, FALSE, sizeof(KdLimit)),
                   .guards = g_array_new(FALSE, FALSE, sizeof(KdLimit)),
                   .divisions = g_array_new(FALSE, FALSE, sizeof(KdLimit)),
                   .places = g_ptr_array_new(),
                   .trips = g_ptr_array_new()};
  for (guint axis = 0; axis < KD_AXES; axis++) {
    flow->algebra.values[KD_GROUPS + axis] = USUAL_GROUPS;
    flow->algebra.values[KD_THREADS + axis] = USUAL_THREADS;
  }
  flow->algebra.values[KD_SIDE] = USUAL_LENGTH;
  return flow;
}

KdFlow *kd_flow_new(const KdExpansion *expansion, const KdTopLevel *top,
                    const KdSourceFunction *kernel, const KdSignature *signature,
                    GHashTable *foreign) {
  KdFlow *flow = flow_new();
  if (!kernel || !signature)
    return flow;
  g_autoptr(GHashTable) types = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) visited = g_ptr_array_new();
  g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(KdVariable));
  KdCodeWalk walk = {flow,    &flow->algebra, expansion,       top, foreign, types,
                     visited, variables,      .budget = BUDGET};
  for (guint i = 0; i < top->statements->len; i++)
    kd_walk_declaration(&walk, g_array_index(top->statements, KdTokenRange, i));
  walk.n_globals = walk.frame = variables->len;
  walk.calls = 1;
  walk.budget = BUDGET;
  g_ptr_array_add(visited, (gpointer)kernel);
  declare_template(&walk, kernel->template_list);
  declare_arguments(&walk, kernel, signature);
  /* Any function of a shader can reach its buffers. */
  if (kd_language_is_shader(top->language))
    walk.n_globals = variables->len;
  kd_walk_statements(&walk, kernel->body);
  read_attributes(&walk, (KdTokenRange){kernel->prefix.at, kernel->body.at});
  read_directives(&walk);
  measure_dynamic_memory(flow);
  return flow;
}

void kd_flow_free(KdFlow *flow) {
  g_ptr_array_unref(flow->algebra.made);
  g_ptr_array_unref(flow->arrays);
  g_array_unref(flow->fits);
  g_array_unref(flow->guards);
  g_array_unref(flow->divisions);
  g_ptr_array_unref(flow->places);
  g_ptr_array_unref(flow->trips);
  g_free(flow);
}
