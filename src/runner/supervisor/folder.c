#include "runner/supervisor/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/tree.h"
#include "runner/worker.h"

#define FOLDER_PREFIX "kdyno-runner-"

struct KdFolder {
  char *path;
  int lock;
};

static gboolean fail_to_write(const char *path, GError **error) {
  return kd_fail(
      error, KD_ERROR_RUNNER,
      _("The runner could not write %s: %s. If its disk is full, set TMPDIR to another folder."),
      path, g_strerror(errno));
}

static void remove_if_abandoned(const char *path) {
  struct stat status;
  if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
    return;
  g_autofree char *lock_path = g_build_filename(path, KD_RUNNER_LOCK, NULL);
  int lock = open(lock_path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  if (lock < 0)
    return;
  if (flock(lock, LOCK_EX | LOCK_NB) == 0)
    kd_tree_remove(path);
  close(lock);
}

static void sweep(const char *parent) {
  g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    if (g_str_has_prefix(name, FOLDER_PREFIX)) {
      g_autofree char *path = g_build_filename(parent, name, NULL);
      remove_if_abandoned(path);
    }
  }
}

/* The file gets its name only once locked, so that no sweep finds a new folder unlocked. On a file
 * system without locks it never does, and the folder is safe from sweeps. */
static gboolean take_lock(KdFolder *folder, GError **error) {
  g_autofree char *path = g_build_filename(folder->path, KD_RUNNER_LOCK, NULL);
  g_autofree char *draft = g_strconcat(path, ".new", NULL);
  folder->lock = open(draft, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (folder->lock < 0 || (flock(folder->lock, LOCK_EX) == 0 && rename(draft, path) != 0))
    return fail_to_write(path, error);
  return TRUE;
}

static gboolean make_directories(const char *path, GError **error) {
  return g_mkdir_with_parents(path, 0700) == 0 || fail_to_write(path, error);
}

static gboolean furnish(const KdFolder *folder, GError **error) {
  static const char *const names[] = {"files", "builds", "recorded", "arrays", "headers", "tmp"};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *path = g_build_filename(folder->path, names[i], NULL);
    if (!make_directories(path, error))
      return FALSE;
  }
  return TRUE;
}

KdFolder *kd_folder_new(GError **error) {
  g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
  sweep(parent);
  g_autofree char *path = g_build_filename(parent, FOLDER_PREFIX "XXXXXX", NULL);
  if (!g_mkdtemp(path)) {
    g_set_error(error, KD_ERROR, KD_ERROR_RUNNER,
                _("The runner could not make a folder in %s: %s. Set TMPDIR to a writable folder."),
                parent, g_strerror(errno));
    return NULL;
  }
  KdFolder *folder = g_new0(KdFolder, 1);
  folder->path = g_steal_pointer(&path);
  if (!take_lock(folder, error) || !furnish(folder, error))
    g_clear_pointer(&folder, kd_folder_free);
  return folder;
}

void kd_folder_free(KdFolder *folder) {
  kd_tree_remove(folder->path);
  if (folder->lock >= 0)
    close(folder->lock);
  /* NFS keeps a stand-in for an open file, and so the folder, until the file is closed. */
  rmdir(folder->path);
  g_free(folder->path);
  g_free(folder);
}

const char *kd_folder_get_path(const KdFolder *folder) {
  return folder->path;
}

gboolean kd_folder_reset(KdFolder *folder, gboolean keeps_files, GError **error) {
  /* Devices may be being listed, which needs "tmp". */
  static const char *const lasting[] = {KD_RUNNER_LOCK, KD_RUNNER_LOCK ".new", "tmp", NULL};
  static const char *const from_files[] = {"files", "shared", "headers", NULL};
  g_autoptr(GDir) entries = g_dir_open(folder->path, 0, error);
  if (!entries)
    return FALSE;
  for (const char *name; (name = g_dir_read_name(entries));) {
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    if (g_strv_contains(lasting, name) || (keeps_files && g_strv_contains(from_files, name)))
      continue;
    kd_tree_remove(path);
  }
  return furnish(folder, error);
}

static char *locate_file(const KdFolder *folder, const char *name, GError **error) {
  g_autofree char *enclosed = g_strconcat("/", name, "/", NULL);
  if (g_path_is_absolute(name) || strstr(enclosed, "/../")) {
    g_set_error(error, KD_ERROR, KD_ERROR_RUNNER,
                _("The runner refuses the name “%s”: it must be relative, without “..”."), name);
    return NULL;
  }
  return g_build_filename(folder->path, "files", name, NULL);
}

static gboolean append(const char *path, const void *data, gsize size, GError **error) {
  g_autofree char *parent = g_path_get_dirname(path);
  if (!make_directories(parent, error))
    return FALSE;
  FILE *file = fopen(path, "ae");
  if (!file)
    return fail_to_write(path, error);
  gboolean written = size == 0 || fwrite(data, 1, size, file) == size;
  return (fclose(file) == 0 && written) || fail_to_write(path, error);
}

gboolean kd_folder_append(KdFolder *folder, const KdFilePart *part, GError **error) {
  g_autofree char *path = locate_file(folder, part->name, error);
  return path &&
         append(path, g_bytes_get_data(part->data, NULL), g_bytes_get_size(part->data), error);
}

gboolean kd_folder_add_directory(KdFolder *folder, const char *name, GError **error) {
  g_autofree char *path = locate_file(folder, name, error);
  return path && make_directories(path, error);
}

static char *locate_build(const KdFolder *folder, guint id) {
  return g_strdup_printf("%s/builds/%u", folder->path, id);
}

gboolean kd_folder_add_build(KdFolder *folder, guint id, const KdSchedule *schedule,
                             GError **error) {
  g_autofree char *build = locate_build(folder, id);
  g_autofree char *path = g_build_filename(build, KD_SCHEDULE_FILE, NULL);
  g_autofree char *text = kd_record_to_text(&kd_schedule_type, schedule);
  kd_tree_remove(build);
  return append(path, text, strlen(text), error);
}

void kd_folder_remove_build(KdFolder *folder, guint id) {
  g_autofree char *build = locate_build(folder, id);
  kd_tree_remove(build);
}

gboolean kd_folder_send_arrays(KdFolder *folder, KdChannel *tuner, guint id, GError **error) {
  g_autofree char *arrays = g_build_filename(folder->path, "arrays", NULL);
  g_autoptr(GDir) entries = g_dir_open(arrays, 0, error);
  if (!entries)
    return FALSE;
  for (const char *name; (name = g_dir_read_name(entries));) {
    g_autofree char *path = g_build_filename(arrays, name, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
      return FALSE;
    unlink(path);
    g_autoptr(GBytes) contents = g_mapped_file_get_bytes(file);
    kd_channel_send_file(tuner, id, name, contents);
  }
  return TRUE;
}
