#include "project/arguments.h"

#include <glib/gi18n.h>

/* The runner keeps several copies of each array, so a larger one is surely a slip of the pen. */
#define LARGEST_ARRAY_BYTES (G_GUINT64_CONSTANT(64) << 30)

static KdMemory read_memory(KdNode node, KdLanguage language) {
  static const char *const names[] = {"Scalar", "Vector", "Local", "Symbol", NULL};
  KdNode type = kd_node_member(node, "MemoryType");
  KdMemory memory = kd_node_choice(
      type, names, kd_node_member(node, "Size").json ? KD_MEMORY_VECTOR : KD_MEMORY_SCALAR);
  gboolean is_cuda = language == KD_LANGUAGE_CUDA || language == KD_LANGUAGE_PTX;
  if ((memory == KD_MEMORY_LOCAL && kd_language_is_host(language)) ||
      (memory == KD_MEMORY_SYMBOL && !is_cuda))
    kd_node_fail(type, _("%s has no %s arguments; use Vector"), kd_language_names[language],
                 names[memory]);
  /* OpenCL passes constant memory as it does any buffer. */
  gboolean is_constant = g_str_equal(kd_json_string(node.json, "MemType", ""), "Constant");
  return is_constant && is_cuda && memory == KD_MEMORY_VECTOR ? KD_MEMORY_SYMBOL : memory;
}

static KdAccess read_access(KdNode node) {
  static const char *const names[] = {"ReadOnly", "WriteOnly", "ReadWrite", NULL};
  KdAccess access = kd_node_choice(kd_node_member(node, "AccessType"), names, KD_ACCESS_READ_WRITE);
  gboolean is_output = kd_node_boolean(kd_node_member(node, "Output"), FALSE);
  return is_output && access == KD_ACCESS_READ ? KD_ACCESS_READ_WRITE : access;
}

static KdFormula *read_scalar(KdNode node, KdElement element, KdScope *scope) {
  kd_node_choice(kd_node_member(node, "FillType"), (const char *const[]){"Constant", NULL}, 0);
  return kd_scope_read(scope, kd_node_member(node, "FillValue"),
                       (KdWanted){KD_WANT_ELEMENT, .element = element}, NULL);
}

static void read_size(KdNode node, KdElement element, KdScope *scope, KdArgumentShape *shape) {
  KdWanted wanted = {KD_WANT_COUNT, .most = LARGEST_ARRAY_BYTES / kd_element_size(element)};
  g_auto(KdValue) count = {0};
  shape->formula = kd_scope_read(scope, node, wanted, &count);
  shape->trial_count = count.kind == KD_VALUE_INT ? (guint64)count.integer : 0;
}

static void read_argument(KdNode node, KdArgument *argument, KdArgumentShape *shape,
                          const KdFillContext *context) {
  KdNode type = kd_node_member(node, "Type");
  kd_node_require(type);
  /* After a wrong Type, the widest one avoids further errors that merely follow from it. */
  argument->element = kd_node_choice(type, kd_element_names, KD_ELEMENT_DOUBLE);
  argument->expected_element = argument->element;
  argument->memory = read_memory(node, context->language);
  if (argument->memory == KD_MEMORY_SCALAR) {
    shape->formula = read_scalar(node, argument->element, context->scope);
    return;
  }
  read_size(kd_node_member(node, "Size"), argument->element, context->scope, shape);
  if (argument->memory == KD_MEMORY_LOCAL)
    return;
  argument->access = read_access(node);
  argument->fill = kd_fill_read(node, argument->element, shape, context);
}

GArray *kd_arguments_read(KdNode list, GPtrArray *arguments, const KdFillContext *context) {
  GArray *shapes = g_array_new(FALSE, FALSE, sizeof(KdArgumentShape));
  for (KdNode item = kd_node_first(list); item.json; item = kd_node_next(item)) {
    KdArgument *argument = kd_argument_new();
    KdArgumentShape shape = {.position = item.index};
    const char *name = kd_node_text(kd_node_member(item, "Name"));
    argument->name = name ? g_strdup(name) : g_strdup_printf("#%u", item.index + 1);
    if (kd_node_require_object(item))
      read_argument(item, argument, &shape, context);
    g_ptr_array_add(arguments, argument);
    g_array_append_val(shapes, shape);
  }
  return shapes;
}
