/* Texture objects over linear memory and arrays. */

#include <math.h>
#include <string.h>

#include "driver.h"

enum { MAX_LANES = 4 };

struct CUarray_st {
  CUDA_ARRAY_DESCRIPTOR shape;
  char *texels;
};

typedef struct {
  CUDA_TEXTURE_DESC reading;
  gboolean is_linear;
  const char *texels;
  size_t width, height, texel_size;
} Texture;

static size_t size_texel(CUarray_format format, unsigned lanes) {
  if (lanes != 1 && lanes != 2 && lanes != MAX_LANES)
    return 0;
  switch (format) {
  case CU_AD_FORMAT_UNSIGNED_INT8:
  case CU_AD_FORMAT_SIGNED_INT8:
    return lanes;
  case CU_AD_FORMAT_UNSIGNED_INT16:
  case CU_AD_FORMAT_SIGNED_INT16:
    return 2 * lanes;
  case CU_AD_FORMAT_UNSIGNED_INT32:
  case CU_AD_FORMAT_SIGNED_INT32:
  case CU_AD_FORMAT_FLOAT:
    return 4 * lanes;
  default:
    return 0;
  }
}

static size_t size_row(const CUDA_ARRAY_DESCRIPTOR *shape) {
  return shape->Width * size_texel(shape->Format, shape->NumChannels);
}

CUresult cuArrayCreate(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape) {
  KD_NEED_CONTEXT();
  KD_REQUIRE(size_row(shape) > 0);
  *array = g_new(struct CUarray_st, 1);
  **array = (struct CUarray_st){*shape, g_malloc0(size_row(shape) * MAX(shape->Height, 1))};
  return CUDA_SUCCESS;
}

CUresult cuArrayDestroy(CUarray array) {
  KD_NEED_CONTEXT();
  KD_TRY(kd_drain());
  g_free(array->texels);
  g_free(array);
  return CUDA_SUCCESS;
}

/* Only from the start of host or device memory to the start of an array. */
CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *copy) {
  KD_NEED_CONTEXT();
  KD_TRY(kd_drain());
  KD_REQUIRE(copy->dstMemoryType == CU_MEMORYTYPE_ARRAY && copy->srcPitch >= copy->WidthInBytes);
  const CUDA_ARRAY_DESCRIPTOR *shape = &copy->dstArray->shape;
  KD_REQUIRE(copy->WidthInBytes <= size_row(shape) && copy->Height <= MAX(shape->Height, 1));
  const char *from = copy->srcMemoryType == CU_MEMORYTYPE_HOST
                         ? copy->srcHost
                         : kd_memory_resolve(copy->srcDevice, copy->srcPitch * copy->Height);
  KD_REQUIRE(from);
  for (size_t y = 0; y < copy->Height; y++)
    memcpy(copy->dstArray->texels + y * size_row(shape), from + y * copy->srcPitch,
           copy->WidthInBytes);
  return CUDA_SUCCESS;
}

CUresult cuTexObjectCreate(CUtexObject *object, const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *reading, const CUDA_RESOURCE_VIEW_DESC *view) {
  KD_NEED_CONTEXT();
  KD_REQUIRE(resource->flags == 0 && !view);
  Texture texture = {*reading, .is_linear = resource->resType == CU_RESOURCE_TYPE_LINEAR};
  CUarray_format format;
  if (texture.is_linear) {
    __auto_type linear = resource->res.linear;
    format = linear.format;
    texture.texel_size = size_texel(format, linear.numChannels);
    KD_REQUIRE(texture.texel_size > 0 && linear.devPtr % KD_TEXTURE_ALIGNMENT == 0);
    texture.texels = kd_memory_resolve(linear.devPtr, linear.sizeInBytes);
    texture.width = linear.sizeInBytes / texture.texel_size;
  } else {
    KD_REQUIRE(resource->resType == CU_RESOURCE_TYPE_ARRAY);
    CUarray array = resource->res.array.hArray;
    format = array->shape.Format;
    texture.texel_size = size_texel(format, array->shape.NumChannels);
    texture.texels = array->texels;
    texture.width = array->shape.Width;
    texture.height = MAX(array->shape.Height, 1);
  }
  KD_REQUIRE(texture.texels);
  /* Integers would otherwise be turned into fractions, which the double does not model. */
  if (format != CU_AD_FORMAT_FLOAT)
    KD_REQUIRE(reading->flags & CU_TRSF_READ_AS_INTEGER &&
               reading->filterMode == CU_TR_FILTER_MODE_POINT);
  *object = (CUtexObject)g_memdup2(&texture, sizeof texture);
  return CUDA_SUCCESS;
}

CUresult cuTexObjectDestroy(CUtexObject object) {
  KD_NEED_CONTEXT();
  KD_TRY(kd_drain());
  g_free((void *)object);
  return CUDA_SUCCESS;
}

void kd_texture_fetch(unsigned long long object, int index, void *texel, size_t size) {
  const Texture *texture = (const Texture *)object;
  if (!texture->is_linear || size != texture->texel_size)
    kd_fail_kernel(CUDA_ERROR_LAUNCH_FAILED);
  memset(texel, 0, size);
  if ((size_t)index < texture->width)
    memcpy(texel, texture->texels + index * size, size);
}

/* Gives -1 for the border. Wrapping and mirroring need normalised coordinates. */
static long address(const Texture *texture, int axis, long index) {
  long count = axis ? texture->height : texture->width;
  CUaddress_mode mode = texture->reading.addressMode[axis];
  if (mode == CU_TR_ADDRESS_MODE_BORDER)
    return index >= 0 && index < count ? index : -1;
  if (mode == CU_TR_ADDRESS_MODE_CLAMP ||
      !(texture->reading.flags & CU_TRSF_NORMALIZED_COORDINATES))
    return CLAMP(index, 0, count - 1);
  long period = mode == CU_TR_ADDRESS_MODE_WRAP ? count : 2 * count;
  index = (index % period + period) % period;
  return index < count ? index : period - 1 - index;
}

static void read_texel(const Texture *texture, float x, float y, void *texel) {
  long column = address(texture, 0, floorf(x)), row = address(texture, 1, floorf(y));
  size_t size = texture->texel_size;
  memset(texel, 0, size);
  if (column >= 0 && row >= 0)
    memcpy(texel, texture->texels + (row * texture->width + column) * size, size);
}

void kd_texture_sample(unsigned long long object, float x, float y, void *texel, size_t size) {
  const Texture *texture = (const Texture *)object;
  if (texture->is_linear || size != texture->texel_size)
    kd_fail_kernel(CUDA_ERROR_LAUNCH_FAILED);
  if (texture->reading.flags & CU_TRSF_NORMALIZED_COORDINATES) {
    x *= texture->width;
    y *= texture->height;
  }
  if (texture->reading.filterMode == CU_TR_FILTER_MODE_POINT) {
    read_texel(texture, x, y, texel);
    return;
  }
  float sum[MAX_LANES] = {0};
  for (int corner = 0; corner < 4; corner++) {
    float column = floorf(x - 0.5f) + (corner & 1), row = floorf(y - 0.5f) + (corner >> 1);
    float lanes[MAX_LANES] = {0};
    read_texel(texture, column, row, lanes);
    for (int i = 0; i < MAX_LANES; i++)
      sum[i] += lanes[i] * (1 - fabsf(x - 0.5f - column)) * (1 - fabsf(y - 0.5f - row));
  }
  memcpy(texel, sum, size);
}
