#include "signature/vector.h"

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

gboolean kd_vector_parse(const char *name, KdElement *element, guint *lanes) {
  static const char *const widths[] = {"", "2", "3", "4", "8", "16", NULL};
  for (guint i = 0; i < G_N_ELEMENTS(c_names); i++) {
    if (!g_str_has_prefix(name, c_names[i].name))
      continue;
    const char *width = name + strlen(c_names[i].name);
    if (!g_strv_contains(widths, width))
      continue;
    *element = c_names[i].element;
    *lanes = *width ? (guint)g_ascii_strtoull(width, NULL, 10) : 1;
    return TRUE;
  }
  return FALSE;
}
