#include "project/fill.h"

#include <glib/gi18n.h>
#include <math.h>

/* Random integers below the usual bound of 1 would all be 0. Every integer type holds these. */
enum { DEFAULT_INTEGER_BOUND = 100 };
/* Spreads default seeds far from the small ones that users write. */
#define SEED_STEP 0x9e3779b9U

/* Arrays are filled once for all configurations. Gives None after an error. */
static KdValue read_fixed(KdNode node, KdWanted wanted, KdScope *scope, KdValue fallback) {
  if (!node.json)
    return fallback;
  KdValue value = {0};
  const KdFormula *formula = kd_scope_read(scope, node, wanted, &value);
  if (formula && formula->varies)
    kd_node_fail(node, _("an array's FillValue cannot depend on a parameter"));
  return value;
}

static void check_bound(KdNode node, const KdValue *bound, KdElement element) {
  double number = kd_value_to_double(bound);
  if (!(number > 0) || isinf(number)) {
    kd_node_fail(node, _("random values lie between 0 and FillValue, so it must be positive"));
    return;
  }
  KdValue largest = *bound;
  if (kd_element_is_integer(element))
    largest = kd_value_is_integer(bound) ? KD_INT(bound->integer - 1) : KD_FLOAT(ceil(number) - 1);
  g_autoptr(GError) error = NULL;
  if (!kd_wanted_apply(&(KdWanted){KD_WANT_ELEMENT, .element = element}, &largest, &error))
    kd_node_fail(node, "%s", error->message);
}

static void read_random(KdFill *fill, KdNode node, KdElement element, guint position,
                        const KdFillContext *context) {
  fill->seed = (guint)kd_node_whole_number(kd_node_member(node, "RandomSeed"), 0, G_MAXUINT32,
                                           SEED_STEP * (position + 1));
  gboolean is_integer = kd_element_is_integer(element);
  fill->kind = context->random_is_normal && !is_integer ? KD_FILL_NORMAL : KD_FILL_UNIFORM;
  if (fill->kind == KD_FILL_NORMAL)
    return;
  KdNode bound = kd_node_member(node, "FillValue");
  fill->value = read_fixed(bound, (KdWanted){KD_WANT_ANYTHING}, context->scope,
                           is_integer ? KD_INT(DEFAULT_INTEGER_BOUND) : KD_FLOAT(1));
  if (fill->value.kind != KD_VALUE_NONE)
    check_bound(bound, &fill->value, element);
}

static void read_generator(KdFill *fill, KdNode node) {
  fill->source = g_strdup(kd_node_require(node) ? kd_node_text(node) : NULL);
  if (!fill->source)
    return;
  g_autoptr(GError) error = NULL;
  g_autoptr(KdExpr) expr = kd_expr_parse(fill->source, (const char *const[]){"i", NULL}, &error);
  if (!expr)
    kd_node_fail(node, "%s", error->message);
}

static void read_raw_file(KdFill *fill, KdNode node, KdElement element,
                          const KdArgumentShape *shape, KdFiles *files) {
  const KdFile *file = kd_files_add_named(files, node, FALSE);
  if (!file)
    return;
  fill->source = g_strdup(file->label);
  gsize size = g_bytes_get_size(file->contents);
  guint64 needed = shape->trial_count * kd_element_size(element);
  if (size == 0 || (needed && size != needed))
    kd_node_fail(node, _("the size of %s in bytes is %zu, but %.0f × %s takes %.0f"), file->label,
                 size, (double)shape->trial_count, kd_element_names[element], (double)needed);
  else if (shape->formula)
    shape->formula->wanted.exactly = size / kd_element_size(element);
}

KdFill *kd_fill_read(KdNode node, KdElement element, const KdArgumentShape *shape,
                     const KdFillContext *context) {
  enum { CONSTANT, RANDOM, GENERATOR, BINARY_RAW, UNSUPPORTED };
  static const char *const types[] = {"Constant", "Random", "Generator", "BinaryRaw", NULL};
  KdNode type = kd_node_member(node, "FillType");
  KdNode source = kd_node_member(node, "DataSource");
  KdFill *fill = kd_fill_new();
  switch (type.json ? kd_node_choice(type, types, UNSUPPORTED) : CONSTANT) {
  case CONSTANT:
    if (!type.json && source.json)
      kd_node_fail(type, _("a DataSource needs the FillType Generator or BinaryRaw"));
    fill->kind = KD_FILL_CONSTANT;
    fill->value =
        read_fixed(kd_node_member(node, "FillValue"),
                   (KdWanted){KD_WANT_ELEMENT, .element = element}, context->scope, KD_INT(0));
    break;
  case RANDOM:
    read_random(fill, node, element, shape->position, context);
    break;
  case GENERATOR:
    fill->kind = KD_FILL_GENERATOR;
    read_generator(fill, source);
    break;
  case BINARY_RAW:
    fill->kind = KD_FILL_RAW_FILE;
    read_raw_file(fill, source, element, shape, context->files);
    break;
  default:
    break;
  }
  return fill;
}
