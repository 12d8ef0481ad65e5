/* The real nvJitLink does all the work. The twins of what it links are linked too. */

#define NVJITLINK_NO_INLINE
#include <nvJitLink.h>

#include "cubin.h"
#include "wrapper.h"

nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle link, nvJitLinkInputType type, const void *data,
                                 size_t size, const char *name);
nvJitLinkResult nvJitLinkGetLinkedCubin(nvJitLinkHandle link, void *cubin);

static GPtrArray *objects;

nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle link, nvJitLinkInputType type, const void *data,
                                 size_t size, const char *name) {
  if (!objects)
    objects = g_ptr_array_new_with_free_func(g_free);
  if (type == NVJITLINK_INPUT_CUBIN && size >= sizeof(Elf64_Ehdr) && kd_cubin_is_elf(data) &&
      kd_cubin_size(data) <= size)
    g_ptr_array_add(objects, kd_twin_path(data, ".o"));
  return KD_REAL(nvJitLinkAddData)(link, type, data, size, name);
}

nvJitLinkResult nvJitLinkGetLinkedCubin(nvJitLinkHandle link, void *cubin) {
  nvJitLinkResult result = KD_REAL(nvJitLinkGetLinkedCubin)(link, cubin);
  if (result == NVJITLINK_SUCCESS && objects)
    kd_twin_link(cubin, objects);
  g_clear_pointer(&objects, g_ptr_array_unref);
  return result;
}
