#include "runner/backends/cuda/texture.h"

#include <glib/gi18n.h>

#include "base/error.h"
#include "runner/backends/backend.h"
#include "runner/backends/cuda/libraries.h"

/* 0 for a type that no texture has. */
static int get_format(KdElement element) {
  static const int formats[] = {
      [KD_ELEMENT_INT8] = KD_CU_AD_FORMAT_SIGNED_INT8,
      [KD_ELEMENT_UINT8] = KD_CU_AD_FORMAT_UNSIGNED_INT8,
      [KD_ELEMENT_INT16] = KD_CU_AD_FORMAT_SIGNED_INT16,
      [KD_ELEMENT_UINT16] = KD_CU_AD_FORMAT_UNSIGNED_INT16,
      [KD_ELEMENT_INT32] = KD_CU_AD_FORMAT_SIGNED_INT32,
      [KD_ELEMENT_UINT32] = KD_CU_AD_FORMAT_UNSIGNED_INT32,
      [KD_ELEMENT_HALF] = KD_CU_AD_FORMAT_HALF,
      [KD_ELEMENT_FLOAT] = KD_CU_AD_FORMAT_FLOAT,
  };
  return element < G_N_ELEMENTS(formats) ? formats[element] : 0;
}

static gboolean copy_to_array(KdCudaTexture *texture, const KdCUDA_ARRAY_DESCRIPTOR *shape,
                              KdCUdeviceptr address, gsize item_bytes, GError **error) {
  if (!KD_CU_CALL(error, cuArrayCreate, &texture->array, shape))
    return FALSE;
  gsize row_bytes = shape->width * item_bytes;
  KdCUDA_MEMCPY2D copy = {
      .from = {.memory_type = KD_CU_MEMORYTYPE_DEVICE, .device = address, .pitch = row_bytes},
      .to = {.memory_type = KD_CU_MEMORYTYPE_ARRAY, .array = texture->array},
      .width_bytes = row_bytes,
      .height = MAX(shape->height, 1),
  };
  return KD_CU_CALL(error, cuMemcpy2DUnaligned, &copy);
}

static KdCUDA_TEXTURE_DESC describe_reading(const KdTexture *settings, KdElement element) {
  int mode = (int)settings->address_mode;
  KdCUDA_TEXTURE_DESC reading = {
      .address_modes = {mode, mode, mode},
      .filter_mode =
          settings->interpolates ? KD_CU_TR_FILTER_MODE_LINEAR : KD_CU_TR_FILTER_MODE_POINT,
      .flags = settings->is_normalised ? KD_CU_TRSF_NORMALIZED_COORDINATES : 0,
  };
  /* Integers can be interpolated only as fractions of their range. */
  if (kd_element_is_integer(element) && !settings->interpolates)
    reading.flags |= KD_CU_TRSF_READ_AS_INTEGER;
  return reading;
}

gboolean kd_cuda_texture_init(KdCudaTexture *texture, const KdArgument *argument,
                              KdCUdeviceptr address, gsize count, gboolean is_sampled,
                              GError **error) {
  const KdTexture *settings = argument->texture ? argument->texture : &(KdTexture){0};
  guint lanes = kd_argument_get_lanes(argument);
  int format = get_format(argument->element);
  if (!format || (lanes != 1 && lanes != 2 && lanes != 4))
    return kd_fail(error, KD_ERROR_INPUT,
                   _("A texture's items must be 1, 2 or 4 floats, halves, or integers of up to 32 "
                     "bits."));
  gsize items = count / lanes;
  gsize width = settings->width ? settings->width : items;
  if (items == 0 || items % width != 0)
    return kd_fail(error, KD_ERROR_INPUT, _("A texture of %zu items does not fill rows of %zu."),
                   items, width);

  gsize item_bytes = kd_argument_get_item_bytes(argument);
  KdCUDA_RESOURCE_DESC resource = {0};
  if (settings->width || settings->interpolates || settings->is_normalised || is_sampled) {
    KdCUDA_ARRAY_DESCRIPTOR shape = {width, settings->width ? items / width : 0, format, lanes};
    if (!copy_to_array(texture, &shape, address, item_bytes, error))
      return FALSE;
    resource.type = KD_CU_RESOURCE_TYPE_ARRAY;
    resource.array = texture->array;
  } else {
    resource.type = KD_CU_RESOURCE_TYPE_LINEAR;
    resource.linear.address = address;
    resource.linear.format = format;
    resource.linear.channels = lanes;
    resource.linear.bytes = items * item_bytes;
  }
  KdCUDA_TEXTURE_DESC reading = describe_reading(settings, argument->element);
  return KD_CU_CALL(error, cuTexObjectCreate, &texture->object, &resource, &reading, NULL);
}

void kd_cuda_texture_clear(KdCudaTexture *texture) {
  if (texture->object)
    kd_cu.cuTexObjectDestroy(texture->object);
  if (texture->array)
    kd_cu.cuArrayDestroy(texture->array);
  *texture = (KdCudaTexture){0};
}
