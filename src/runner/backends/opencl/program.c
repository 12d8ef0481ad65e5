/* Compiling OpenCL programs, and loading them in another process. */

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "base/error.h"
#include "runner/backends/opencl/opencl.h"
#include "runner/backends/source.h"

/* A link, in the working directory, to the folder of the kernel's headers. Drivers disagree on how
 * to quote a space in an option, and a path that differs between runs would defeat their caches. */
#define HEADERS_LINK "kdyno-headers"

typedef struct _cl_program Program;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, clReleaseProgram)

static char *join_options(const KdVariant *variant) {
  GString *options = g_string_new("-cl-kernel-arg-info -I " HEADERS_LINK);
  for (guint i = 0; i < variant->options->len; i++) {
    const char *option = variant->options->pdata[i];
    g_string_append_printf(options, " %s", option);
  }
  return g_string_free(options, FALSE);
}

static char *get_log(const KdOpenclDevice *device, cl_program program) {
  size_t size = 0;
  clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  g_autofree char *raw = g_malloc0(size + 1);
  clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, raw, NULL);
  g_autoptr(GString) log = g_string_new(raw);
  g_autofree char *folder = g_strconcat(device->workspace->source_folder, "/", NULL);
  g_string_replace(log, "./" HEADERS_LINK "/", folder, 0);
  g_string_replace(log, HEADERS_LINK "/", folder, 0);
  /* PoCL names its own copy of the source where a macro was spelt. */
  g_autoptr(GRegex) copy = g_regex_new("/[^\\s=]*/tempfile_\\w+\\.cl", G_REGEX_RAW, 0, NULL);
  g_autofree char *named =
      g_regex_replace_literal(copy, log->str, -1, 0, device->workspace->job->source_label, 0, NULL);
  return kd_source_clean_log(device->workspace, named);
}

/* Takes the result of creating `program`. `log` may be NULL. */
static cl_program finish_program(const KdOpenclDevice *device, Program *created, cl_int code,
                                 const KdVariant *variant, char **log, GError **error) {
  g_autoptr(Program) program = created;
  if (!kd_opencl_check(code, "clCreateProgram", KD_STATUS_COMPILE, error))
    return NULL;
  g_autofree char *options = join_options(variant);
  code = clBuildProgram(program, 1, &device->id, options, NULL, NULL);
  g_autofree char *text = get_log(device, program);
  g_autofree char *cause = code == CL_SUCCESS ? NULL : kd_source_find_cause(text);
  if (log)
    *log = g_steal_pointer(&text);
  if (cause)
    g_set_error_literal(error, KD_FAULT, KD_STATUS_COMPILE, cause);
  else if (kd_opencl_check(code, "clBuildProgram", KD_STATUS_COMPILE, error))
    return g_steal_pointer(&program);
  return NULL;
}

static cl_program build_source(const KdOpenclDevice *device, const KdVariant *variant, char **log,
                               GError **error) {
  if (symlink(device->workspace->source_folder, HEADERS_LINK) != 0 && errno != EEXIST) {
    g_set_error(error, KD_ERROR, KD_ERROR_RUNNER, _("The runner's folder cannot be used: %s"),
                g_strerror(errno));
    return NULL;
  }
  g_autofree char *source = kd_source_prepare(device->workspace, variant, error);
  if (!source)
    return NULL;
  cl_int code;
  cl_program program =
      clCreateProgramWithSource(device->context, 1, (const char **)&source, NULL, &code);
  return finish_program(device, program, code, variant, log, error);
}

static char *get_binary_path(const KdBuild *build) {
  return g_build_filename(build->folder, "program.bin", NULL);
}

static gboolean save_binary(cl_program program, const KdBuild *build, GError **error) {
  size_t size = 0;
  clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  /* A driver need not offer one; the source is then built again. */
  if (size == 0)
    return TRUE;
  g_autofree char *binary = g_malloc(size);
  g_autofree char *path = get_binary_path(build);
  return kd_opencl_check(
             clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL),
             "clGetProgramInfo", KD_STATUS_COMPILE, error) &&
         g_file_set_contents_full(path, binary, size, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static cl_program load_program(const KdOpenclDevice *device, const KdBuild *build, GError **error) {
  g_autofree char *path = get_binary_path(build);
  g_autofree char *binary = NULL;
  gsize size;
  if (!g_file_get_contents(path, &binary, &size, NULL))
    return build_source(device, build->variant, NULL, error);
  cl_int code;
  cl_program program = clCreateProgramWithBinary(device->context, 1, &device->id, &size,
                                                 (const unsigned char **)&binary, NULL, &code);
  return finish_program(device, program, code, build->variant, NULL, error);
}

static cl_kernel create_kernel(const KdOpenclDevice *device, cl_program program,
                               const KdVariant *variant, GPtrArray *figures, GError **error) {
  cl_int code;
  cl_kernel kernel = clCreateKernel(program, variant->kernel_name, &code);
  if (code == CL_INVALID_KERNEL_NAME)
    g_set_error(error, KD_FAULT, KD_STATUS_COMPILE, _("%s has no kernel named “%s”."),
                device->workspace->job->source_label, variant->kernel_name);
  else if (kd_opencl_check(code, "clCreateKernel", KD_STATUS_COMPILE, error) &&
           !kd_opencl_check_kernel(device, kernel, variant, figures, error))
    g_clear_pointer(&kernel, clReleaseKernel);
  return kernel;
}

gboolean kd_opencl_compile(gpointer data, const KdBuild *build, KdReport *report, GError **error) {
  const KdOpenclDevice *device = data;
  g_autoptr(Program) program = build_source(device, build->variant, &report->log, error);
  cl_kernel kernel =
      program ? create_kernel(device, program, build->variant, report->figures, error) : NULL;
  if (!kernel)
    return FALSE;
  clReleaseKernel(kernel);
  return device->is_pocl || save_binary(program, build, error);
}

cl_kernel kd_opencl_load_kernel(const KdOpenclDevice *device, const KdBuild *build,
                                GPtrArray *figures, GError **error) {
  g_autoptr(Program) program = load_program(device, build, error);
  return program ? create_kernel(device, program, build->variant, figures, error) : NULL;
}
