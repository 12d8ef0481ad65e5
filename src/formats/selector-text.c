/* Writes a selecting header. Users' text goes only into literals and tested names and macros. */

#include <glib/gi18n.h>
#include <math.h>

#include "base/error.h"
#include "base/text.h"
#include "formats/c-text.h"
#include "formats/selector.h"

/* In these, ~ stands for the prefix and ` for the prefix in capitals. */
static const char head[] =
    "/*\n"
    " * Tuned by Kernel Dyno.\n"
    " *\n"
    " * At run time, ~_select() gives the parameters for a device and a problem size.\n"
    " * To build one variant, define `_VARIANT as `_FALLBACK or one of the\n"
    " * `_FOR_ macros before including this file. Each parameter is then a macro.\n"
    " */\n"
    "#ifndef `_TUNED_H\n#define `_TUNED_H\n\n";

static const char types_head[] =
    "\n#if !defined(__OPENCL_VERSION__) && !defined(__CUDACC_RTC__)\n"
    "#include <stddef.h>\n#include <string.h>\n\n"
    "typedef struct {\n"
    "  int variant;         /* its `_VARIANT */\n"
    "  const char *defines; /* #define lines to put ahead of the source, or NULL */\n"
    "  const char *options[`_N_OPTIONS + 1]; /* each -DNAME=VALUE, then NULL */\n";

static const char variants_head[] =
    "} ~_parameters;\n\n"
    "/* A variant by its number, from 1 to `_N_VARIANTS; otherwise NULL. */\n"
    "static inline const ~_parameters *~_variant(int number) {\n"
    "  static const ~_parameters variants[] = {\n";

static const char selections_head[] =
    "  };\n"
    "  return number >= 1 && number <= `_N_VARIANTS ? &variants[number - 1] : NULL;\n"
    "}\n\n"
    "/* How many times larger one extent is than the other. An extent of 0 counts as 1. */\n"
    "static inline double ~_distance(double one, double other) {\n"
    "  one = one < 1 ? 1 : one;\n"
    "  other = other < 1 ? 1 : other;\n"
    "  return one < other ? other / one : one / other;\n"
    "}\n\n"
    "/* The winner at the device's nearest tuned size. With a size_x of 0, it is the device's "
    "choice\n"
    " * for any size. A device that is NULL or was not tuned gets the fallback. Never NULL. */\n"
    "static inline const ~_parameters *~_select(const char *device, unsigned long long size_x,\n"
    "    unsigned long long size_y, unsigned long long size_z) {\n"
    "  static const struct {\n"
    "    const char *device;\n"
    "    double size[3];\n"
    "    int variant;\n"
    "  } tuned[] = {\n";

static const char selections_tail[] =
    "  };\n"
    "  int variant = `_FALLBACK;\n"
    "  double nearest = 0;\n"
    "  for (size_t index = 0; device && index < sizeof tuned / sizeof tuned[0]; index++) {\n"
    "    const double *size = tuned[index].size;\n"
    "    double distance = ~_distance(size[0], (double)size_x) *\n"
    "                      ~_distance(size[1], (double)size_y) *\n"
    "                      ~_distance(size[2], (double)size_z);\n"
    "    if (strcmp(tuned[index].device, device) != 0)\n"
    "      continue;\n"
    "    if (size[0] < 1) { /* for any size; it comes before the device's other rows */\n"
    "      variant = tuned[index].variant;\n"
    "    } else if (size_x > 0 && (nearest < 1 || distance < nearest)) {\n"
    "      variant = tuned[index].variant;\n"
    "      nearest = distance;\n"
    "    }\n"
    "  }\n"
    "  return ~_variant(variant);\n"
    "}\n"
    "#endif\n#endif\n\n#ifdef `_VARIANT\n";

static const char macros_tail[] = "#else\n#error \"`_VARIANT names no variant.\"\n#endif\n#endif\n";

typedef enum { FIELD_INTEGER, FIELD_REAL, FIELD_TEXT } FieldKind;

typedef struct {
  const KdSelector *selector;
  guint n_names;
  GString *text;
  const char *prefix;
  const char *capitals;
  GHashTable *identifiers;
} Writer;

static void append_template(const Writer *writer, const char *template) {
  for (const char *c = template; *c; c++)
    if (*c == '~' || *c == '`')
      g_string_append(writer->text, *c == '~' ? writer->prefix : writer->capitals);
    else
      g_string_append_c(writer->text, *c);
}

static const KdSelection *get_selection(const Writer *writer, guint position) {
  return &g_array_index(writer->selector->selections, KdSelection, position);
}

static void append_numbers(const Writer *writer) {
  const KdSelector *selector = writer->selector;
  g_string_append_printf(writer->text, "#define %s_N_VARIANTS %u\n", writer->capitals,
                         selector->variants->len);
  g_string_append_printf(writer->text, "#define %s_N_OPTIONS %u\n", writer->capitals,
                         writer->n_names);
  g_string_append_printf(writer->text, "#define %s_FALLBACK %u\n", writer->capitals,
                         get_selection(writer, 0)->variant + 1);
  g_autofree char *stem = g_strconcat(writer->capitals, "_FOR_", NULL);
  for (guint i = 0; i < selector->selections->len; i++) {
    const KdSelection *selection = get_selection(writer, i);
    g_autofree char *device = g_ascii_strup(selection->device, -1);
    g_autofree char *size = kd_size_to_text(selection->size);
    g_autofree char *words = g_strconcat(device, *size ? " AT " : "", size, NULL);
    g_string_append_printf(writer->text, "#define %s %u\n",
                           kd_c_make_identifier(writer->identifiers, stem, words),
                           selection->variant + 1);
  }
}

/* The narrowest that holds each of the parameter's values exactly. */
static FieldKind choose_kind(const KdSelector *selector, guint position) {
  gboolean are_integers = TRUE;
  gboolean are_reals = TRUE;
  for (guint i = 0; i < selector->variants->len; i++) {
    const KdValue *value = kd_selector_get_value(selector, i, position);
    KdValue real = KD_FLOAT(kd_value_to_double(value));
    are_integers &=
        kd_value_is_integer(value) && value->integer <= G_MAXINT64 && value->integer > G_MININT64;
    are_reals &= isfinite(real.real) && kd_value_equal(value, &real);
  }
  return are_integers ? FIELD_INTEGER : (are_reals ? FIELD_REAL : FIELD_TEXT);
}

/* A parameter's own name is often a macro, and may be a keyword. */
static void append_fields(const Writer *writer, FieldKind *kinds) {
  static const char *const types[] = {"long long ", "double ", "const char *"};
  for (guint i = 0; i < writer->n_names; i++) {
    kinds[i] = choose_kind(writer->selector, i);
    g_string_append_printf(
        writer->text, "  %s%s;\n", types[kinds[i]],
        kd_c_make_identifier(writer->identifiers, "p_", writer->selector->names[i]));
  }
}

/* NULL if a parameter cannot be a macro. */
static char *make_defines(const Writer *writer, guint variant) {
  g_autoptr(GString) lines = g_string_new(NULL);
  g_autofree char *own = g_strconcat(writer->capitals, "_VARIANT", NULL);
  for (guint i = 0; i < writer->n_names; i++) {
    const char *name = writer->selector->names[i];
    g_autofree char *value =
        kd_value_to_define(kd_selector_get_value(writer->selector, variant, i));
    if (!kd_c_can_define(name, value) || g_str_equal(name, own))
      return NULL;
    g_string_append_printf(lines, "#define %s%s%s\n", name, *value ? " " : "", value);
  }
  return g_strdup(lines->str);
}

static void append_value(GString *text, const KdValue *value, FieldKind kind) {
  g_autofree char *spelt = kind == FIELD_REAL ? kd_text_from_double(kd_value_to_double(value))
                                              : kd_value_to_define(value);
  g_string_append(text, ", ");
  if (kind == FIELD_TEXT)
    kd_c_append_literal(text, spelt);
  else
    g_string_append(text, spelt);
}

static void append_variant(const Writer *writer, guint variant, const FieldKind *kinds) {
  GString *text = writer->text;
  g_autofree char *defines = make_defines(writer, variant);
  g_string_append_printf(text, "    {%u, ", variant + 1);
  if (defines)
    kd_c_append_literal(text, defines);
  else
    g_string_append(text, "NULL");
  g_string_append(text, ",\n     {");
  for (guint i = 0; i < writer->n_names; i++) {
    g_autofree char *value =
        kd_value_to_define(kd_selector_get_value(writer->selector, variant, i));
    g_autofree char *option = g_strconcat("-D", writer->selector->names[i], "=", value, NULL);
    kd_c_append_literal(text, option);
    g_string_append(text, ", ");
  }
  g_string_append(text, "NULL}");
  for (guint i = 0; i < writer->n_names; i++)
    append_value(text, kd_selector_get_value(writer->selector, variant, i), kinds[i]);
  g_string_append(text, "},\n");
}

static void append_selection(GString *text, const KdSelection *selection) {
  g_string_append(text, "    {");
  kd_c_append_literal(text, selection->device);
  for (guint axis = 0; axis < KD_SIZE_AXES; axis++)
    g_string_append_printf(text, "%s%" G_GUINT64_FORMAT, axis ? ", " : ", {",
                           selection->size.extents[axis]);
  g_string_append_printf(text, "}, %u},%s\n", selection->variant + 1,
                         selection->is_replayed ? " /* replayed from a recording */" : "");
}

static void append_macros(const Writer *writer, guint variant) {
  g_autofree char *defines = make_defines(writer, variant);
  g_string_append_printf(writer->text, "#%s %s_VARIANT == %u\n%s", variant ? "elif" : "if",
                         writer->capitals, variant + 1,
                         defines ? defines
                                 : "#error \"A name or value of this variant cannot be a macro. "
                                   "Use its options.\"\n");
}

static void write_header(const Writer *writer) {
  const KdSelector *selector = writer->selector;
  g_autofree FieldKind *kinds = g_new0(FieldKind, writer->n_names + 1);
  append_template(writer, head);
  append_numbers(writer);
  append_template(writer, types_head);
  append_fields(writer, kinds);
  append_template(writer, variants_head);
  for (guint i = 0; i < selector->variants->len; i++)
    append_variant(writer, i, kinds);
  append_template(writer, selections_head);
  for (guint i = 0; i < selector->selections->len; i++)
    append_selection(writer->text, get_selection(writer, i));
  append_template(writer, selections_tail);
  for (guint i = 0; i < selector->variants->len; i++)
    append_macros(writer, i);
  append_template(writer, macros_tail);
}

gboolean kd_selector_write(const KdSelector *selector, const char *prefix, GString *text,
                           GError **error) {
  if (prefix && !g_regex_match_simple("\\A[A-Za-z][A-Za-z0-9_]*\\z", prefix, G_REGEX_RAW, 0))
    return kd_fail(
        error, KD_ERROR_INPUT,
        _("The prefix “%s” must be an ASCII letter, then letters, digits or underscores."), prefix);
  g_autoptr(GHashTable) identifiers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const char *kernel = selector->kernel_name ? selector->kernel_name : "";
  /* Without a template's arguments. */
  g_autofree char *bare = g_strndup(kernel, strcspn(kernel, "<"));
  if (!prefix)
    prefix = kd_c_make_identifier(identifiers, g_ascii_isalpha(*bare) ? "" : "kernel", bare);
  g_autofree char *capitals = g_ascii_strup(prefix, -1);
  Writer writer = {selector, g_strv_length(selector->names), text, prefix, capitals, identifiers};
  write_header(&writer);
  return TRUE;
}
