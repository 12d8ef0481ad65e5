#include "propose/reading/expansion.h"

#include <glib/gi18n.h>

#include "base/error.h"
#include "propose/reading/macros.h"
#include "propose/reading/names.h"
#include "propose/reading/outline.h"
#include "propose/reading/shader.h"
#include "source/code.h"
#include "source/conditions.h"
#include "source/flags.h"
#include "source/includes.h"
#include "source/saved.h"

enum {
  MOST_FILES = 64,
  MOST_INCLUDES = 1024,
  MOST_KIB = 512, /* of all files together */
  MOST_GUARDS = 4,
  MOST_CASES = 32,
  MOST_SEARCHES = 64, /* of the whole file, for the tests of a name */
  MOST_LEVELS_UP = 5, /* in search of a header */
};

typedef struct {
  gboolean is_live, was_taken;
  const char *guard;   /* the macro that would make it live */
  const char *missing; /* the macro whose absence does */
} Branch;

typedef struct {
  const KdProject *project;
  KdLanguage language;
  KdExpansion *result;
  KdMacros macros;
  GPtrArray *folders;
  GArray *branches;     /* the first is the whole source */
  GArray *pending;      /* tokens since the last directive */
  GHashTable *guarded;  /* from a name that a dead branch declares, to that branch's guard */
  GHashTable *declared; /* the names of live macros and typedefs */
  GHashTable *searched; /* the names whose tests have been looked for */
  const char *code;     /* of the kernel's file */
  gsize n_bytes;
  guint n_includes;
} Reader;

static gboolean read_file(Reader *reader, const char *path, GError **error);

static Branch *get_branch(const Reader *reader) {
  return &g_array_index(reader->branches, Branch, reader->branches->len - 1);
}

static gboolean is_defined(const Reader *reader, const char *name) {
  return g_hash_table_contains(reader->macros.definitions, name) ||
         g_hash_table_contains(reader->result->numbers, name);
}

static KdNamedNumber *add_number(Reader *reader, KdNamedNumber number) {
  KdNamedNumber *added = g_memdup2(&number, sizeof number);
  g_hash_table_replace(reader->result->numbers, (char *)number.name, added);
  return added;
}

static void note_use(Reader *reader, const KdToken *name, gboolean is_pragma) {
  KdDirectiveUse use = {name->text, reader->result->tokens->len, is_pragma, name->source > 0};
  g_array_append_val(reader->result->uses, use);
}

/* How the conditions of the kernel's file use a name. */
typedef struct {
  guint32 cases; /* 0 unless they only ask whether it is true, or equal to small numbers */
  gint64 first;  /* the first number that it is to equal, or -1 */
} Tests;

static Tests find_tests(Reader *reader, const char *name) {
  if (g_hash_table_size(reader->searched) == MOST_SEARCHES ||
      !g_hash_table_add(reader->searched, (char *)name))
    return (Tests){0, -1};
  g_autofree char *pattern = g_strdup_printf(
      "^[ \\t]*#[ \\t]*(?:el)?if\\b.{0,200}?([-+*/%%<>][ \\t(]*)?\\b\\Q%s\\E\\b[ \\t)]*"
      "(?:[=!]=[ \\t]*(\\d{1,9})|([-+*/%%<>]))?",
      name);
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  if (!regex)
    return (Tests){0, -1};
  g_autoptr(GMatchInfo) match = NULL;
  Tests tests = {0, -1};
  for (g_regex_match(regex, reader->code, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *before = g_match_info_fetch(match, 1);
    g_autofree char *number = g_match_info_fetch(match, 2);
    if (g_match_info_get_match_count(match) > 3 || (before && *before))
      return (Tests){0, tests.first};
    gint64 value = number && *number ? g_ascii_strtoll(number, NULL, 10) : 0;
    tests.first = tests.first < 0 && value > 0 ? value : tests.first;
    if (value >= MOST_CASES)
      return (Tests){0, tests.first};
    tests.cases |= 1U << value;
  }
  tests.cases |= tests.cases & (tests.cases - 1) ? 0 : 3;
  return tests;
}

static KdNamedNumber *add_open(Reader *reader, const char *name) {
  Tests tests = kd_name_is(name, "\\w*(?:block|tile)_?(?:size|dim)\\w*") ? (Tests){0, -1}
                                                                         : find_tests(reader, name);
  gint64 value = tests.cases       ? g_bit_nth_lsf(tests.cases, -1)
                 : tests.first > 0 ? tests.first
                                   : kd_name_guess_value(name, reader->result->axes);
  return add_number(reader, (KdNamedNumber){name, value, KD_ORIGIN_OPEN, tests.cases});
}

static gint64 look_up(Reader *reader, const KdToken *name) {
  KdNamedNumber *number = g_hash_table_lookup(reader->result->numbers, name->text);
  gboolean is_open = !number && name->source == 0 && *name->text != '_' &&
                     (kd_name_is_open(name->text) || kd_name_is(name->text, "(?-i)[a-z]+_[a-z_]+"));
  if (is_open) {
    number = add_open(reader, name->text);
  } else if (number && !number->cases && name->source == 0 && number->value < MOST_CASES &&
             (!kd_name_is(name->text, KD_TUNING_NAMES) || number->value <= 1)) {
    number->cases = find_tests(reader, name->text).cases;
  }
  if (number)
    note_use(reader, name, FALSE);
  return number ? number->value : kd_token_is(name, "true");
}

static gboolean decide(Reader *reader, KdTokenRange words, Branch *branch) {
  g_autoptr(GArray) asked = g_array_new(FALSE, FALSE, sizeof(KdToken));
  g_autoptr(GArray) expanded = g_array_new(FALSE, FALSE, sizeof(KdToken));
  for (const KdToken *at = words.at; at < words.end; at++) {
    KdToken token = *at;
    gboolean has_brackets = at + 3 < words.end && kd_token_is(at + 1, "(");
    if (kd_token_is(at, "defined") && at + 1 < words.end) {
      const char *name = at[1 + has_brackets].text;
      const char **role =
          at > words.at && kd_token_is(at - 1, "!") ? &branch->missing : &branch->guard;
      *role = *role ?: name;
      token.text = is_defined(reader, name) ? "1" : "0";
      at += has_brackets ? 3 : 1;
    }
    g_array_append_val(asked, token);
  }
  kd_macros_expand(&reader->macros, kd_range_of(asked), expanded);
  g_autoptr(GString) code = g_string_new(NULL);
  for (KdTokenRange rest = kd_range_of(expanded); rest.at < rest.end; rest.at++) {
    gint64 number = 0;
    if (kd_token_is_word(rest.at))
      g_string_append_printf(code, " %" G_GINT64_FORMAT, look_up(reader, rest.at));
    else if (kd_range_read_number((KdTokenRange){rest.at, rest.at + 1}, &number))
      g_string_append_printf(code, " %" G_GINT64_FORMAT, number);
    else
      g_string_append_printf(code, " %s", rest.at->text);
  }
  g_autoptr(GHashTable) none = g_hash_table_new(g_str_hash, g_str_equal);
  return kd_condition_decide(code->str, none) == KD_CONDITION_TRUE;
}

static void enter_branch(Reader *reader, const KdToken *keyword, KdTokenRange words) {
  if (g_str_has_prefix(keyword->text, "if"))
    g_array_append_vals(reader->branches, &(Branch){0}, 1);
  if (reader->branches->len == 1)
    return;
  Branch *branch = get_branch(reader);
  *branch = (Branch){.was_taken = branch->was_taken};
  if (branch->was_taken || !branch[-1].is_live)
    return;
  if (g_str_has_suffix(keyword->text, "def") && words.at < words.end) {
    gboolean wants_absence = g_str_has_suffix(keyword->text, "ndef");
    *(wants_absence ? &branch->missing : &branch->guard) = words.at->text;
    branch->is_live = is_defined(reader, words.at->text) != wants_absence;
  } else {
    branch->is_live = kd_token_is(keyword, "else") || decide(reader, words, branch);
  }
  branch->was_taken = branch->is_live;
}

static void note_declared(Reader *reader, const char *name) {
  const Branch *branch = get_branch(reader);
  if (branch->is_live)
    g_hash_table_add(reader->declared, (char *)name);
  else if (branch->guard && *branch->guard != '_' && !g_hash_table_contains(reader->guarded, name))
    g_hash_table_insert(reader->guarded, (char *)name, (char *)branch->guard);
}

static void define(Reader *reader, KdTokenRange words) {
  const char *name = words.at->text, *missing = get_branch(reader)->missing;
  gint64 value = 0;
  g_hash_table_remove(reader->result->numbers, name);
  kd_macros_define(&reader->macros, words);
  if (!kd_range_read_number((KdTokenRange){words.at + 1, words.end}, &value) ||
      !words.at[1].follows_space)
    return;
  /* Every build defines kernel_tuner, and so skips such defaults. */
  add_number(reader, (KdNamedNumber){name, value,
                                     g_strcmp0(missing, "kernel_tuner") == 0 ? KD_ORIGIN_OPEN
                                     : g_strcmp0(missing, name) == 0         ? KD_ORIGIN_DEFAULTED
                                                                             : KD_ORIGIN_FIXED});
}

static gboolean read_from(Reader *reader, const char *folder, const char *name) {
  g_autofree char *path = g_canonicalize_filename(name, folder);
  return kd_project_has_file(reader->project, path) && read_file(reader, path, NULL);
}

/* In the folders where projects usually keep what their kernels share. */
static gboolean read_nearby(Reader *reader, const char *name) {
  g_autofree char *above = g_path_get_dirname(reader->result->paths->pdata[0]);
  for (guint level = 0; level <= MOST_LEVELS_UP && strlen(above) > 1; level++) {
    for (const char *const *below =
             KD_STRV(".", "include", "inc", "common", "Common", "utilities", "utils", "common/inc");
         *below; below++) {
      g_autofree char *folder = g_canonicalize_filename(*below, above);
      g_autofree char *path = g_canonicalize_filename(name, folder);
      if (kd_project_has_file(reader->project, path)) {
        g_ptr_array_add(reader->folders, g_strdup(folder));
        g_ptr_array_add(reader->result->folders, g_steal_pointer(&folder));
        return read_file(reader, path, NULL);
      }
    }
    char *parent = g_path_get_dirname(above);
    g_free(above);
    above = parent;
  }
  return FALSE;
}

static void include(Reader *reader, const char *line, const char *path) {
  g_autoptr(GArray) includes = kd_includes_find(line);
  if (includes->len == 0 || !*g_array_index(includes, KdInclude, 0).name)
    return;
  const KdInclude *header = &g_array_index(includes, KdInclude, 0);
  g_autofree char *beside = g_path_get_dirname(path);
  g_autofree char *system = g_build_filename("/usr/include", header->name, NULL);
  gboolean is_own = !kd_includes_is_library(header->name) &&
                    reader->result->paths->len < MOST_FILES && reader->n_bytes <= MOST_KIB << 10 &&
                    reader->n_includes++ < MOST_INCLUDES;
  if (is_own && header->kind == KD_INCLUDE_QUOTED && read_from(reader, beside, header->name))
    return;
  for (guint i = 0; is_own && i < reader->folders->len; i++)
    if (read_from(reader, reader->folders->pdata[i], header->name))
      return;
  if (!is_own || g_file_test(system, G_FILE_TEST_EXISTS) || !read_nearby(reader, header->name))
    reader->result->has_unread_headers = TRUE;
}

static void flush(Reader *reader) {
  kd_macros_expand(&reader->macros, kd_range_of(reader->pending), reader->result->tokens);
  g_array_set_size(reader->pending, 0);
}

static void read_directive(Reader *reader, KdTokenRange words, const char *line, const char *path) {
  const KdToken *keyword = words.at++;
  gboolean is_live = get_branch(reader)->is_live;
  flush(reader);
  if (KD_TOKEN_IS_ANY(keyword, "if", "ifdef", "ifndef", "elif", "else")) {
    enter_branch(reader, keyword, words);
  } else if (kd_token_is(keyword, "endif")) {
    g_array_set_size(reader->branches, MAX(reader->branches->len - 1, 1));
  } else if (words.at == words.end) {
    return;
  } else if (kd_token_is(keyword, "define")) {
    note_declared(reader, words.at->text);
    if (is_live)
      define(reader, words);
  } else if (is_live && kd_token_is(keyword, "undef")) {
    g_hash_table_remove(reader->macros.definitions, words.at->text);
    g_hash_table_remove(reader->result->numbers, words.at->text);
  } else if (is_live && kd_token_is(keyword, "include")) {
    include(reader, line, path);
  } else if (is_live && kd_token_is(keyword, "pragma") && kd_range_contains(words, "unroll")) {
    for (words.at++; words.at < words.end; words.at++)
      if (kd_token_is_word(words.at) && !kd_token_is(words.at, "unroll"))
        note_use(reader, words.at, TRUE);
  }
}

static void read_lines(Reader *reader, const char *text, const char *code, const char *path) {
  KdToken place = {.line = 1, .source = (guint16)(reader->result->paths->len - 1)};
  for (gsize start = 0, length = 0; code[start]; start += length + (code[start + length] != 0)) {
    for (length = 0; code[start + length] && code[start + length] != '\n';)
      length++;
    g_autofree char *line = g_strndup(code + start, length);
    g_autoptr(GArray) tokens = kd_macros_split(&reader->macros, line, place);
    KdTokenRange words = kd_range_of(tokens);
    place.line += 1 + kd_code_count_lines(text, start, start + length);
    if (tokens->len > 1 && kd_token_is(words.at, "#")) {
      g_autofree char *written = g_strndup(text + start, length);
      read_directive(reader, (KdTokenRange){words.at + 1, words.end}, written, path);
      continue;
    }
    if (tokens->len > 2 && KD_TOKEN_IS_ANY(words.at, "typedef", "}"))
      note_declared(reader, words.end[-2].text);
    if (get_branch(reader)->is_live)
      g_array_append_vals(reader->pending, tokens->data, tokens->len);
  }
  flush(reader);
}

static guint count_axes(const char *code, KdLanguage language) {
  for (guint axis = 2; axis > 0 && !kd_language_is_host(language); axis--) {
    g_autofree char *pattern = g_strdup_printf(
        "(?:threadIdx|blockIdx|gl_\\w+ID)\\s*\\.\\s*%c|get_(?:global|group|local)_id\\s*\\(\\s*%u",
        'x' + axis, axis);
    if (g_regex_match_simple(pattern, code, G_REGEX_RAW, 0))
      return axis + 1;
  }
  return !kd_language_is_host(language);
}

static gboolean read_file(Reader *reader, const char *path, GError **error) {
  GPtrArray *paths = reader->result->paths;
  if (g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
    return TRUE;
  g_autoptr(GBytes) whole = kd_project_read_file(reader->project, path, error);
  if (!whole)
    return FALSE;
  gsize size = g_bytes_get_size(whole);
  reader->n_bytes += size;
  if (reader->n_bytes > MOST_KIB << 10) {
    g_autofree char *name = g_filename_display_basename(path);
    return kd_fail(error, KD_ERROR_INPUT,
                   _("%s is over %d KiB, which is too much to propose a project from. Move the "
                     "kernel to a file of its own."),
                   name, MOST_KIB);
  }
  gboolean is_spirv = kd_language_is_shader(reader->language) && g_str_has_suffix(path, ".spv");
  g_autofree char *written =
      is_spirv ? kd_shader_outline_spirv(whole, error) : kd_saved_source_read(whole, path, error);
  if (!written && is_spirv) {
    g_autofree char *name = g_filename_display_basename(path);
    g_prefix_error(error, "%s: ", name);
  }
  if (!written)
    return FALSE;
  g_autofree char *text = kd_language_has_syntax(reader->language, KD_SYNTAX_C)
                              ? kd_code_unwrap(written)
                              : kd_outline_write(written, reader->language);
  g_autofree char *code = kd_code_strip(text, FALSE);
  if (paths->len == 0) {
    reader->code = code;
    reader->result->axes = count_axes(code, reader->language);
  }
  g_ptr_array_add(paths, g_strdup(path));
  read_lines(reader, text, code, path);
  return TRUE;
}

static void predefine(Reader *reader, const char *definition) {
  g_autofree char *line = g_strconcat(definition, strchr(definition, '=') ? "" : "=1", NULL);
  *strchr(line, '=') = ' ';
  g_autoptr(GArray) words = kd_macros_split(&reader->macros, line, (KdToken){0});
  if (words->len)
    kd_macros_define(&reader->macros, kd_range_of(words));
}

static void apply_options(Reader *reader, const GPtrArray *options) {
  static const char *const by_language[KD_N_LANGUAGES][4] = {
      [KD_LANGUAGE_OPENCL] = {"__OPENCL_VERSION__=120", "cl_khr_fp64"},
      [KD_LANGUAGE_CUDA] = {"__CUDACC__", "__CUDA_ARCH__=800", "__cplusplus=201703"},
      [KD_LANGUAGE_VULKAN] = {"VULKAN=100"},
      [KD_LANGUAGE_C] = {"__GNUC__=12", "__linux__"},
      [KD_LANGUAGE_CPP] = {"__GNUC__=12", "__linux__", "__cplusplus=201703"},
  };
  for (const char *const *name = by_language[reader->language]; *name; name++)
    predefine(reader, *name);
  g_autoptr(GPtrArray) defines = kd_flags_list_values(options, KD_STRV("-D"));
  g_autoptr(GPtrArray) folders = kd_flags_list_values(options, KD_STRV("-I"));
  for (guint i = 0; i < defines->len; i++)
    predefine(reader, defines->pdata[i]);
  for (guint i = 0; i < reader->result->guards->len; i++)
    predefine(reader, reader->result->guards->pdata[i]);
  for (guint i = 0; i < folders->len; i++)
    g_ptr_array_add(reader->folders, kd_project_resolve(reader->project, folders->pdata[i]));
}

/* The guard of the first name that the code uses, and that only a dead branch declares. */
static const char *find_guard(const Reader *reader) {
  for (KdTokenRange rest = kd_range_of(reader->result->tokens); rest.at < rest.end; rest.at++) {
    const char *guard = g_hash_table_lookup(reader->guarded, rest.at->text);
    gboolean may_be_built_in = rest.at + 1 < rest.end && kd_token_is(rest.at + 1, "(");
    if (guard && !may_be_built_in && !g_hash_table_contains(reader->declared, rest.at->text) &&
        (!reader->result->has_unread_headers || kd_name_is_open(rest.at->text)))
      return guard;
  }
  return NULL;
}

static gboolean read_all(KdExpansion *result, const KdProject *project, const char *path,
                         KdLanguage language, const GPtrArray *options, GError **error) {
  g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(Branch));
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(KdToken));
  g_autoptr(GHashTable) guarded = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) declared = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) searched = g_hash_table_new(g_str_hash, g_str_equal);
  KdMacros macros = kd_macros_new(result->numbers, result->strings);
  Reader reader = {project,  language, result,  macros,   folders,
                   branches, pending,  guarded, declared, searched};
  g_array_append_vals(branches, &(Branch){.is_live = TRUE}, 1);
  apply_options(&reader, options);
  gboolean ok = read_file(&reader, path, error);
  g_hash_table_unref(macros.definitions);
  const char *guard = ok && result->guards->len < MOST_GUARDS ? find_guard(&reader) : NULL;
  if (!guard)
    return ok;
  g_ptr_array_add(result->guards, (char *)guard);
  g_array_set_size(result->tokens, 0);
  g_array_set_size(result->uses, 0);
  g_ptr_array_set_size(result->paths, 0);
  g_ptr_array_set_size(result->folders, 0);
  g_hash_table_remove_all(result->numbers);
  return read_all(result, project, path, language, options, error);
}

KdExpansion *kd_expansion_new(const KdProject *project, const char *path, KdLanguage language,
                              const GPtrArray *options, GError **error) {
  enum { STRING_BLOCK_BYTES = 4096 };
  g_autoptr(KdExpansion) result = g_new(KdExpansion, 1);
  *result = (KdExpansion){g_array_new(FALSE, FALSE, sizeof(KdToken)),
                          g_ptr_array_new_with_free_func(g_free),
                          g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                          g_array_new(FALSE, FALSE, sizeof(KdDirectiveUse)),
                          g_ptr_array_new_with_free_func(g_free),
                          g_ptr_array_new(),
                          .strings = g_string_chunk_new(STRING_BLOCK_BYTES)};
  if (!read_all(result, project, path, language, options, error))
    return NULL;
  kd_tokens_match_brackets(result->tokens);
  if (kd_language_is_shader(language))
    kd_shader_rewrite(result);
  for (guint i = 0; i < KD_EXPANSION_PADDING; i++)
    g_array_append_vals(result->tokens, &(KdToken){.text = ";"}, 1);
  return g_steal_pointer(&result);
}

void kd_expansion_free(KdExpansion *expansion) {
  g_array_unref(expansion->tokens);
  g_ptr_array_unref(expansion->paths);
  g_hash_table_unref(expansion->numbers);
  g_array_unref(expansion->uses);
  g_ptr_array_unref(expansion->folders);
  g_ptr_array_unref(expansion->guards);
  g_string_chunk_free(expansion->strings);
  g_free(expansion);
}
