/* The input's first byte picks a language. The parts of the rest are a kernel's file and its
 * headers. */

#include "signature/signature.h"

#include "fuzz.h"

static const char *const macros[] = {"TYPE", "block_size_x", NULL};

static void check_signature(const KdSignature *signature, const GPtrArray *texts) {
  check_text(signature->name);
  g_assert_cmpuint(signature->text, <, texts->len);
  g_assert_cmpuint(signature->required, <=, signature->parameters->len);
  for (guint i = 0; i < signature->parameters->len; i++)
    check_text(g_array_index(signature->parameters, KdSignatureParameter, i).text);
}

static void check_found(const KdSignatureSource *source, const char *name) {
  g_autoptr(KdSignature) found = kd_signature_find(source, name);
  if (found)
    check_signature(found, source->texts);
}

void fuzz_signature(const char *data, gsize size) {
  if (size == 0)
    return;
  g_autoptr(GPtrArray) texts = split_parts(data + 1, size - 1);
  KdSignatureSource source = {(guint8)data[0] % KD_N_LANGUAGES, texts, macros};
  g_autoptr(GPtrArray) signatures = kd_signatures_list(&source);
  for (guint i = 0; i < signatures->len; i++)
    check_signature(signatures->pdata[i], texts);
  if (signatures->len > 0)
    check_found(&source, ((KdSignature *)signatures->pdata[0])->name);
  check_found(&source, "k");
  check_found(&source, "ns::k<float, 4>");
}
