#include "runner/backends/cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "runner/backends/cache-folder.h"
#include "runner/backends/digest.h"
#include "runner/worker.h"

/* The report as JSON, each input's path and stamp, and each product's name and contents. On disk
 * their checksum comes first. */
#define ENTRY_TYPE "(sa(ayay)a(say))"
#define GRID_MACROS "grid_size_"
enum { CHECKSUM_CHARACTERS = 64 };
/* A worker trims the cache each time that it has added this part of the capacity. */
enum { TRIMS_PER_CAPACITY = 32 };

const char *const kd_include_variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", NULL};

struct KdCache {
  const KdWorkspace *workspace;
  char *toolchain;
  GChecksum *shared; /* of what all keys have in common; NULL until first needed */
  gboolean may_include_outside;
  gboolean mentions_grid;
  guint64 added_bytes;
};

KdCache *kd_cache_new(const KdWorkspace *workspace, const char *toolchain) {
  /* A generator may write headers of its own for each configuration. */
  if (kd_cache_get_capacity() == 0 || workspace->job->generator->len > 0)
    return NULL;
  return g_memdup2(&(KdCache){workspace, g_strdup(toolchain)}, sizeof(KdCache));
}

char *kd_cache_stamp(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0)
    return g_strdup("");
  return g_strdup_printf("%zu %zu %ld.%09ld", (gsize)status.st_ino, (gsize)status.st_size,
                         (long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

static gboolean fills_from(const KdFill *fill, const char *name) {
  return fill && g_strcmp0(fill->source, name) == 0;
}

static gboolean is_data(const KdJob *job, const char *name) {
  for (guint i = 0; i < job->arguments->len; i++) {
    const KdArgument *argument = job->arguments->pdata[i];
    if (fills_from(argument->fill, name) || fills_from(argument->expected, name))
      return TRUE;
  }
  return FALSE;
}

static void add_file(GChecksum *checksum, KdCache *cache, const char *path) {
  kd_digest_add_file(checksum, path);
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL))
    return;
  cache->may_include_outside |= g_regex_match_simple(
      "(?:#\\s*include|__has_include\\s*\\()\\s*+(?![\"<][^/])", text, G_REGEX_RAW, 0);
  cache->mentions_grid |= strstr(text, GRID_MACROS) != NULL;
}

static void add_files(GChecksum *checksum, KdCache *cache, const char *name) {
  const KdWorkspace *workspace = cache->workspace;
  g_autofree char *path = g_build_filename(workspace->files, name, NULL);
  if (is_data(workspace->job, name) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
    return;
  kd_digest_add_text(checksum, name);
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  if (!folder) {
    add_file(checksum, cache, path);
    return;
  }
  GList *children = NULL;
  for (const char *child; (child = g_dir_read_name(folder));)
    children = g_list_prepend(children, g_build_filename(name, child, NULL));
  children = g_list_sort(children, (GCompareFunc)strcmp);
  for (const GList *child = children; child; child = child->next)
    add_files(checksum, cache, child->data);
  g_list_free_full(children, g_free);
}

static GChecksum *sum_shared(KdCache *cache) {
  GChecksum *checksum = g_checksum_new(G_CHECKSUM_SHA256);
  /* Another build of the runner may give the compiler other options. */
  g_autofree char *runner = kd_cache_stamp("/proc/self/exe");
  kd_digest_add_text(checksum, runner);
  kd_digest_add_text(checksum, cache->toolchain);
  KdJob job = *cache->workspace->job;
  job.launch_timeout_s = job.compile_timeout_s = job.compile_jobs = 0;
  job.reference = NULL;
  kd_digest_add_record(checksum, &kd_job_type, &job);
  add_files(checksum, cache, "");
  return checksum;
}

static gboolean is_grid_macro(const KdDefine *define) {
  return g_regex_match_simple("\\A" GRID_MACROS "[xyz]\\z", define->name, G_REGEX_RAW, 0);
}

/* Headers from outside the project are not read here, so they may. */
static gboolean may_read_grid(const KdCache *cache, const KdVariant *variant) {
  gboolean may = cache->mentions_grid || cache->may_include_outside ||
                 strstr(variant->kernel_name, GRID_MACROS);
  for (const char *const *name = kd_include_variables; *name; name++)
    may |= g_getenv(*name) != NULL;
  for (guint i = 0; i < variant->options->len; i++)
    may |=
        g_regex_match_simple("^(?:-I)?/|" GRID_MACROS, variant->options->pdata[i], G_REGEX_RAW, 0);
  for (guint i = 0; i < variant->defines->len; i++) {
    const KdDefine *define = variant->defines->pdata[i];
    may |= strstr(define->text, GRID_MACROS) != NULL;
  }
  return may;
}

/* Leaves out what the compiler does not see, so that problem sizes share their builds. */
static void forget_size(const KdCache *cache, KdVariant *variant, gboolean uses_lengths) {
  for (guint i = 0; i < variant->bindings->len; i++) {
    KdBinding *binding = variant->bindings->pdata[i];
    kd_value_clear(&binding->value);
    binding->count = uses_lengths ? binding->count : 0;
  }
  if (may_read_grid(cache, variant))
    return;
  for (guint i = variant->defines->len; i-- > 0;)
    if (is_grid_macro(variant->defines->pdata[i]))
      g_ptr_array_remove_index(variant->defines, i);
  /* A CUDA build has also had its grid checked, against limits that are never below these. */
  for (guint axis = 0; axis < G_N_ELEMENTS(variant->grid); axis++)
    if (variant->grid[axis] <= (axis ? G_MAXUINT16 : G_MAXINT32))
      variant->grid[axis] = 0;
}

char *kd_cache_make_key(KdCache *cache, const KdVariant *variant, gboolean uses_lengths) {
  if (!cache || variant->emit)
    return NULL;
  if (!cache->shared)
    cache->shared = sum_shared(cache);
  g_autoptr(GChecksum) checksum = g_checksum_copy(cache->shared);
  g_autoptr(KdVariant) compiled = kd_variant_copy(variant);
  forget_size(cache, compiled, uses_lengths);
  kd_digest_add_record(checksum, &kd_variant_type, compiled);
  return g_strdup(g_checksum_get_string(checksum));
}

static GVariant *read_entry(const char *path) {
  g_autofree char *contents = NULL;
  gsize size = 0;
  if (!g_file_get_contents(path, &contents, &size, NULL) || size <= CHECKSUM_CHARACTERS)
    return NULL;
  g_autoptr(GBytes) body = g_bytes_new(contents + CHECKSUM_CHARACTERS, size - CHECKSUM_CHARACTERS);
  g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, body);
  if (memcmp(checksum, contents, CHECKSUM_CHARACTERS) != 0)
    return NULL;
  return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(ENTRY_TYPE), body, FALSE));
}

static gboolean are_unchanged(GVariantIter *inputs) {
  for (const char *path, *then; g_variant_iter_next(inputs, "(^&ay^&ay)", &path, &then);) {
    g_autofree char *now = kd_cache_stamp(path);
    if (!g_str_equal(now, then))
      return FALSE;
  }
  return TRUE;
}

static gboolean unpack(GVariantIter *products, const KdBuild *build) {
  const char *name;
  for (GVariant *next; g_variant_iter_next(products, "(&s@ay)", &name, &next);) {
    g_autoptr(GVariant) contents = next;
    g_autofree char *path = g_build_filename(build->folder, name, NULL);
    if (!g_file_set_contents_full(path, g_variant_get_data(contents),
                                  (gssize)g_variant_get_size(contents), G_FILE_SET_CONTENTS_NONE,
                                  0700, NULL))
      return FALSE;
  }
  return TRUE;
}

gboolean kd_cache_fetch(const char *key, const KdBuild *build, KdReport *report) {
  g_autofree char *path = kd_cache_get_path(key);
  g_autoptr(GVariant) entry = read_entry(path);
  if (!entry)
    return FALSE;
  const char *text;
  g_autoptr(GVariantIter) inputs = NULL;
  g_autoptr(GVariantIter) products = NULL;
  g_variant_get(entry, "(&sa(ayay)a(say))", &text, &inputs, &products);
  g_autoptr(cJSON) json = kd_json_parse(text, strlen(text), NULL);
  g_autoptr(KdReport) stored = json ? kd_record_from_json(&kd_report_type, json, NULL) : NULL;
  if (!stored || !are_unchanged(inputs) || !unpack(products, build))
    return FALSE;
  utimensat(AT_FDCWD, path, NULL, 0);
  report->log = g_steal_pointer(&stored->log);
  kd_figures_merge(report->figures, stored->figures);
  kd_figures_set(report->figures, KD_FIGURE_CACHED_BUILD, 1);
  return TRUE;
}

static double get_change_time(const char *path) {
  struct stat status = {0};
  stat(path, &status);
  return (double)status.st_ctim.tv_sec + (double)status.st_ctim.tv_nsec / 1e9;
}

static gboolean stamp_inputs(const KdWorkspace *workspace, const GPtrArray *inputs,
                             GVariantBuilder *stamps) {
  g_autofree char *own = g_strconcat(workspace->folder, "/", NULL);
  g_autofree char *lock = g_strconcat(own, KD_RUNNER_LOCK, NULL);
  double started_s = get_change_time(lock);
  for (guint i = 0; i < inputs->len; i++) {
    g_autofree char *path = g_path_is_absolute(inputs->pdata[i])
                                ? g_strdup(inputs->pdata[i])
                                : g_canonicalize_filename(inputs->pdata[i], workspace->directory);
    if (g_str_has_prefix(path, own))
      continue;
    g_autofree char *stamp = kd_cache_stamp(path);
    /* There is no telling which version of a file that changed during the run was compiled. */
    if (get_change_time(path) >= started_s)
      return FALSE;
    g_variant_builder_add(stamps, "(^ay^ay)", path, stamp);
  }
  return TRUE;
}

static gboolean pack(const KdBuild *build, const char *const *names, GVariantBuilder *products) {
  for (; *names; names++) {
    g_autofree char *path = g_build_filename(build->folder, *names, NULL);
    g_autofree char *contents = NULL;
    gsize size;
    if (!g_file_get_contents(path, &contents, &size, NULL))
      return FALSE;
    g_variant_builder_add(products, "(s@ay)", *names,
                          g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, contents, size, 1));
  }
  return TRUE;
}

/* By renaming, so that other runners see all of it or none. Gives its size. */
static gsize write_entry(const char *key, GVariant *entry) {
  g_autofree char *checksum = g_compute_checksum_for_data(
      G_CHECKSUM_SHA256, g_variant_get_data(entry), g_variant_get_size(entry));
  g_autoptr(GString) contents = g_string_new(checksum);
  g_string_append_len(contents, g_variant_get_data(entry), (gssize)g_variant_get_size(entry));
  g_autofree char *folder = kd_cache_get_path(NULL);
  g_autofree char *path = kd_cache_get_path(key);
  g_mkdir_with_parents(folder, 0700);
  g_file_set_contents_full(path, contents->str, (gssize)contents->len,
                           G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600,
                           NULL);
  return contents->len;
}

void kd_cache_store(KdCache *cache, const char *key, const KdBuild *build,
                    const char *const *products, const GPtrArray *inputs, const KdReport *report) {
  g_autoptr(GVariantBuilder) stamps = g_variant_builder_new(G_VARIANT_TYPE("a(ayay)"));
  g_autoptr(GVariantBuilder) files = g_variant_builder_new(G_VARIANT_TYPE("a(say)"));
  if (!stamp_inputs(cache->workspace, inputs, stamps) || !pack(build, products, files))
    return;
  g_autoptr(cJSON) json = kd_record_to_json(&kd_report_type, report);
  g_autofree char *text = kd_json_print(json, FALSE);
  g_autoptr(GVariant) entry = g_variant_ref_sink(g_variant_new(ENTRY_TYPE, text, stamps, files));
  cache->added_bytes += write_entry(key, entry);
  if (cache->added_bytes > kd_cache_get_capacity() / TRIMS_PER_CAPACITY) {
    kd_cache_trim();
    cache->added_bytes = 0;
  }
}

gboolean kd_cache_may_include_outside(const KdCache *cache) {
  return cache->may_include_outside;
}
