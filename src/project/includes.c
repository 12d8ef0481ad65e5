#include "project/includes.h"

#include "base/text.h"
#include "space/parameter.h"

#define GAP "(?:[ \\t]|/\\*[^*]*+\\*/)*+"
#define NAME "(?|\"([^\"\\n]{1,4096}+)\"|<([^<>\\n]{1,4096}+)>)"

/* Conditionals and comments are not heeded. A directive with no name is a computed one. */
static const char DIRECTIVE[] =
    "(?|(?:#" GAP "(?:include_next|include|import|embed)\\b|__has_include(?:_next)?" GAP
    "\\()" GAP NAME "?|(?im:^[ \\t]*+include)[ \\t]*+['\"]([^'\"\\n]++))";
/* Looks ahead only, so that a stray quote cannot swallow the start of a name. */
static const char ANY_NAME[] = "(?=" NAME ").";
/* Where a name may stand without quotes, for a macro to add them: #include STRING(tile.h). */
static const char MACRO_TEXT[] = "#" GAP "(?:include|define)\\b([^\\n]*+)";

typedef struct {
  char *path;
  KdReach reach;
  guint tried; /* how many of the computable names were looked for here */
} Folder;

typedef struct {
  KdFiles *files;
  KdNode node;
  GArray *folders; /* searched for every header */
  GRegex *directive;
  GRegex *any_name;
  GRegex *macro_text;
  GPtrArray *computable; /* names that a macro may bring to a directive */
  gboolean saw_computed;
} Search;

static void folder_clear(gpointer data) {
  g_free(((Folder *)data)->path);
}

static GArray *folders_new(void) {
  GArray *folders = g_array_new(FALSE, FALSE, sizeof(Folder));
  g_array_set_clear_func(folders, folder_clear);
  return folders;
}

static KdReach reach_of(const char *name, KdReach from) {
  return g_path_is_absolute(name) ? (KdReach){.is_absolute = TRUE} : from;
}

static void add_folder(Search *search, GArray *folders, const char *name) {
  Folder folder = {kd_project_resolve(search->files->project, name),
                   reach_of(name, (KdReach){.is_sent = TRUE})};
  if (folder.reach.is_sent)
    kd_files_cover(search->files, search->files->folder, name);
  g_array_append_val(folders, folder);
}

static void add_if_present(Search *search, const Folder *folder, const char *name,
                           gboolean is_source) {
  g_autofree char *path = g_canonicalize_filename(name, folder->path);
  KdReach reach = reach_of(name, folder->reach);
  if (reach.is_sent ? !kd_project_has_file(search->files->project, path)
                    : !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return;
  if (reach.is_sent)
    kd_files_cover(search->files, folder->path, name);
  guint known_files = search->files->found->len;
  const KdFile *file = kd_files_add(search->files, path, reach, is_source, search->node);
  if (search->files->found->len > known_files)
    kd_file_check_encoding(file, search->node, FALSE);
}

static void add_from_each(Search *search, const GArray *folders, const char *name,
                          gboolean is_source) {
  for (guint i = 0; i < folders->len; i++)
    add_if_present(search, &g_array_index(folders, Folder, i), name, is_source);
}

/* The first group of each match, which is empty where it took no part. */
static GPtrArray *find_names(const GRegex *regex, const char *text) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    char *name = g_match_info_fetch(match, 1);
    g_ptr_array_add(names, name ? name : g_strdup(""));
  }
  return names;
}

/* The file's text with continued lines joined. */
static char *logical_text(const KdFile *file) {
  gsize size = 0;
  const char *raw = g_bytes_get_data(file->contents, &size);
  GString *text = g_string_sized_new(size);
  for (gsize i = 0; i < size; i++) {
    gsize line_end = i + 1 + (i + 1 < size && raw[i + 1] == '\r');
    if (raw[i] == '\\' && line_end < size && raw[line_end] == '\n')
      i = line_end;
    else
      g_string_append_c(text, raw[i] ? raw[i] : ' ');
  }
  return g_string_free(text, FALSE);
}

static GPtrArray *find_names_in_file(const GRegex *regex, const KdFile *file) {
  g_autofree char *text = file->is_source ? logical_text(file) : g_strdup("");
  return find_names(regex, text);
}

static Folder folder_of(const KdFile *file) {
  return (Folder){g_path_get_dirname(file->path), file->reach};
}

static gboolean is_searched(const Search *search, const Folder *folder) {
  for (guint i = 0; i < search->folders->len; i++) {
    const Folder *other = &g_array_index(search->folders, Folder, i);
    if (g_str_equal(other->path, folder->path) && other->reach.is_sent == folder->reach.is_sent)
      return TRUE;
  }
  return FALSE;
}

static void follow_directives(Search *search, const KdFile *file) {
  g_autoptr(GPtrArray) names = find_names_in_file(search->directive, file);
  Folder own = folder_of(file);
  gboolean computes = FALSE;
  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    computes |= !*name;
    add_if_present(search, &own, name, TRUE);
    add_from_each(search, search->folders, name, TRUE);
  }
  search->saw_computed |= computes;
  if (computes && !is_searched(search, &own))
    g_array_append_val(search->folders, own);
  else
    folder_clear(&own);
}

static void add_computable(Search *search, const char *text) {
  g_ptr_array_add(search->computable, g_strdup(text));
  g_ptr_array_extend_and_steal(search->computable, find_names(search->any_name, text));
}

/* What follows one of `flags` in the option at `index`, or else the next option. */
static const char *flag_value(const GPtrArray *options, guint index, const char *const *flags) {
  const char *option = options->pdata[index];
  for (; *flags; flags++) {
    if (!g_str_has_prefix(option, *flags))
      continue;
    const char *rest = option + strlen(*flags);
    if (*rest)
      return rest + (*rest == '=');
    return index + 1 < options->len ? options->pdata[index + 1] : NULL;
  }
  return NULL;
}

/* An object, a library or a further source may stand alone, or within -Wl,A,B or --flag=FILE. */
static void add_named_files(Search *search, const char *option) {
  static const char LINKED[] = "\\.(o|obj|a|lib|cubin|fatbin|bc|spv|mod|so(\\.[0-9]+)*)$";
  g_auto(GStrv) parts = g_strsplit_set(option, ",=@", -1);
  const Folder *project = &g_array_index(search->folders, Folder, 0);
  for (char **part = parts; *part; part++)
    add_if_present(search, project, *part, !g_regex_match_simple(LINKED, *part, 0, 0));
}

static void read_options(Search *search, const GPtrArray *options) {
  g_autoptr(GArray) library_folders = folders_new();
  for (guint i = 0; i < options->len; i++) {
    const char *headers = flag_value(
        options, i, KD_STRV("-I", "-iquote", "-isystem", "-idirafter", "--include-path"));
    const char *libraries = flag_value(options, i, KD_STRV("-L"));
    if (headers || libraries)
      add_folder(search, headers ? search->folders : library_folders,
                 headers ? headers : libraries);
  }
  for (guint i = 0; i < options->len; i++) {
    const char *header = flag_value(options, i, KD_STRV("-include", "-imacros", "--pre-include"));
    const char *library = flag_value(options, i, KD_STRV("-l"));
    const char *define = flag_value(options, i, KD_STRV("-D"));
    if (header) {
      add_from_each(search, search->folders, header, TRUE);
    } else if (library) {
      g_autofree char *shared = g_strdup_printf("lib%s.so", library);
      g_autofree char *archive = g_strdup_printf("lib%s.a", library);
      add_from_each(search, library_folders, *library == ':' ? library + 1 : shared, FALSE);
      add_from_each(search, library_folders, archive, FALSE);
    } else if (define) {
      add_computable(search, strchr(define, '=') ? strchr(define, '=') + 1 : "");
    } else {
      add_named_files(search, options->pdata[i]);
    }
  }
}

/* The variables' text is part of the toolchain, which says nothing of what the folders hold. */
static void read_environment(Search *search) {
  for (const char *const *name = KD_STRV("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"); *name;
       name++) {
    g_auto(GStrv) folders = g_strsplit(g_getenv(*name) ?: "", G_SEARCHPATH_SEPARATOR_S, -1);
    for (char **folder = folders; *folder; folder++)
      add_folder(search, search->folders, *folder);
  }
}

static void read_values(Search *search, const GPtrArray *parameters) {
  for (guint i = 0; i < parameters->len; i++) {
    const KdParameter *parameter = parameters->pdata[i];
    for (KdChoice choice = 0; choice < parameter->values->len; choice++) {
      const KdValue *value = kd_parameter_value(parameter, choice);
      if (value->kind == KD_VALUE_STRING)
        add_computable(search, value->string);
    }
  }
}

static void try_computable(Search *search, GCancellable *cancellable) {
  for (guint i = 0; i < search->folders->len; i++) {
    Folder *folder = &g_array_index(search->folders, Folder, i);
    while (folder->tried < search->computable->len && !g_cancellable_is_cancelled(cancellable))
      add_if_present(search, folder, search->computable->pdata[folder->tried++], TRUE);
  }
}

static void harvest_names(Search *search, const KdFile *file) {
  g_ptr_array_extend_and_steal(search->computable, find_names_in_file(search->any_name, file));
  g_autoptr(GPtrArray) lines = find_names_in_file(search->macro_text, file);
  for (guint i = 0; i < lines->len; i++) {
    g_auto(GStrv) words = g_strsplit_set(lines->pdata[i], "(), \t\r", -1);
    for (char **word = words; *word; word++)
      if (strchr(*word, '.'))
        g_ptr_array_add(search->computable, g_strdup(*word));
  }
}

/* Each round may find files that bring new directives, names or folders. */
static void follow_all(Search *search, GCancellable *cancellable) {
  const GPtrArray *found = search->files->found;
  guint followed = 0;
  guint harvested = 0;
  while (followed < found->len && !g_cancellable_is_cancelled(cancellable)) {
    follow_directives(search, found->pdata[followed++]);
    if (followed < found->len || !search->saw_computed)
      continue;
    for (; harvested < followed; harvested++)
      harvest_names(search, found->pdata[harvested]);
    try_computable(search, cancellable);
  }
}

void kd_includes_follow(KdFiles *files, const KdFile *kernel, const GPtrArray *options,
                        const GPtrArray *parameters, KdNode node, GCancellable *cancellable) {
  g_autoptr(GArray) folders = folders_new();
  g_autoptr(GRegex) directive = g_regex_new(DIRECTIVE, G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) any_name = g_regex_new(ANY_NAME, G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) macro_text = g_regex_new(MACRO_TEXT, G_REGEX_RAW, 0, NULL);
  g_autoptr(GPtrArray) computable = g_ptr_array_new_with_free_func(g_free);
  Search search = {files, node, folders, directive, any_name, macro_text, computable};
  add_folder(&search, folders, ".");
  if (kernel) {
    Folder kernels = folder_of(kernel);
    g_array_append_val(folders, kernels);
  }
  read_environment(&search);
  read_options(&search, options);
  read_values(&search, parameters);
  follow_all(&search, cancellable);
}
