#include "project/type.h"

#include <glib/gi18n.h>

/* CUDA aligns no built-in vector to more than this. */
enum { WIDEST_CUDA_ALIGNMENT = 16 };

static const struct {
  const char *name;
  KdElement element;
} c_names[] = {
    {"char", KD_ELEMENT_INT8},      {"uchar", KD_ELEMENT_UINT8},
    {"short", KD_ELEMENT_INT16},    {"ushort", KD_ELEMENT_UINT16},
    {"int", KD_ELEMENT_INT32},      {"uint", KD_ELEMENT_UINT32},
    {"long", KD_ELEMENT_INT64},     {"ulong", KD_ELEMENT_UINT64},
    {"longlong", KD_ELEMENT_INT64}, {"ulonglong", KD_ELEMENT_UINT64},
    {"half", KD_ELEMENT_HALF},      {"bfloat16", KD_ELEMENT_BFLOAT16},
    {"float", KD_ELEMENT_FLOAT},    {"double", KD_ELEMENT_DOUBLE},
};

static gboolean parse_vector(const char *name, KdLanguage language, KdType *type) {
  static const char *const widths[] = {"2", "3", "4", "8", "16", NULL};
  for (guint i = 0; i < G_N_ELEMENTS(c_names); i++) {
    if (!g_str_has_prefix(name, c_names[i].name))
      continue;
    const char *width = name + strlen(c_names[i].name);
    if (!g_strv_contains(widths, width))
      continue;
    gboolean pads = *width == '3' && language == KD_LANGUAGE_OPENCL;
    *type = (KdType){c_names[i].element, (guint)g_ascii_strtoull(width, NULL, 10) + pads, pads};
    return TRUE;
  }
  return FALSE;
}

KdType kd_type_read(KdNode node, KdLanguage language, KdType fallback) {
  const char *text = kd_node_text(node);
  if (!text)
    return fallback;
  g_autofree char *name = g_ascii_strdown(text, -1);
  if (g_str_equal(name, "custom"))
    return (KdType){KD_ELEMENT_BYTE, 1};
  if (g_str_equal(name, "complex64"))
    return (KdType){KD_ELEMENT_FLOAT, 2, .is_complex = TRUE};
  if (g_str_equal(name, "complex128"))
    return (KdType){KD_ELEMENT_DOUBLE, 2, .is_complex = TRUE};
  /* These come first, so that int8 and int16 are scalars, as in T1. */
  for (KdElement element = 0; kd_element_names[element]; element++)
    if (element != KD_ELEMENT_BYTE && g_str_equal(name, kd_element_names[element]))
      return (KdType){element, 1};
  KdType type = fallback;
  if (!parse_vector(name, language, &type))
    kd_node_fail(node,
                 _("“%s” is not supported; choose one of int8, uint8, int16, uint16, int32, "
                   "uint32, int64, uint64, float, double, bool, half, bfloat16, complex64, "
                   "complex128, custom, or a vector such as float4"),
                 text);
  else if (g_str_equal(name, "float16") && language != KD_LANGUAGE_OPENCL)
    kd_node_warn(node, _("float16 is a vector of 16 floats; the 16-bit type is half"));
  return type;
}

gsize kd_type_alignment(const KdType *type, KdLanguage language) {
  gboolean is_host_complex = type->is_complex && kd_language_is_host(language);
  if (type->lanes == 3 || is_host_complex)
    return kd_element_size(type->element);
  gsize size = kd_type_size(type);
  return language == KD_LANGUAGE_OPENCL ? size : MIN(size, WIDEST_CUDA_ALIGNMENT);
}
