#include "analysis/code-facts.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/figure.h"

static void add_figures(GArray *facts, const KdCodeSide sides[2]) {
  for (const KdFigureInfo *info = kd_figure_registry; info->name; info++) {
    KdCodeFact fact = {KD_FACT_RESOURCE, info->name, _(info->label), info->unit == KD_UNIT_SHARE,
                       info->prefers_high ? 1 : -1};
    for (guint i = 0; i < 2; i++)
      fact.values[i] =
          sides[i].inspection ? kd_figures_get(sides[i].inspection->figures, info->name) : NAN;
    if (info->origin == KD_FROM_COMPILER && !(isnan(fact.values[0]) && isnan(fact.values[1])))
      g_array_append_val(facts, fact);
  }
}

static void add_counts(GArray *facts, KdCodeFact fact, const KdCodeSide sides[2], double first,
                       double second) {
  fact.values[0] = sides[0].mix ? first : NAN;
  fact.values[1] = sides[1].mix ? second : NAN;
  if (fact.group == KD_FACT_RESOURCE || first > 0 || second > 0)
    g_array_append_val(facts, fact);
}

GArray *kd_code_facts_list(KdCodeSide first, KdCodeSide second) {
  const KdCodeSide sides[] = {first, second};
  const KdMix none = {0};
  const KdMix *a = first.mix ?: &none, *b = second.mix ?: &none;
  KdDialect dialect = first.mix ? a->dialect : b->dialect;
  GArray *facts = g_array_new(FALSE, FALSE, sizeof(KdCodeFact));
  add_figures(facts, sides);
  if (dialect == KD_DIALECT_X86) {
    add_counts(facts, (KdCodeFact){KD_FACT_RESOURCE, "vector_registers", _("Vector Registers")},
               sides, a->vector_registers, b->vector_registers);
    add_counts(facts,
               (KdCodeFact){KD_FACT_RESOURCE, "frame_bytes", _("Stack Frame Bytes"), .better = -1},
               sides, (double)a->frame_bytes, (double)b->frame_bytes);
  }
  add_counts(facts, (KdCodeFact){KD_FACT_COUNT, "instructions", _("Instructions")}, sides,
             a->instructions, b->instructions);
  for (KdWork work = 0; work < KD_N_WORKS; work++)
    add_counts(
        facts,
        (KdCodeFact){KD_FACT_COUNT, kd_work_get_name(work), kd_work_get_label(work, dialect)},
        sides, a->works[work], b->works[work]);
  for (guint i = 0; i < KD_MIX_WIDTHS; i++) {
    guint bits = KD_MIX_LEAST_BITS << i;
    g_autofree char *name = g_strdup_printf("bits_%u", bits);
    g_autofree char *label = g_strdup_printf(
        kd_dialect_is_gpu(dialect) ? _("%u-bit accesses") : _("%u-bit vectors"), bits);
    add_counts(facts, (KdCodeFact){KD_FACT_WIDTH, g_intern_string(name), g_intern_string(label)},
               sides, a->widths[i], b->widths[i]);
  }
  return facts;
}

static char *format(const KdCodeFact *fact, const char *sign, double value) {
  return fact->is_share ? g_strdup_printf("%s%.0f%%", sign, 100 * value)
                        : g_strdup_printf("%s%.0f", sign, value);
}

char *kd_code_fact_format(const KdCodeFact *fact, guint side) {
  return isnan(fact->values[side]) ? g_strdup("–") : format(fact, "", fact->values[side]);
}

char *kd_code_fact_format_change(const KdCodeFact *fact) {
  double change = fact->values[0] - fact->values[1];
  return fabs(change) > 0 ? format(fact, change > 0 ? "+" : "−", fabs(change)) : NULL;
}
