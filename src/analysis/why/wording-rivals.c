#include <glib/gi18n.h>
#include <math.h>

#include "analysis/why/rivals.h"
#include "analysis/why/wording.h"
#include "base/text.h"

/* Sensors and counters give no interval, so their figures must differ by this factor. */
#define LEAST_COUNTED_FACTOR 1.1
enum { MOST_LISTED = 4 };

/* A part of a list, which shows the weightiest first. */
typedef struct {
  char *text;
  double weight;
} Item;

static void clear_item(gpointer item) {
  g_free(((Item *)item)->text);
}

static GArray *make_list(void) {
  GArray *list = g_array_new(FALSE, FALSE, sizeof(Item));
  g_array_set_clear_func(list, clear_item);
  return list;
}

static void add_item(GArray *list, Item item) {
  g_array_append_val(list, item);
}

static int compare_weights(gconstpointer a, gconstpointer b) {
  double left = ((const Item *)a)->weight, right = ((const Item *)b)->weight;
  return (left < right) - (left > right);
}

/* NULL if the list is empty. */
static char *join(GArray *list) {
  g_array_sort(list, compare_weights);
  guint shown = list->len > MOST_LISTED + 1 ? MOST_LISTED : list->len;
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < shown; i++)
    g_string_append_printf(text, "%s%s", i ? ", " : "", g_array_index(list, Item, i).text);
  if (shown < list->len)
    g_string_append_printf(text, _(" and %u more"), list->len - shown);
  return g_string_free(text, list->len == 0);
}

#define SAY(...) kd_explanation_say(explanation, topic, __VA_ARGS__)
#define SAY_LIST(format, list)                                                                     \
  G_STMT_START {                                                                                   \
    g_autofree char *joined = join(list);                                                          \
    if (joined)                                                                                    \
      SAY(format, joined);                                                                         \
  }                                                                                                \
  G_STMT_END

static char *word_figure(const KdJudge *judge, guint row, const char *name) {
  double value = kd_standings_get_number(judge->standings, row, name);
  KdUnit unit = kd_figure_describe(name).unit;
  if (unit == KD_UNIT_MILLISECONDS)
    return kd_text_from_ms(value);
  if (unit == KD_UNIT_SHARE)
    return g_strdup_printf("%.0f%%", 100 * value);
  if (unit == KD_UNIT_COUNT)
    return g_strdup_printf("%.0f", value);
  g_autofree char *number = kd_word_three_figures(value);
  return g_strconcat(number,
                     unit == KD_UNIT_JOULES  ? " J"
                     : unit == KD_UNIT_WATTS ? " W"
                                             : "",
                     NULL);
}

static char *word_against(const KdJudge *judge, guint row, const char *name) {
  g_autofree char *own = word_figure(judge, judge->winner, name);
  g_autofree char *theirs = word_figure(judge, row, name);
  /* Translators: the winner's figure, and another result's. */
  return g_strdup_printf(_("%s against %s"), own, theirs);
}

/* "TILE=4" */
static char *word_setting(const KdJudge *judge, guint row, guint position) {
  const KdParameter *parameter = kd_parameters_get(judge->run->parameters, position);
  g_autofree char *value = kd_value_to_define(
      kd_parameter_value(parameter, kd_table_get_choices(judge->table, row)[position]));
  return g_strconcat(parameter->name, "=", value, NULL);
}

static void add_cost(GArray *list, const char *setting, KdGap gap) {
  g_autofree char *factor = kd_word_three_figures(gap.factor);
  add_item(list, isnan(gap.factor)
                     ? (Item){g_strdup(setting), INFINITY}
                     : (Item){g_strdup_printf("%s (%s×)", setting, factor), gap.factor});
}

/* `who` goes into the middle of a sentence. */
static void word_gap(KdExplanation *explanation, KdTopic topic, const KdJudge *judge,
                     KdRivalResult rival, const char *who) {
  const char *column = kd_goal_get_column(judge->run->goal);
  const char *label = kd_figure_describe(column).label;
  g_autofree char *both = word_against(judge, rival.row, column);
  g_autofree char *factor = kd_word_three_figures(rival.gap.factor);
  if (rival.gap.kind == KD_GAP_TIE)
    SAY(_("The winner ties with %s: the finals could not tell them apart."), who);
  else if (rival.gap.kind == KD_GAP_NOISE)
    SAY(_("The winner is not shown to beat %s (%s: %s)."), who, label, both);
  else if (isnan(rival.gap.factor))
    SAY(_("The winner beats %s in %s: %s."), who, label, both);
  else if (g_str_equal(column, KD_FIGURE_TIME) && !judge->run->goal->maximise)
    SAY(_("The winner is %s× as fast as %s: %s."), factor, who, both);
  else
    SAY(_("The winner is %s× better than %s in %s: %s."), factor, who, label, both);
}

/* Only a result that differs from the winner in one parameter shows what that one does. */
static void word_changes(KdExplanation *explanation, KdTopic topic, const KdJudge *judge,
                         guint other) {
  const KdChoice *own = kd_table_get_choices(judge->table, judge->winner);
  const KdChoice *theirs = kd_table_get_choices(judge->table, other);
  g_autofree guint *neighbours = kd_rivals_find_neighbours(judge, other);
  g_autoptr(GArray) costly = make_list();
  g_autoptr(GArray) harmless = make_list();
  g_autoptr(GArray) unknown = make_list();
  for (guint i = 0; i < judge->run->parameters->len; i++) {
    if (own[i] == theirs[i])
      continue;
    g_autofree char *setting = word_setting(judge, other, i);
    if (neighbours[i] == other) {
      g_autofree char *winning = word_setting(judge, judge->winner, i);
      SAY(_("They differ only in %s against %s."), winning, setting);
      return;
    }
    KdGap gap = neighbours[i] == KD_NO_ROW ? (KdGap){KD_GAP_UNKNOWN}
                                           : kd_judge_find_gap(judge, neighbours[i]);
    if (gap.kind == KD_GAP_WORSE)
      add_cost(costly, setting, gap);
    else
      add_item(gap.kind == KD_GAP_UNKNOWN ? unknown : harmless, (Item){g_steal_pointer(&setting)});
  }
  SAY_LIST(_("Each of these single changes makes the winner worse: %s."), costly);
  SAY_LIST(_("These single changes to the winner are lost in the noise: %s."), harmless);
  SAY_LIST(_("These single changes to the winner have no result: %s."), unknown);
}

/* The factor between the two results' figures, or 0 if that says nothing. */
static double weigh_figure(const KdJudge *judge, guint other, const char *name) {
  double own = kd_standings_get_number(judge->standings, judge->winner, name);
  double theirs = kd_standings_get_number(judge->standings, other, name);
  KdFigureInfo info = kd_figure_describe(name);
  if (!(own >= 0 && theirs >= 0) || own == theirs ||
      g_str_equal(name, kd_goal_get_column(judge->run->goal)))
    return 0;
  double factor = fmax(own, theirs) / fmin(own, theirs);
  if (g_str_equal(name, KD_FIGURE_TIME))
    return kd_judge_tells_times_apart(judge, other) ? INFINITY : 0;
  if (info.origin == KD_FROM_COMPILER)
    return info.in_metrics && !g_str_equal(name, "max_threads") ? factor : 0;
  gboolean is_rough = kd_standings_is_short(judge->standings, judge->winner) ||
                      kd_standings_is_short(judge->standings, other);
  /* Two tiny shares may differ by a large factor. */
  gboolean is_slight =
      factor < LEAST_COUNTED_FACTOR ||
      (info.unit == KD_UNIT_SHARE && fabs(own - theirs) < LEAST_COUNTED_FACTOR - 1);
  gboolean counts = info.origin == KD_FROM_COUNTERS || info.origin == KD_FROM_CHECK ||
                    (kd_figure_is_power(name) && !is_rough);
  return counts && !is_slight ? factor : 0;
}

static void word_figures(KdExplanation *explanation, KdTopic topic, const KdJudge *judge,
                         guint other) {
  g_autoptr(GArray) figures = make_list();
  const GPtrArray *columns = kd_standings_get_columns(judge->standings);
  for (guint i = 0; i < columns->len; i++) {
    double weight = weigh_figure(judge, other, columns->pdata[i]);
    g_autofree char *both = weight > 0 ? word_against(judge, other, columns->pdata[i]) : NULL;
    if (both)
      add_item(figures,
               (Item){g_strdup_printf("%s %s", kd_figure_describe(columns->pdata[i]).label, both),
                      weight});
  }
  SAY_LIST(_("The winner’s other figures differ too: %s."), figures);

  KdTraffic theirs;
  const KdRoofline *roofline = &explanation->roofline;
  if (!roofline->has_traffic ||
      !kd_traffic_count(explanation->evidence->traffic, kd_table_get_choices(judge->table, other),
                        &theirs))
    return;
  double own = kd_traffic_get_bytes(&roofline->traffic),
         their_bytes = kd_traffic_get_bytes(&theirs);
  g_autofree char *own_text = kd_work_word_amount(KD_WORK_BYTES, own);
  g_autofree char *their_text = kd_work_word_amount(KD_WORK_BYTES, their_bytes);
  if (fmax(own / their_bytes, their_bytes / own) >= LEAST_COUNTED_FACTOR)
    SAY(_("By its arguments, the winner moves %s against %s."), own_text, their_text);
}

static void word_baseline(KdExplanation *explanation, const KdJudge *judge) {
  const KdTopic topic = KD_TOPIC_BASELINE;
  guint row = kd_rivals_find_baseline(judge), count = 0;
  if (row != KD_NO_ROW)
    explanation->baseline = (KdRivalResult){row, kd_judge_find_gap(judge, row)};
  if (row == judge->winner) {
    SAY("%s", _("The default configuration is the winner."));
    return;
  }
  if (row != KD_NO_ROW && explanation->baseline.gap.kind != KD_GAP_UNKNOWN) {
    word_gap(explanation, topic, judge, explanation->baseline, _("the default"));
    if (explanation->baseline.gap.kind == KD_GAP_WORSE) {
      word_changes(explanation, topic, judge, row);
      word_figures(explanation, topic, judge, row);
    }
    return;
  }
  if (row != KD_NO_ROW && kd_table_get_status(judge->table, row) != KD_STATUS_CORRECT)
    SAY(_("The default configuration failed (%s)."),
        kd_status_get_label(kd_table_get_status(judge->table, row)));
  else if (row != KD_NO_ROW && judge->run->goal->bound &&
           isnan(kd_standings_get_cost(judge->standings, row)))
    SAY(_("The default is not known to meet the bound “%s”."), judge->run->goal->bound);
  else if (row != KD_NO_ROW)
    SAY("%s", _("The default and the winner do not both have a full reading of the objective."));
  guint median = kd_rivals_find_median(judge, &count);
  g_autofree char *who = g_strdup_printf(_("the median of %u results"), count);
  if (count > 2)
    word_gap(explanation, topic, judge, (KdRivalResult){median, kd_judge_find_gap(judge, median)},
             who);
}

static void word_families(KdExplanation *explanation, const KdJudge *judge) {
  const KdTopic topic = KD_TOPIC_FAMILIES;
  g_auto(KdFamilies) families = kd_families_find(judge);
  g_autoptr(GArray) needed = make_list();
  g_autoptr(GArray) open = make_list();
  for (guint i = 0; i < judge->run->parameters->len; i++) {
    if (families.best_without[i] == KD_NO_ROW)
      continue;
    KdGap gap = kd_judge_find_gap(judge, families.best_without[i]);
    g_autofree char *setting = word_setting(judge, judge->winner, i);
    if (kd_gap_matters(gap))
      add_cost(needed, setting, gap);
    else if (gap.kind != KD_GAP_UNKNOWN)
      add_item(open, (Item){g_strdup(kd_parameters_get(judge->run->parameters, i)->name)});
  }
  SAY_LIST(_("Every result that lacks one of these is worse, by at least this much: %s."), needed);
  SAY_LIST(_("These parameters matter little, as another value comes within 5%% or the noise: %s."),
           open);
  if (families.next == KD_NO_ROW)
    return;
  explanation->next_family =
      (KdRivalResult){families.next, kd_judge_find_gap(judge, families.next)};
  if (families.next == explanation->baseline.row)
    return;
  g_autofree char *setting = word_setting(judge, families.next, families.parameter);
  g_autofree char *who = g_strdup_printf(_("the next family, the best result with %s"), setting);
  word_gap(explanation, topic, judge, explanation->next_family, who);
  word_changes(explanation, topic, judge, families.next);
  word_figures(explanation, topic, judge, families.next);
}

void kd_explanation_word_rivals(KdExplanation *explanation, const KdJudge *judge) {
  word_baseline(explanation, judge);
  word_families(explanation, judge);
}
