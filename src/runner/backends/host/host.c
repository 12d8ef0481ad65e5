/* Host code: a function in a shared library, called through libffi. */

#include <dlfcn.h>
#include <fenv.h>
#include <ffi.h>
#include <glib/gi18n.h>
#include <link.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/error.h"
#include "runner/backends/host/compiler.h"
#include "runner/backends/source.h"

#define DEVICE_ID "cpu"

enum {
  GUARD_BEFORE_BYTES = 4096, /* keeps the array aligned for any vector instruction */
  FENCE_BYTES = 1 << 20,     /* inaccessible, on both sides: enough for a stray row of a matrix */
};

typedef struct {
  guint8 *start;
  gsize bytes;
} Buffer;

typedef struct {
  const KdJob *job;
  void *library;
  void *function;
  fenv_t float_mode; /* -ffast-math changes it on loading, which must not reach other kernels */
  ffi_cif call;
  ffi_type **types;
  void **pointers; /* to the arrays */
  void **values;   /* the address of each argument */
} Kernel;

static char *get_cpu_model(void) {
  g_autofree char *info = NULL;
  g_autoptr(GRegex) regex = g_regex_new("^model name\\s*: (.+)$", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (g_file_get_contents("/proc/cpuinfo", &info, NULL, NULL) &&
      g_regex_match(regex, info, 0, &match))
    return g_strstrip(g_match_info_fetch(match, 1));
  /* Arm kernels name no model. */
  struct utsname system;
  uname(&system);
  return g_strdup_printf("%s CPU", system.machine);
}

static KdDevice *describe(const char *compiler) {
  KdDevice *device = kd_device_new();
  device->id = g_strdup(DEVICE_ID);
  device->backend = g_strdup("host");
  device->name = get_cpu_model();
  device->driver = g_strdup(compiler ? compiler : "");
  device->is_cpu = TRUE;
  g_ptr_array_add(device->languages, g_strdup(kd_language_names[KD_LANGUAGE_C]));
  return device;
}

/* The CPU is listed even without cc, since a project can name its own compiler. */
static void list_devices(KdInventory *inventory) {
  g_autofree char *compiler = kd_host_compiler_find_default();
  g_ptr_array_add(inventory->devices, describe(compiler));
  if (!compiler)
    g_ptr_array_add(inventory->problems, g_strdup(kd_host_compiler_get_remedy()));
}

static gboolean check_job(const KdJob *job, GError **error) {
  if (!g_str_equal(job->device, DEVICE_ID))
    return kd_fail(error, KD_ERROR_DEVICE, _("Host code runs on the device “%s”, not on “%s”."),
                   DEVICE_ID, job->device);
  for (guint i = 0; i < job->arguments->len; i++) {
    const KdArgument *argument = job->arguments->pdata[i];
    if (argument->memory == KD_MEMORY_LOCAL)
      return kd_fail(error, KD_ERROR_INPUT,
                     _("Argument “%s” is local memory, which host code does not have."),
                     argument->name);
  }
  return TRUE;
}

static gpointer open_device(const KdWorkspace *workspace, KdOpened *opened, GError **error) {
  static const char *const variables[] = {"OMP_",
                                          "GOMP_",
                                          "KMP_",
                                          "OPENBLAS_",
                                          "MKL_",
                                          "CPATH=",
                                          "C_INCLUDE_PATH=",
                                          "LIBRARY_PATH=",
                                          "LD_LIBRARY_PATH=",
                                          "COMPILER_PATH=",
                                          "GCC_EXEC_PREFIX=",
                                          "GLIBC_TUNABLES=",
                                          NULL};
  KdHostCompiler compiler = {0};
  if (!check_job(workspace->job, error) || !kd_host_compiler_init(&compiler, workspace, error)) {
    kd_host_compiler_clear(&compiler);
    return NULL;
  }
  opened->device = describe(compiler.version);
  GString *toolchain = g_string_new(NULL);
  g_string_printf(toolchain, "compiler: %s\nversion: %s\ncpu: %s\ncores: %u\n", compiler.path,
                  compiler.version, opened->device->name, g_get_num_processors());
  kd_toolchain_add_environment(toolchain, variables);
  opened->toolchain = g_string_free(toolchain, FALSE);
  return g_memdup2(&compiler, sizeof compiler);
}

static gboolean compile(gpointer device, const KdBuild *build, KdReport *report, GError **error) {
  return kd_host_compiler_build(device, build, report, error);
}

static void unload(gpointer data) {
  Kernel *kernel = data;
  /* OpenMP's threads outlive the call, and would be left without their code. */
  if (kernel->library && !dlsym(kernel->library, "omp_get_max_threads"))
    dlclose(kernel->library);
  g_free(kernel->types);
  g_free(kernel->pointers);
  g_free(kernel->values);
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

static gboolean open_library(Kernel *kernel, const KdWorkspace *workspace, const KdBuild *build,
                             GError **error) {
  g_autofree char *path = kd_host_compiler_get_library(build);
  kernel->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  fegetenv(&kernel->float_mode);
  fesetenv(FE_DFL_ENV);
  if (!kernel->library) {
    g_autofree char *cause = kd_source_clean_log(workspace, dlerror());
    return kd_fault(error, KD_STATUS_COMPILE, _("The compiled kernel could not be loaded: %s"),
                    cause);
  }
  kernel->function = find_own_symbol(kernel->library, build->variant->kernel_name);
  if (!kernel->function)
    return kd_fault(error, KD_STATUS_COMPILE,
                    _("%s has no function named “%s”, or it is static or inline."),
                    workspace->job->source_label, build->variant->kernel_name);
  return TRUE;
}

static gboolean prepare_call(Kernel *kernel, GError **error) {
  static ffi_type *const scalar_types[] = {
      [KD_ELEMENT_INT8] = &ffi_type_sint8,   [KD_ELEMENT_UINT8] = &ffi_type_uint8,
      [KD_ELEMENT_INT16] = &ffi_type_sint16, [KD_ELEMENT_UINT16] = &ffi_type_uint16,
      [KD_ELEMENT_INT32] = &ffi_type_sint32, [KD_ELEMENT_UINT32] = &ffi_type_uint32,
      [KD_ELEMENT_INT64] = &ffi_type_sint64, [KD_ELEMENT_UINT64] = &ffi_type_uint64,
      [KD_ELEMENT_FLOAT] = &ffi_type_float,  [KD_ELEMENT_DOUBLE] = &ffi_type_double,
  };
  const GPtrArray *arguments = kernel->job->arguments;
  kernel->types = g_new0(ffi_type *, arguments->len);
  kernel->pointers = g_new0(void *, arguments->len);
  kernel->values = g_new0(void *, arguments->len);
  for (guint i = 0; i < arguments->len; i++) {
    const KdArgument *argument = arguments->pdata[i];
    kernel->types[i] =
        argument->memory == KD_MEMORY_SCALAR ? scalar_types[argument->element] : &ffi_type_pointer;
  }
  ffi_type *result = kernel->job->returns_time ? &ffi_type_float : &ffi_type_void;
  if (ffi_prep_cif(&kernel->call, FFI_DEFAULT_ABI, arguments->len, result, kernel->types) != FFI_OK)
    return kd_fail(error, KD_ERROR_DEVICE,
                   _("libffi cannot call a function with these arguments."));
  return TRUE;
}

static gpointer load(gpointer device, const KdBuild *build, GPtrArray *figures, GError **error) {
  const KdHostCompiler *compiler = device;
  Kernel *kernel = g_new0(Kernel, 1);
  kernel->job = compiler->workspace->job;
  if (open_library(kernel, compiler->workspace, build, error) && prepare_call(kernel, error))
    return kernel;
  unload(kernel);
  return NULL;
}

static gpointer allocate(gpointer device, gsize bytes, GError **error) {
  gsize mapped = bytes + 2 * FENCE_BYTES;
  guint8 *memory = mmap(NULL, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory != MAP_FAILED && mprotect(memory + FENCE_BYTES, bytes, PROT_READ | PROT_WRITE) == 0)
    return g_memdup2(&(Buffer){memory + FENCE_BYTES, bytes}, sizeof(Buffer));
  if (memory != MAP_FAILED)
    munmap(memory, mapped);
  g_autofree char *size = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
  g_set_error(error, KD_FAULT, KD_STATUS_CONSTRAINTS, _("There is not enough memory for %s."),
              size);
  return NULL;
}

static void release(gpointer data) {
  Buffer *buffer = data;
  munmap(buffer->start - FENCE_BYTES, buffer->bytes + 2 * FENCE_BYTES);
  g_free(buffer);
}

static gboolean write_buffer(gpointer data, gsize offset, const void *source, gsize bytes,
                             GError **error) {
  Buffer *buffer = data;
  memcpy(buffer->start + offset, source, bytes);
  return TRUE;
}

static GBytes *read_buffer(gpointer data, GError **error) {
  Buffer *buffer = data;
  return g_bytes_new_static(buffer->start, buffer->bytes);
}

static gboolean bind_arguments(gpointer data, gpointer const *values, GError **error) {
  Kernel *kernel = data;
  for (guint i = 0; i < kernel->call.nargs; i++) {
    kernel->values[i] = values[i];
    if (kernel->types[i] == &ffi_type_pointer) {
      kernel->pointers[i] = ((Buffer *)values[i])->start + GUARD_BEFORE_BYTES;
      kernel->values[i] = &kernel->pointers[i];
    }
  }
  return TRUE;
}

static gboolean launch(gpointer data, guint repeats, double *time_ms, GError **error) {
  Kernel *kernel = data;
  union {
    float ms;
    ffi_arg least_room;
  } returned = {0};
  fesetenv(&kernel->float_mode);
  double start_ms = kd_clock_ms();
  for (guint i = 0; i < repeats; i++)
    ffi_call(&kernel->call, FFI_FN(kernel->function), &returned, kernel->values);
  double end_ms = kd_clock_ms();
  fesetenv(FE_DFL_ENV);

  *time_ms = kernel->job->returns_time ? returned.ms : (end_ms - start_ms) / repeats;
  if (kernel->job->returns_time && !(isfinite(*time_ms) && *time_ms > 0))
    return kd_fault(error, KD_STATUS_RUNTIME,
                    _("The kernel returned %g as its time, which must be a positive float of "
                      "milliseconds."),
                    *time_ms);
  return TRUE;
}

const KdBackend kd_host_backend = {
    .languages = 1U << KD_LANGUAGE_C,
    .guard_before = GUARD_BEFORE_BYTES,
    .can_batch = TRUE,
    .list_devices = list_devices,
    .open = open_device,
    .compile = compile,
    .load = load,
    .unload = unload,
    .allocate = allocate,
    .release = release,
    .write = write_buffer,
    .read = read_buffer,
    .bind = bind_arguments,
    .launch = launch,
};
