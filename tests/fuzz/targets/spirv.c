/* The input is a module. Its first constant is then given its last byte. */

#include "fuzz.h"
#include "propose/reading/shader.h"
#include "spirv/module.h"

static void check_block(const KdSpirvBlock *block) {
  check_text(block->name);
  g_assert_cmpuint(block->numbers->len, <=, KD_SPIRV_MOST_NUMBERS);
  for (guint i = 0; i < block->numbers->len; i++) {
    const KdSpirvNumber *number = &g_array_index(block->numbers, KdSpirvNumber, i);
    check_text(number->name);
    g_assert_cmpuint(number->offset + kd_element_size(number->element), <=, block->bytes);
  }
}

void fuzz_spirv(const char *data, gsize size) {
  GError *error = NULL;
  g_autoptr(GBytes) code = g_bytes_new_static(data, size);
  g_autoptr(KdSpirv) plain = kd_spirv_read(code, "main", NULL, &error);
  if (!check_outcome(plain != NULL, &error))
    return;
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(KdSpirvConstant));
  g_array_append_vals(values, plain->constants->data, MIN(plain->constants->len, 1));
  if (values->len > 0)
    g_array_index(values, KdSpirvConstant, 0).bits = (guint8)data[size - 1];
  g_autoptr(KdSpirv) module = kd_spirv_read(code, "main", values, &error);
  g_assert_no_error(error);
  if (module->push_constants)
    check_block(module->push_constants);
  for (guint i = 0; i < module->buffers->len; i++)
    check_block(module->buffers->pdata[i]);
  g_autoptr(GBytes) shortened = kd_spirv_shorten_lengths(module, 48);
  if (shortened)
    kd_spirv_free(kd_spirv_read(shortened, "main", NULL, &error));
  g_autofree char *outline = kd_shader_outline_spirv(code, &error);
  g_assert_no_error(error);
  check_text(outline);
}
