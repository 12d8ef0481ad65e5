#include "project/options.h"

#include <glib/gi18n.h>

/* A formula's number stands between two of these, which shell quoting leaves alone. */
#define MARK "\x01"
/* Each is looked at for files that it may name. */
enum { MOST_FORMS = 4096 };

/* The brace that closes the expression at `at`, or NULL. */
static const char *find_closer(const char *at) {
  for (char quote = 0; *at; at++) {
    if (quote && *at == '\\' && at[1])
      at++;
    else if (quote && *at == quote)
      quote = 0;
    else if (!quote && (*at == '\'' || *at == '"'))
      quote = *at;
    else if (!quote && *at == '}')
      return at;
  }
  return NULL;
}

static char *mark_formulas(KdNode item, const char *text, KdOptions *options, KdScope *scope) {
  g_autoptr(GString) marked = g_string_new(NULL);
  for (const char *at = text; *at; at++) {
    gboolean is_brace = *at == '{' || *at == '}';
    if (!is_brace || at[1] == *at) {
      g_string_append_c(marked, *at == *MARK ? ' ' : *at);
      at += is_brace;
      continue;
    }
    const char *closer = *at == '{' ? find_closer(at + 1) : NULL;
    if (!closer) {
      kd_node_fail(item, _("a brace has no partner; write {{ or }} for a literal one"));
      return NULL;
    }
    g_autofree char *source = g_strstrip(g_strndup(at + 1, closer - at - 1));
    KdFormula *formula =
        kd_scope_read_text(scope, item, source, (KdWanted){KD_WANT_ANYTHING}, NULL);
    if (!formula)
      return NULL;
    g_string_append_printf(marked, MARK "%u" MARK, options->formulas->len);
    g_ptr_array_add(options->formulas, formula);
    at = closer;
  }
  return g_string_free(g_steal_pointer(&marked), FALSE);
}

KdOptions kd_options_read(KdNode list, KdScope *scope) {
  KdOptions options = {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new()};
  for (KdNode item = kd_node_first_or_self(list); item.json; item = kd_node_next(item)) {
    const char *text = kd_node_text(item);
    g_autofree char *marked = text ? mark_formulas(item, text, &options, scope) : NULL;
    if (marked)
      kd_node_split_words(item, marked, options.words);
  }
  return options;
}

void kd_options_clear(KdOptions *options) {
  g_clear_pointer(&options->words, g_ptr_array_unref);
  g_clear_pointer(&options->formulas, g_ptr_array_unref);
}

gboolean kd_options_use_problem_size(const KdOptions *options) {
  for (guint i = 0; i < options->formulas->len; i++)
    if (((const KdFormula *)options->formulas->pdata[i])->uses_problem_size)
      return TRUE;
  return FALSE;
}

/* `parts` is a word split at its marks, so that the odd ones number formulas. */
static const KdFormula *formula_at(const KdOptions *options, char **parts, guint index) {
  return index % 2 ? options->formulas->pdata[g_ascii_strtoull(parts[index], NULL, 10)] : NULL;
}

static char *eval_word(const KdOptions *options, char **parts, const KdSlots *slots,
                       GError **error) {
  g_autoptr(GString) word = g_string_new(NULL);
  for (guint i = 0; parts[i]; i++) {
    const KdFormula *formula = formula_at(options, parts, i);
    g_auto(KdValue) value = {0};
    if (formula && !kd_formula_eval(formula, slots, &value, error))
      return NULL;
    g_autofree char *text = formula ? kd_value_to_define(&value) : NULL;
    g_string_append(word, text ? text : parts[i]);
  }
  return g_string_free(g_steal_pointer(&word), FALSE);
}

gboolean kd_options_eval(const KdOptions *options, const KdSlots *slots, GPtrArray *arguments,
                         GError **error) {
  for (guint i = 0; i < options->words->len; i++) {
    g_auto(GStrv) parts = g_strsplit(options->words->pdata[i], MARK, -1);
    g_autofree char *word = eval_word(options, parts, slots, error);
    if (!word)
      return FALSE;
    if (*word)
      g_ptr_array_add(arguments, g_steal_pointer(&word));
  }
  return TRUE;
}

static GArray *list_used(const KdOptions *options, char **parts, const GPtrArray *parameters) {
  GArray *used = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint position = 0; position < parameters->len; position++) {
    gboolean is_used = FALSE;
    for (guint i = 0; parts[i] && !is_used; i++)
      is_used = i % 2 && formula_at(options, parts, i)->depends_on[position];
    if (is_used)
      g_array_append_val(used, position);
  }
  return used;
}

/* Chooses the combination with that number. FALSE past the last. */
static gboolean choose(const GArray *used, const GPtrArray *parameters, guint number,
                       KdChoice *choices) {
  for (guint i = 0; i < used->len; i++) {
    guint position = g_array_index(used, guint, i);
    guint count = kd_parameters_get(parameters, position)->values->len;
    choices[position] = number % count;
    number /= count;
  }
  return number == 0;
}

/* FALSE if the word has too many forms. */
static gboolean add_forms(const KdOptions *options, const char *word, const KdLaunch *launch,
                          const KdValue *size, const KdSpaceReading *reading, GPtrArray *all) {
  const GPtrArray *parameters = reading->parameters;
  g_auto(GStrv) parts = g_strsplit(word, MARK, -1);
  g_autoptr(GArray) used = list_used(options, parts, parameters);
  g_autofree KdChoice *choices = g_memdup2(reading->baseline, parameters->len * sizeof *choices);
  g_autoptr(KdVariant) scratch = kd_variant_new();
  const char *before = all->len ? all->pdata[all->len - 1] : "";
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint number = 0; choose(used, parameters, number, choices); number++) {
    if (number == MOST_FORMS)
      return FALSE;
    g_autoptr(KdSlots) slots = kd_slots_new(parameters, choices);
    if (size)
      kd_slots_set_problem_size(slots, size);
    else
      kd_launch_eval(launch, slots, scratch, NULL);
    g_autofree char *form = eval_word(options, parts, slots, NULL);
    if (!form || !*form || g_hash_table_contains(seen, form))
      continue;
    if (g_hash_table_size(seen) > 0)
      g_ptr_array_add(all, g_strdup(before));
    g_hash_table_add(seen, form);
    g_ptr_array_add(all, g_steal_pointer(&form));
  }
  return TRUE;
}

GPtrArray *kd_options_list_all(const KdOptions *options, const KdLaunch *launch,
                               const KdValue *size, const KdSpaceReading *reading, KdNode node) {
  GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < options->words->len; i++) {
    const char *word = options->words->pdata[i];
    if (!strchr(word, *MARK))
      g_ptr_array_add(all, g_strdup(word));
    else if (!node.reader->first_error && !add_forms(options, word, launch, size, reading, all) &&
             !g_str_has_prefix(word, "-D"))
      kd_node_fail(node, _("an option is over the limit of %d combinations of values"), MOST_FORMS);
  }
  return all;
}
