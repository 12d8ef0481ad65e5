#include "propose/python/proposal.h"

#include <glib/gi18n.h>

#include "base/error.h"
#include "propose/merge.h"
#include "propose/python/draft.h"
#include "source/saved.h"

/* A kernel's text is searched once for each of its parameters. */
enum { LARGEST_SOURCE_BYTES = 512 << 10, MOST_PARAMETERS = 256 };

static KdPythonModule *read_module(const KdProject *project, const char *path, GError **error) {
  g_autoptr(GBytes) bytes = kd_project_read_file(project, path, error);
  g_autofree char *file = g_filename_display_basename(path);
  if (bytes && g_bytes_get_size(bytes) > LARGEST_SOURCE_BYTES) {
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT,
                _("%s is over the limit of 512 KiB for a proposal from Python."), file);
    return NULL;
  }
  g_autofree char *text = bytes ? kd_saved_source_read(bytes, path, error) : NULL;
  return text ? kd_python_module_new(text) : NULL;
}

static const KdPythonKernel *get_kernel(const KdPythonModule *module, guint position) {
  return &g_array_index(module->kernels, KdPythonKernel, position);
}

static const KdPythonKernel *find_named(const KdPythonModule *module, const char *name) {
  for (guint i = 0; i < module->kernels->len; i++)
    if (g_str_equal(get_kernel(module, i)->name->text, name))
      return get_kernel(module, i);
  return NULL;
}

static const KdPythonKernel *find_usual(const KdPythonModule *module, const char *path) {
  g_autofree char *stem = g_path_get_basename(path);
  stem[strcspn(stem, ".")] = '\0';
  return find_named(module, stem) ?: module->kernels->len ? get_kernel(module, 0) : NULL;
}

gboolean kd_python_list_kernels(const KdProject *project, const char *path, GPtrArray *entries,
                                GError **error) {
  g_autoptr(KdPythonModule) module = read_module(project, path, error);
  const KdPythonKernel *usual = module ? find_usual(module, path) : NULL;
  for (guint i = 0; module && i < module->kernels->len; i++) {
    const KdPythonKernel *kernel = get_kernel(module, i);
    GString *signature = g_string_append_c(g_string_new(kernel->name->text), '(');
    for (guint k = 0; k < kernel->parameters->len; k++)
      g_string_append_printf(signature, k ? ", %s" : "%s",
                             g_array_index(kernel->parameters, KdPythonParameter, k).name);
    KdKernelEntry entry = {g_strdup(kernel->name->text),
                           g_string_free(g_string_append_c(signature, ')'), FALSE), g_strdup(path),
                           kernel->name->line, kernel == usual};
    g_ptr_array_add(entries, g_memdup2(&entry, sizeof entry));
  }
  return module != NULL;
}

static void fail_to_find(const KdPythonModule *module, const char *file, const char *name,
                         GError **error) {
  g_autoptr(GString) known = g_string_new(NULL);
  for (guint i = 0; i < module->kernels->len; i++)
    g_string_append_printf(known, i ? ", %s" : "%s", get_kernel(module, i)->name->text);
  if (known->len)
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT, _("%s has no kernel “%s”. It has: %s."), file,
                name, known->str);
  else
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT, _("%s defines no kernel."), file);
}

static void write_draft(KdPythonDraft *draft, const char *file) {
  const KdPythonKernel *kernel = draft->kernel;
  KdLanguage language = kernel ? kernel->language : draft->module->language;
  kd_python_draft_set(draft, "Language", cJSON_CreateString(kd_language_names[language]));
  kd_python_draft_set(draft, "KernelName", cJSON_CreateString(kernel ? kernel->name->text : ""));
  kd_python_draft_set(draft, "KernelFile", cJSON_CreateString(file));
  if (!kernel) {
    kd_python_draft_set_size(draft, 1);
    kd_proposal_add_note(draft->project, KD_NOTE_NEEDED, "KernelName", "%s",
                         _("The source defines no kernel."));
    return;
  }
  (language == KD_LANGUAGE_TRITON ? kd_draft_write_triton : kd_draft_write_numba)(draft);
  kd_proposal_add_note(draft->project, KD_NOTE_GUESS, "ProblemSize", "%s",
                       _("This is chosen for a short first run. Set the size that you will use."));
  kd_proposal_add_note(draft->project, KD_NOTE_GUESS, "Arguments", "%s",
                       _("Python states few types and no sizes. Give those of your launch."));
}

KdProject *kd_python_propose(const KdProject *project, const char *file, const char *name,
                             GError **error) {
  g_autofree char *path = kd_project_resolve(project, file);
  g_autoptr(KdPythonModule) module = read_module(project, path, error);
  if (!module)
    return NULL;
  const char *own =
      kd_json_string(kd_project_get(project, "KernelSpecification"), "KernelName", "");
  const KdPythonKernel *kernel =
      name ? find_named(module, name) : find_named(module, own) ?: find_usual(module, path);
  if (name && !kernel) {
    fail_to_find(module, file, name, error);
    return NULL;
  }
  if (kernel && kernel->parameters->len > MOST_PARAMETERS) {
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT,
                _("%s: the kernel is over the limit of %d arguments for a proposal."), file,
                MOST_PARAMETERS);
    return NULL;
  }
  g_autoptr(KdProject) edited = kd_project_copy(project);
  if (kernel && *own && !g_str_equal(kernel->name->text, own))
    kd_proposal_disown_key(edited, "KernelName");
  g_autoptr(KdProject) fresh = kd_project_new_from_text(kd_project_get_path(edited), "{}", NULL);
  write_draft(&(KdPythonDraft){module, kernel, fresh}, file);
  kd_proposal_record_parts(fresh);
  return kd_proposal_merge(edited, fresh);
}
