#include "project/fill.h"

#include <glib/gi18n.h>
#include <math.h>

#include "protocol/npy.h"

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
  int whole_bound = element == KD_ELEMENT_BOOL ? 2 : DEFAULT_INTEGER_BOUND;
  KdNode bound = kd_node_member(node, "FillValue");
  fill->value = read_fixed(bound, (KdWanted){KD_WANT_ANYTHING}, context->scope,
                           is_integer ? KD_INT(whole_bound) : KD_FLOAT(1));
  if (fill->value.kind != KD_VALUE_NONE)
    check_bound(bound, &fill->value, element);
}

static void read_raw_file(KdFill *fill, KdNode node, KdElement element,
                          const KdArgumentShape *shape, KdFiles *files) {
  const KdFile *file = kd_files_add_named(files, node, FALSE);
  if (!file)
    return;
  fill->source = g_strdup(file->label);
  gsize size = g_bytes_get_size(file->contents);
  gsize item_size = shape->type.lanes * kd_element_size(element);
  guint64 needed = shape->trial_count * item_size;
  if (size == 0 || (needed && size != needed))
    kd_node_fail(node, _("the size of %s in bytes is %zu, but %.0f × %s takes %.0f"), file->label,
                 size, (double)(shape->trial_count * shape->type.lanes), kd_element_names[element],
                 (double)needed);
  else if (shape->formula)
    shape->formula->wanted.exactly = size / item_size;
}

gboolean kd_fill_is_npy(KdNode node) {
  const char *type = kd_json_string(node.json, "FillType", "");
  return g_ascii_strcasecmp(type, "NumPy") == 0 ||
         g_str_has_suffix(kd_json_string(node.json, "DataSource", ""), ".npy");
}

static const KdFile *open_npy(KdNode source, KdFiles *files, KdNpy *npy) {
  const KdFile *file = kd_files_add_named(files, source, FALSE);
  if (!file)
    return NULL;
  g_autoptr(GError) error = NULL;
  if (!kd_npy_parse(file->contents, npy, &error))
    kd_node_fail(source, "%s: %s", file->label, error->message);
  else if (npy->count == 0)
    kd_node_fail(source, _("%s holds an empty array"), file->label);
  else
    return file;
  return NULL;
}

gboolean kd_fill_describe_npy(KdNode node, KdFiles *files, KdArrayFile *file) {
  KdNpy npy;
  if (!open_npy(kd_node_member(node, "DataSource"), files, &npy))
    return FALSE;
  *file =
      (KdArrayFile){{npy.element, npy.is_complex ? 2 : 1, .is_complex = npy.is_complex}, npy.count};
  return TRUE;
}

static void read_npy_file(KdFill *fill, KdNode node, const KdArgumentShape *shape, KdFiles *files) {
  KdNpy npy;
  const KdFile *file = open_npy(node, files, &npy);
  if (!file)
    return;
  fill->source = g_strdup(file->label);
  guint64 needed = shape->trial_count * shape->type.lanes;
  if ((npy.element == KD_ELEMENT_BYTE) != (shape->type.element == KD_ELEMENT_BYTE))
    kd_node_fail(node, _("%s cannot fill this array: a structured file goes with the Type custom"),
                 file->label);
  else if (shape->type.is_complex && !npy.is_complex)
    kd_node_fail(node, _("%s holds real numbers, but the array is complex"), file->label);
  else if (npy.is_complex && shape->type.lanes != 2)
    kd_node_fail(node, _("%s holds complex numbers, but the array is real"), file->label);
  else if (needed && npy.count != needed)
    kd_node_fail(node, _("the number of elements in %s is %.0f, but the array needs %.0f"),
                 file->label, (double)npy.count, (double)needed);
  else if (shape->formula)
    shape->formula->wanted.exactly = npy.count / shape->type.lanes;
}

KdFill *kd_fill_read(KdNode node, KdElement element, const KdArgumentShape *shape,
                     const KdFillContext *context) {
  enum { CONSTANT, RANDOM, GENERATOR, BINARY_RAW, NUMPY, UNSUPPORTED };
  static const char *const types[] = {"Constant",  "Random", "Generator",
                                      "BinaryRaw", "NumPy",  NULL};
  KdNode type = kd_node_member(node, "FillType");
  KdNode source = kd_node_member(node, "DataSource");
  KdFill *fill = kd_fill_new();
  int kind = type.json ? kd_node_choice(type, types, UNSUPPORTED) : CONSTANT;
  switch (kd_fill_is_npy(node) ? NUMPY : kind) {
  case CONSTANT:
    if (!type.json && source.json)
      kd_node_fail(type, _("a DataSource needs the FillType Generator, BinaryRaw or NumPy"));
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
    fill->source = kd_scope_read_generator(context->scope, source);
    break;
  case BINARY_RAW:
    fill->kind = KD_FILL_RAW_FILE;
    read_raw_file(fill, source, element, shape, context->files);
    break;
  case NUMPY:
    fill->kind = KD_FILL_NPY_FILE;
    read_npy_file(fill, source, shape, context->files);
    break;
  default:
    break;
  }
  return fill;
}
