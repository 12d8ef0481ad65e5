#include "runner/backends/host/kernel.h"

#include <dlfcn.h>
#include <glib/gi18n.h>
#include <link.h>
#include <math.h>

#include "base/error.h"
#include "runner/backends/host/build.h"
#include "runner/backends/host/fortran.h"
#include "runner/backends/host/opened-files.h"
#include "runner/backends/host/value-type.h"
#include "runner/backends/host/wrapper.h"
#include "runner/backends/source.h"

enum { SCALAR_ALIGNMENT = 128 }; /* of the widest vector type, sixteen doubles */

typedef struct {
  gsize bytes;   /* of a scalar that is passed */
  void *address; /* of the array, or of the scalar's copy, which the kernel may change */
} Slot;

typedef struct {
  const KdWorkspace *workspace;
  const GPtrArray *arguments;
  KdHostLibrary library;
  KdHostEntry entry;
  void *function;
  gboolean is_wrapped;
  ffi_cif call;
  ffi_type **types;
  GPtrArray *struct_types;
  Slot *slots;   /* one for each argument */
  void **values; /* the address of what is passed for each parameter */
  void **given;  /* a copy of those for each call, since libffi replaces a large struct's */
} Kernel;

void kd_host_unload(gpointer data) {
  Kernel *kernel = data;
  void *handle = kernel->library.handle;
  /* OpenMP's threads outlive the call, and would be left without their code. */
  if (handle && !kernel->workspace->program->is_prebuilt && !kernel->library.openmp.library)
    dlclose(handle);
  for (guint i = 0; i < kernel->arguments->len; i++)
    if (kernel->slots[i].bytes)
      g_aligned_free(kernel->slots[i].address);
  g_ptr_array_unref(kernel->struct_types);
  kd_host_entry_clear(&kernel->entry);
  g_free(kernel->types);
  g_free(kernel->slots);
  g_free(kernel->values);
  g_free(kernel->given);
  g_free(kernel);
}

/* dlsym() alone would also find a function of that name in the C library. */
static void *find_own_symbol(void *library, const char *name) {
  void *symbol = dlsym(library, name);
  struct link_map *own = NULL;
  struct link_map *holder = NULL;
  Dl_info info;
  dlinfo(library, RTLD_DI_LINKMAP, &own);
  return symbol && dladdr1(symbol, &info, (void **)&holder, RTLD_DL_LINKMAP) && holder == own
             ? symbol
             : NULL;
}

/* Gives the loader's complaint, or NULL. */
static char *open_library(KdHostLibrary *library, const KdWorkspace *workspace, const char *path) {
  /* Once loaded, the project's libraries are found by their sonames, whatever their files are
   * called. As for a linker, each needs only those after it. One that fails shows below. */
  for (guint i = workspace->program->linked->len; i-- > 0;) {
    const KdLinkedFile *file = workspace->program->linked->pdata[i];
    g_autofree char *linked = g_canonicalize_filename(file->name, workspace->files);
    if (kd_host_get_kind(file->name) == KD_HOST_SHARED)
      dlopen(linked, RTLD_LAZY | RTLD_LOCAL);
  }
  /* Its constructors may read files. */
  kd_opened_files_watch(TRUE);
  library->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  kd_opened_files_watch(FALSE);
  kd_openmp_init(&library->openmp, library->handle);
  fegetenv(&library->float_mode);
  fesetenv(FE_DFL_ENV);
  return library->handle ? NULL : kd_source_clean_log(workspace, dlerror());
}

/* No configuration can mend these faults, so they end the job. */
static gboolean find_prebuilt(Kernel *kernel, KdHostDevice *device, const char *name,
                              GError **error) {
  const KdWorkspace *workspace = device->compilers.workspace;
  const KdProgram *program = workspace->program;
  g_autofree char *path = g_canonicalize_filename(program->source, workspace->files);
  g_autofree char *cause =
      device->prebuilt.handle ? NULL : open_library(&device->prebuilt, workspace, path);
  if (!device->prebuilt.handle)
    return kd_fail(error, KD_ERROR_INPUT, _("The library %s could not be loaded: %s"),
                   program->source_label, cause);
  kernel->library = device->prebuilt;
  kernel->function = find_own_symbol(kernel->library.handle, name);
  if (kd_language_has_syntax(program->language, KD_SYNTAX_FORTRAN)) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autoptr(GString) symbol = g_string_new(lower);
    gboolean is_in_module = g_string_replace(symbol, "::", "_MOD_", 1) > 0;
    g_string_insert(symbol, is_in_module ? 0 : -1, is_in_module ? "__" : "_");
    if (!kernel->function)
      kernel->function = find_own_symbol(kernel->library.handle, symbol->str);
    kernel->entry.by_reference = g_new(gboolean, kernel->arguments->len);
    for (guint i = 0; i < kernel->arguments->len; i++)
      kernel->entry.by_reference[i] = TRUE;
  }
  if (!kernel->function)
    return kd_fail(error, KD_ERROR_INPUT,
                   _("The library %s has no symbol named “%s”. “nm -D” lists those that it has; a "
                     "C++ function needs extern \"C\"."),
                   program->source_label, name);
  return TRUE;
}

static gboolean find_compiled(Kernel *kernel, const KdHostCompilers *compilers,
                              const KdBuild *build, GError **error) {
  const char *name = build->variant->kernel_name;
  kernel->is_wrapped = kd_wrapper_is_needed(compilers->kind);
  if (compilers->kind != KD_HOST_FORTRAN)
    kernel->entry.symbol = g_strdup(kernel->is_wrapped ? KD_WRAPPER_SYMBOL : name);
  else if (!kd_fortran_find_entry(kernel->workspace, build, &kernel->entry, error))
    return FALSE;
  g_autofree char *path = kd_host_build_get_library(build);
  g_autofree char *cause = open_library(&kernel->library, compilers->workspace, path);
  if (!kernel->library.handle)
    return kd_fault(error, KD_BECAUSE(KD_STATUS_COMPILE, KD_CAUSE_MISSING),
                    _("The compiled kernel could not be loaded: %s"), cause);
  kernel->function = find_own_symbol(kernel->library.handle, kernel->entry.symbol)
                         ?: find_own_symbol(kernel->library.handle, KD_STATIC_SYMBOL);
  if (!kernel->function)
    return kd_fault(error, KD_STATUS_COMPILE,
                    _("%s has no function named “%s”, or it is static, inline or private."),
                    kernel->workspace->program->source_label, name);
  return TRUE;
}

static gboolean prepare_parameter(Kernel *kernel, guint index, guint position, GError **error) {
  const KdArgument *argument = kernel->arguments->pdata[position];
  Slot *slot = &kernel->slots[position];
  kernel->types[index] = &ffi_type_pointer;
  kernel->values[index] = &slot->address;
  if (argument->memory != KD_MEMORY_SCALAR)
    return TRUE;
  slot->bytes = kd_argument_get_item_bytes(argument);
  slot->address =
      g_aligned_alloc0(slot->bytes / SCALAR_ALIGNMENT + 1, SCALAR_ALIGNMENT, SCALAR_ALIGNMENT);
  if (argument->is_by_pointer || (kernel->entry.by_reference && kernel->entry.by_reference[index]))
    return TRUE;
  kernel->values[index] = slot->address;
  kernel->types[index] = kd_host_get_value_type(argument, kernel->struct_types);
  if (!kernel->is_wrapped && !kernel->types[index])
    return kd_fail(error, KD_ERROR_INPUT,
                   _("Argument “%s” cannot be passed by value: only a kernel compiled as C++ can "
                     "take a short float, a vector, or a struct other than a list of plain Fields "
                     "that way. Pass it as an array of one item, or a struct with ByPointer."),
                   argument->name);
  return TRUE;
}

static gboolean prepare_call(Kernel *kernel, GError **error) {
  g_autoptr(GArray) passed = kd_arguments_list_for_host(kernel->arguments);
  guint count = passed->len;
  for (guint i = 0; i < count; i++)
    if (!prepare_parameter(kernel, i, g_array_index(passed, guint, i), error))
      return FALSE;
  ffi_type *time = kernel->entry.returns_double ? &ffi_type_double : &ffi_type_float;
  ffi_type *result = kernel->workspace->job->workload->returns_time ? time : &ffi_type_void;
  if (!kernel->is_wrapped &&
      ffi_prep_cif(&kernel->call, FFI_DEFAULT_ABI, count, result, kernel->types) != FFI_OK)
    return kd_fail(error, KD_ERROR_DEVICE,
                   _("libffi cannot call a function with these arguments."));
  return TRUE;
}

gpointer kd_host_load(gpointer data, const KdBuild *build, GPtrArray *figures, GError **error) {
  KdHostDevice *device = data;
  Kernel *kernel = g_new0(Kernel, 1);
  kernel->workspace = device->compilers.workspace;
  kernel->arguments = build->variant->arguments;
  kernel->types = g_new0(ffi_type *, kernel->arguments->len);
  kernel->struct_types = g_ptr_array_new_with_free_func(g_free);
  kernel->given = g_new0(void *, kernel->arguments->len);
  kernel->slots = g_new0(Slot, kernel->arguments->len);
  kernel->values = g_new0(void *, kernel->arguments->len);
  gboolean is_found = kernel->workspace->program->is_prebuilt
                          ? find_prebuilt(kernel, device, build->variant->kernel_name, error)
                          : find_compiled(kernel, &device->compilers, build, error);
  if (is_found && prepare_call(kernel, error))
    return kernel;
  kd_host_unload(kernel);
  return NULL;
}

typedef struct {
  Kernel *kernel;
  gpointer const *values;
} Call;

/* A call is made as it is enqueued. */
static struct {
  Kernel *kernel; /* whose floating-point mode and OpenMP settings hold */
  double start_ms;
  double returned_ms;
} span;

static void *locate_array(const Kernel *kernel, const KdHostBuffer *buffer) {
  gsize guard = kernel->workspace->job->is_sanitized ? 0 : KD_HOST_GUARD_BYTES;
  return buffer ? buffer->start + guard : NULL;
}

gpointer kd_host_bind(gpointer kernel, const KdVariant *variant, gpointer const *values,
                      GError **error) {
  for (guint i = 0; i < variant->arguments->len; i++) {
    const GPtrArray *members = ((const KdArgument *)variant->arguments->pdata[i])->members;
    for (guint k = 0; k < members->len; k++) {
      const KdStructMember *member = members->pdata[k];
      if (member->kind != KD_MEMBER_POINTER)
        continue;
      void *address = locate_array(kernel, values[member->target]);
      memcpy((guint8 *)values[i] + member->offset, (const void *)&address, sizeof address);
    }
  }
  return g_memdup2(&(Call){kernel, values}, sizeof(Call));
}

/* Gives NULL, or CUDA's words for what went wrong. */
static const char *make_call(const Call *call, double *returned_ms) {
  Kernel *kernel = call->kernel;
  for (guint i = 0; i < kernel->arguments->len; i++) {
    Slot *slot = &kernel->slots[i];
    const KdArgument *argument = kernel->arguments->pdata[i];
    if (slot->bytes)
      memcpy(slot->address, call->values[i], slot->bytes);
    else if (argument->alias)
      slot->address = (char *)locate_array(kernel, call->values[i]) + argument->alias->offset_bytes;
    else if (argument->memory != KD_MEMORY_SCALAR)
      slot->address = locate_array(kernel, call->values[i]);
  }
  if (kernel->is_wrapped)
    return ((KdWrapper)kernel->function)(kernel->values, returned_ms);
  union {
    float single;
    double twice;
    ffi_arg least_room;
  } returned = {0};
  for (guint i = 0; i < kernel->call.nargs; i++)
    kernel->given[i] = kernel->values[i];
  ffi_call(&kernel->call, FFI_FN(kernel->function), &returned, kernel->given);
  *returned_ms = kernel->entry.returns_double ? returned.twice : returned.single;
  return NULL;
}

/* `kernel` is NULL for our own code. */
static void switch_to(Kernel *kernel) {
  if (span.kernel)
    kd_openmp_leave(&span.kernel->library.openmp);
  fesetenv(kernel ? &kernel->library.float_mode : FE_DFL_ENV);
  if (kernel)
    kd_openmp_enter(&kernel->library.openmp);
  span.kernel = kernel;
  kd_opened_files_watch(kernel != NULL);
}

gboolean kd_host_start(gpointer const *calls, guint n_calls, KdSampleOrder order, GError **error) {
  switch_to(((const Call *)calls[0])->kernel);
  span.returned_ms = 0;
  span.start_ms = kd_clock_ms();
  return TRUE;
}

gboolean kd_host_enqueue(gpointer data, GError **error) {
  const Call *call = data;
  if (span.kernel != call->kernel)
    switch_to(call->kernel);
  double returned_ms = 0;
  const char *failure = make_call(call, &returned_ms);
  gboolean returns_time = call->kernel->workspace->job->workload->returns_time;
  if (!failure && (!returns_time || (isfinite(returned_ms) && returned_ms > 0))) {
    span.returned_ms += returns_time ? returned_ms : 0;
    return TRUE;
  }
  switch_to(NULL);
  if (failure)
    return kd_fault(error, KD_STATUS_RUNTIME, _("CUDA reported an error after the call: %s"),
                    failure);
  return kd_fault(error, KD_STATUS_RUNTIME,
                  _("The kernel returned %g as its time, which must be a positive float of "
                    "milliseconds."),
                  returned_ms);
}

gboolean kd_host_wait(KdSampleFacts *facts, GError **error) {
  double end_ms = kd_clock_ms();
  switch_to(NULL);
  facts->time_ms = span.returned_ms > 0 ? span.returned_ms : end_ms - span.start_ms;
  return TRUE;
}
