#include "propose/reading/macros.h"

#include <gio/gio.h>

#include "source/code.h"

enum { DEEPEST = 32, BUDGET = 1 << 20 };

typedef struct {
  GPtrArray *parameters; /* NULL unless it takes arguments */
  GArray *body;
  gboolean is_expanding;
} Definition;

static void expand(KdMacros *macros, KdTokenRange words, GArray *out, guint depth);

static void definition_free(Definition *definition) {
  g_clear_pointer(&definition->parameters, g_ptr_array_unref);
  g_array_unref(definition->body);
  g_free(definition);
}

static GArray *new_tokens(void) {
  return g_array_new(FALSE, FALSE, sizeof(KdToken));
}

KdMacros kd_macros_new(GHashTable *numbers, GStringChunk *strings) {
  return (KdMacros){
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)definition_free),
      numbers, strings, BUDGET};
}

/* 1.5e-3f is one token, and so are >>, <<= and >>=. */
static gsize measure(KdCodeToken token) {
  const char *at = token.at;
  gsize length = token.length;
  if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1])))
    while (at[length] == '.' || g_ascii_isalnum(at[length]) ||
           (at[length] && strchr("+-", at[length]) && strchr("eE", at[length - 1])))
      length++;
  else if ((*at == '<' || *at == '>') && at[1] == *at)
    length = 2 + (at[2] == '=');
  return length;
}

GArray *kd_macros_split(KdMacros *macros, const char *line, KdToken place) {
  GArray *tokens = new_tokens();
  for (KdCodeToken token = {line}; (token = kd_code_next_token(token)).length;) {
    token.length = measure(token);
    g_autofree char *text =
        g_utf8_make_valid(token.at, *token.at == '"' ? 1 : (gssize)token.length);
    place.text = g_string_chunk_insert_const(macros->strings, text);
    place.follows_space = token.at == line || g_ascii_isspace(token.at[-1]);
    g_array_append_val(tokens, place);
  }
  return tokens;
}

gboolean kd_range_read_number(KdTokenRange words, gint64 *number) {
  if (words.end - words.at == 3 && kd_token_is(words.at, "(") && kd_token_is(words.at + 2, ")"))
    words = (KdTokenRange){words.at + 1, words.end - 1};
  if (words.end - words.at != 1 || !g_ascii_isdigit(*words.at->text))
    return FALSE;
  char *end = NULL;
  *number = g_ascii_strtoll(words.at->text, &end, 0);
  return !end[strspn(end, "uUlL")] && *number <= G_MAXINT32;
}

void kd_macros_define(KdMacros *macros, KdTokenRange words) {
  Definition definition = {.body = new_tokens()};
  const KdToken *at = words.at + 1;
  if (at < words.end && kd_token_is(at, "(") && !at->follows_space) {
    definition.parameters = g_ptr_array_new();
    for (at++; at < words.end && !kd_token_is(at - 1, ")"); at++)
      if (kd_token_is_word(at) || (kd_token_is(at, ".") && !kd_token_is(at - 1, ".")))
        g_ptr_array_add(definition.parameters, *at->text == '.' ? "__VA_ARGS__" : (char *)at->text);
  }
  g_array_append_vals(definition.body, at, words.end - at);
  g_hash_table_replace(macros->definitions, (char *)words.at->text,
                       g_memdup2(&definition, sizeof definition));
}

/* Returns the closing bracket, or NULL. */
static const KdToken *read_arguments(KdTokenRange words, guint most, GArray *arguments) {
  KdTokenRange argument = {words.at + 1};
  int depth = 0;
  for (const KdToken *at = words.at; at < words.end; at++) {
    depth += kd_token_is(at, "(") - kd_token_is(at, ")");
    if (depth == 0 || (depth == 1 && kd_token_is(at, ",") && arguments->len + 1 < most)) {
      argument.end = at;
      g_array_append_val(arguments, argument);
      argument.at = at + 1;
    }
    if (depth == 0)
      return at;
  }
  return NULL;
}

static void paste(KdMacros *macros, GArray *tokens, guint second) {
  KdToken *left = &g_array_index(tokens, KdToken, second - 1);
  const KdNamedNumber *number = g_hash_table_lookup(macros->numbers, left[1].text);
  g_autofree char *text = number ? g_strdup_printf("%s%" G_GINT64_FORMAT, left->text, number->value)
                                 : g_strconcat(left->text, left[1].text, NULL);
  macros->budget -= MIN(macros->budget, strlen(text));
  left->text = g_string_chunk_insert_const(macros->strings, text);
  g_array_remove_index(tokens, second);
}

static GArray *substitute(KdMacros *macros, const Definition *definition, const GArray *arguments,
                          guint depth) {
  GArray *result = new_tokens();
  KdTokenRange body = kd_range_of(definition->body);
  for (const KdToken *at = body.at; at < body.end && macros->budget; at++) {
    gboolean joins = at > body.at && kd_token_is(at - 1, "##");
    guint position = 0, length = result->len;
    if (kd_token_is(at, "#") && at + 1 < body.end) {
      g_array_append_vals(result, &(KdToken){.text = "\""}, 1);
      at++;
    } else if (definition->parameters &&
               g_ptr_array_find_with_equal_func(definition->parameters, at->text, g_str_equal,
                                                &position)) {
      KdTokenRange given = position < arguments->len
                               ? g_array_index(arguments, KdTokenRange, position)
                               : (KdTokenRange){at, at};
      if (joins || (at + 1 < body.end && kd_token_is(at + 1, "##")))
        g_array_append_vals(result, given.at, given.end - given.at);
      else
        expand(macros, given, result, depth + 1);
    } else if (!kd_token_is(at, "##")) {
      g_array_append_vals(result, at, 1);
    }
    macros->budget -= MIN(macros->budget, 1 + result->len - length);
    if (joins && length > 0 && result->len > length)
      paste(macros, result, length);
  }
  return result;
}

/* One that only names a macro with arguments takes those arguments. */
static Definition *find_definition(const KdMacros *macros, const KdToken *name) {
  Definition *definition = g_hash_table_lookup(macros->definitions, name->text);
  if (!definition || definition->parameters || definition->body->len != 1)
    return definition;
  Definition *named =
      g_hash_table_lookup(macros->definitions, kd_range_of(definition->body).at->text);
  return named && named->parameters ? named : definition;
}

static void expand(KdMacros *macros, KdTokenRange words, GArray *out, guint depth) {
  if (g_cancellable_is_cancelled(g_cancellable_get_current()))
    macros->budget = 0;
  for (const KdToken *at = words.at; at < words.end; at++) {
    Definition *definition = find_definition(macros, at);
    if (!definition || definition->is_expanding || depth == DEEPEST || !macros->budget ||
        g_hash_table_contains(macros->numbers, at->text)) {
      g_array_append_vals(out, at, 1);
      continue;
    }
    g_autoptr(GArray) arguments = g_array_new(FALSE, FALSE, sizeof(KdTokenRange));
    const KdToken *last = at;
    if (definition->parameters && at + 1 < words.end && kd_token_is(at + 1, "(")) {
      last =
          read_arguments((KdTokenRange){at + 1, words.end}, definition->parameters->len, arguments);
      macros->budget -= MIN(macros->budget, (gsize)((last ?: words.end) - at));
    }
    if (!last || (definition->parameters && last == at)) {
      g_array_append_vals(out, at, 1);
      continue;
    }
    g_autoptr(GArray) body = substitute(macros, definition, arguments, depth);
    for (guint i = 0; i < body->len; i++) {
      KdToken *token = &g_array_index(body, KdToken, i);
      *token = (KdToken){token->text, at->line, .source = at->source,
                         .follows_space = i ? token->follows_space : at->follows_space};
    }
    definition->is_expanding = TRUE;
    expand(macros, kd_range_of(body), out, depth + 1);
    definition->is_expanding = FALSE;
    at = last;
  }
}

void kd_macros_expand(KdMacros *macros, KdTokenRange words, GArray *out) {
  expand(macros, words, out, 0);
}
