#include "analysis/compare/matching-report.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/field.h"
#include "base/text.h"
#include "results/series.h"

static const KdTable *get_table(const KdMatching *self, guint side) {
  return self->runs[side].dataset->table;
}

static const KdRun *get_run(const KdMatching *self, guint side) {
  return self->runs[side].dataset->run;
}

char *kd_text_from_factor(double factor) {
  if (factor < 0.1)
    return g_strdup_printf("%.2g×", factor);
  return g_strdup_printf("%.*f×", factor < 10 ? 2 : factor < 100 ? 1 : 0, factor);
}

static char *describe_best_for_both(const KdMatching *self) {
  const KdShowing *at = self->picks[KD_PICK_FOR_BOTH];
  if (!kd_matching_has_pick(self, KD_PICK_FOR_BOTH))
    return self->matches->len ? g_strdup(_("No configuration is good for both.")) : NULL;
  if (at[0].fate == KD_FATE_WINS || at[1].fate == KD_FATE_WINS)
    return NULL;
  g_autofree char *first = kd_text_from_factor(at[0].slowdown);
  g_autofree char *second = kd_text_from_factor(at[1].slowdown);
  /* Translators: a factor and a run, twice. */
  return g_strdup_printf(_("The best for both is %s off the best of %s, and %s off that of %s."),
                         first, self->runs[0].name, second, self->runs[1].name);
}

/* Translators: in these, a run is named by its device, its file or its number. */
char *kd_matching_describe_pick(const KdMatching *self, guint pick) {
  if (pick == KD_PICK_FOR_BOTH)
    return describe_best_for_both(self);
  const char *home = self->runs[pick].name, *away = self->runs[!pick].name;
  if (!kd_matching_has_pick(self, pick))
    return g_strdup_printf(_("%s has no winner."), home);
  KdShowing there = self->picks[pick][!pick];
  g_autofree char *factor = kd_text_from_factor(there.slowdown);
  switch (there.fate) {
  case KD_FATE_UNTRIED:
    return g_strdup_printf(_("The winner of %s was never tried in %s."), home, away);
  case KD_FATE_FAILED:
    return g_strdup_printf(
        _("The winner of %s failed in %s: %s."), home, away,
        kd_status_get_label(kd_table_get_status(get_table(self, !pick), there.row)));
  case KD_FATE_UNRANKED:
    return g_strdup_printf(_("The winner of %s is outside the bound of %s, or has no value there."),
                           home, away);
  case KD_FATE_TIES:
    return g_strdup_printf(_("The winner of %s ties with the best of %s."), home, away);
  case KD_FATE_WINS:
    return pick == 0 ? g_strdup(_("Both have the same winner.")) : NULL;
  default:
    return isnan(there.slowdown)
               ? g_strdup_printf(_("The winner of %s is behind the best of %s."), home, away)
               : g_strdup_printf(_("The winner of %s is %s off the best of %s."), home, factor,
                                 away);
  }
}

char *kd_matching_name_pick(const KdMatching *self, guint pick) {
  return pick == KD_PICK_FOR_BOTH ? g_strdup(_("Best for both"))
                                  : g_strdup_printf(_("Winner of %s"), self->runs[pick].name);
}

char *kd_matching_spell_row(const KdMatching *self, guint side, guint row) {
  const KdTable *table = get_table(self, side);
  const GPtrArray *parameters = kd_table_get_parameters(table);
  g_autofree KdChoice *choices = g_new(KdChoice, parameters->len + 1);
  for (guint i = 0; i < parameters->len; i++)
    choices[i] = self->runs[side].roles[i].varies || kd_table_get_n_rows(table) == 1
                     ? kd_table_get_choices(table, row)[i]
                     : KD_NO_CHOICE;
  g_autofree char *text = kd_configuration_to_text(parameters, choices);
  return g_utf8_make_valid(text, -1);
}

char *kd_matching_spell_pick(const KdMatching *self, guint pick) {
  return kd_matching_spell_row(self, pick % 2, self->picks[pick][pick % 2].row);
}

char *kd_matching_describe_showing(const KdMatching *self, guint pick, guint side) {
  KdShowing showing = self->picks[pick][side];
  switch (showing.fate) {
  case KD_FATE_UNTRIED:
    return g_strdup(_("Not tried"));
  case KD_FATE_FAILED:
    return g_strdup(kd_status_get_label(kd_table_get_status(get_table(self, side), showing.row)));
  case KD_FATE_UNRANKED:
    return g_strdup(_("Not ranked"));
  case KD_FATE_TIES:
    return g_strdup(_("Tie"));
  case KD_FATE_WINS:
    return g_strdup(_("Best"));
  default:
    return isnan(showing.slowdown) ? g_strdup(_("Behind")) : kd_text_from_factor(showing.slowdown);
  }
}

/* The names of a run's parameters that have a role. */
static GStrv list_names(const KdMatching *self, guint side, KdParameterUse use, gboolean varies) {
  const GPtrArray *parameters = kd_table_get_parameters(get_table(self, side));
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  for (guint i = 0; i < parameters->len; i++) {
    KdParameterRole role = self->runs[side].roles[i];
    if (role.use == use && (use != KD_PARAMETER_OWN || role.varies == varies))
      g_strv_builder_add(names, kd_parameters_get(parameters, i)->name);
  }
  return g_strv_builder_end(names);
}

static char *join_names(const KdMatching *self, guint side, KdParameterUse use, gboolean varies) {
  g_auto(GStrv) names = list_names(self, side, use, varies);
  return g_strjoinv(", ", names);
}

static void describe_side(GString *text, const KdMatching *self, guint side) {
  const KdMatchedRun *run = &self->runs[side];
  if (run->n_unmatched > 0 && self->matches->len > 0)
    kd_text_add(text, " ", ngettext("%u is only in %s.", "%u are only in %s.", run->n_unmatched),
                run->n_unmatched, run->name);
  g_autofree char *varied = join_names(self, side, KD_PARAMETER_OWN, TRUE);
  if (*varied)
    kd_text_add(text, " ", _("Only %s varies %s."), run->name, varied);
  if (run->n_ambiguous > 0)
    kd_text_add(text, " ",
                ngettext("So %u match is ambiguous, and has its best result there.",
                         "So %u matches are ambiguous, and each has its best result there.",
                         run->n_ambiguous),
                run->n_ambiguous);
  g_autofree char *fixed = join_names(self, side, KD_PARAMETER_OWN, FALSE);
  if (*fixed)
    kd_text_add(text, " ", _("Ignored, as constants that only %s has: %s."), run->name, fixed);
}

static void describe_constants(GString *text, const KdMatching *self) {
  g_auto(GStrv) names = list_names(self, 0, KD_PARAMETER_FIXED_APART, FALSE);
  for (char **name = names; *name; name++) {
    char *values[2];
    for (guint side = 0; side < 2; side++) {
      const KdTable *table = get_table(self, side);
      KdRowField field = {KD_ROW_PARAMETER,
                          kd_parameters_find(kd_table_get_parameters(table), *name)};
      values[side] = kd_value_to_text(kd_row_field_get_value(field, table, 0));
    }
    /* Translators: a parameter, then a value and a run, twice. */
    kd_text_add(text, " ", _("%s is always %s in %s and %s in %s, which is ignored."), *name,
                values[0], self->runs[0].name, values[1], self->runs[1].name);
    g_free(values[0]);
    g_free(values[1]);
  }
}

static void describe_circumstances(GString *text, const KdMatching *self) {
  const KdRun *first = get_run(self, 0), *second = get_run(self, 1);
  g_autofree char *size = kd_size_to_text(kd_run_get_size(first));
  g_autofree char *other_size = kd_size_to_text(kd_run_get_size(second));
  if (*size && *other_size && !kd_size_equal(kd_run_get_size(first), kd_run_get_size(second)))
    kd_text_add(text, " ", _("Their problem sizes differ: %s and %s."), size, other_size);
  if (!self->has_same_objective)
    kd_text_add(text, " ", "%s", _("They have no objective in common, so times are compared."));
  if (g_strcmp0(kd_dataset_get_device(self->runs[0].dataset),
                kd_dataset_get_device(self->runs[1].dataset)) == 0)
    kd_text_add(text, " ", "%s",
                _("They were timed apart, so load or clocks may be part of any difference."));
}

char *kd_matching_describe(const KdMatching *self) {
  g_autoptr(GString) text = g_string_new(NULL);
  guint count = self->matches->len;
  if (!self->are_related)
    return g_strdup(_("No configuration matches: the runs have no parameter to match by."));
  if (count == 0)
    kd_text_add(text, " ", "%s", _("No configuration matches."));
  else
    kd_text_add(text, " ", ngettext("%u configuration matches.", "%u configurations match.", count),
                count);
  guint n_without = count - self->n_ratios;
  if (n_without > 0)
    kd_text_add(text, " ",
                ngettext("%u of them failed or has no value in a run.",
                         "%u of them failed or have no value in a run.", n_without),
                n_without);
  g_autofree char *disjoint = join_names(self, 0, KD_PARAMETER_DISJOINT, FALSE);
  if (*disjoint)
    kd_text_add(text, " ", _("They have no value of %s in common."), disjoint);
  describe_side(text, self, 0);
  describe_side(text, self, 1);
  describe_constants(text, self);
  describe_circumstances(text, self);
  return g_utf8_make_valid(text->str, -1);
}

static void add_number(cJSON *json, const char *name, double number) {
  if (isfinite(number))
    cJSON_AddNumberToObject(json, name, number);
  else
    cJSON_AddNullToObject(json, name);
}

static void add_names(cJSON *json, const char *key, GStrv names) {
  cJSON *list = cJSON_AddArrayToObject(json, key);
  for (char **name = names; *name; name++)
    cJSON_AddItemToArray(list, cJSON_CreateString(*name));
  g_strfreev(names);
}

static void add_configuration(cJSON *json, const KdMatching *self, guint side, guint row) {
  const KdTable *table = get_table(self, side);
  cJSON_AddItemToObject(
      json, "configuration",
      kd_configuration_to_json(kd_table_get_parameters(table), kd_table_get_choices(table, row)));
}

static const char *const side_names[] = {"first", "second"};

static cJSON *describe_pick(const KdMatching *self, guint pick) {
  static const char *const fates[] = {"untried", "failed", "unranked", "behind", "ties", "wins"};
  if (!kd_matching_has_pick(self, pick))
    return cJSON_CreateNull();
  cJSON *json = cJSON_CreateObject();
  add_configuration(json, self, pick % 2, self->picks[pick][pick % 2].row);
  for (guint side = 0; side < 2; side++) {
    KdShowing showing = self->picks[pick][side];
    cJSON *there = cJSON_AddObjectToObject(json, side_names[side]);
    cJSON_AddStringToObject(there, "outcome", fates[showing.fate]);
    add_number(there, "value",
               showing.row == KD_NO_ROW ? NAN : self->runs[side].values[showing.row]);
    add_number(there, "slowdown", showing.slowdown);
    if (showing.fate == KD_FATE_FAILED)
      cJSON_AddStringToObject(
          there, "status",
          kd_status_names[kd_table_get_status(get_table(self, side), showing.row)]);
  }
  return json;
}

static cJSON *describe_run(const KdMatching *self, guint side) {
  const KdMatchedRun *run = &self->runs[side];
  cJSON *json = cJSON_CreateObject();
  cJSON_AddStringToObject(json, "name", run->name);
  cJSON_AddNumberToObject(json, "configurations", kd_table_get_n_rows(run->dataset->table));
  cJSON_AddNumberToObject(json, "unmatched", run->n_unmatched);
  cJSON_AddNumberToObject(json, "ambiguous", run->n_ambiguous);
  add_names(json, "own_parameters", list_names(self, side, KD_PARAMETER_OWN, TRUE));
  add_names(json, "own_constants", list_names(self, side, KD_PARAMETER_OWN, FALSE));
  cJSON_AddItemToObject(json, "winner", describe_pick(self, side));
  return json;
}

cJSON *kd_matching_to_json(const KdMatching *self) {
  cJSON *json = cJSON_CreateObject();
  cJSON_AddStringToObject(json, "figure", self->column);
  cJSON_AddNumberToObject(json, "matched", self->matches->len);
  cJSON_AddNumberToObject(json, "with_ratio", self->n_ratios);
  add_number(json, "mean_ratio", self->mean_ratio);
  add_names(json, "differing_constants", list_names(self, 0, KD_PARAMETER_FIXED_APART, FALSE));
  for (guint side = 0; side < 2; side++)
    cJSON_AddItemToObject(json, side_names[side], describe_run(self, side));
  cJSON_AddItemToObject(json, "best_for_both", describe_pick(self, KD_PICK_FOR_BOTH));
  g_autofree char *notes = kd_matching_describe(self);
  cJSON_AddStringToObject(json, "notes", notes);
  return json;
}

cJSON *kd_match_to_json(const KdMatching *self, KdMatch match) {
  cJSON *json = cJSON_CreateObject();
  add_configuration(json, self, 0, match.rows[0]);
  for (guint side = 0; side < 2; side++)
    add_number(json, side_names[side], self->runs[side].values[match.rows[side]]);
  add_number(json, "ratio", kd_matching_get_ratio(self, match));
  return json;
}
