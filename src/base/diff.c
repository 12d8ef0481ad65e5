/* Myers's greedy search for a shortest edit script. */

#include "base/diff.h"

#include <string.h>

typedef struct {
  GStrv lines;
  int count;
  gboolean *is_changed;
} Side;

static Side split(const char *text) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  int count = 0;
  for (; *text; count++) {
    gsize length = strcspn(text, "\n");
    g_autofree char *line = g_strndup(text, length - (length > 0 && text[length - 1] == '\r'));
    g_strv_builder_add(builder, line);
    text += length + (text[length] == '\n');
  }
  return (Side){g_strv_builder_end(builder), count, g_new0(gboolean, count + 1)};
}

static void clear_side(Side *side) {
  g_strfreev(side->lines);
  g_free(side->is_changed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, clear_side)

/* `reach[i]` is how many old lines a path with i removals, of one edit fewer, has passed. */
static gboolean comes_by_adding(const int *reach, int edits, int removals) {
  return removals == 0 || (removals < edits && reach[removals - 1] < reach[removals]);
}

static void mark_path(const GPtrArray *trace, int removals, Side old, Side new) {
  for (int edits = (int)trace->len - 1; edits > 0; edits--) {
    const int *reach = trace->pdata[edits - 1];
    if (comes_by_adding(reach, edits, removals))
      new.is_changed[reach[removals] - (2 * removals - (edits - 1))] = TRUE;
    else
      old.is_changed[reach[--removals]] = TRUE;
  }
}

static gboolean mark_fewest(Side old, Side new) {
  g_autoptr(GPtrArray) trace = g_ptr_array_new_with_free_func(g_free);
  const int *last = NULL;
  for (int edits = 0; edits <= KD_DIFF_MOST_EDITS; edits++) {
    int *reach = g_new0(int, edits + 1);
    g_ptr_array_add(trace, reach);
    for (int removals = 0; removals <= edits; removals++) {
      int x = 0;
      if (last)
        x = comes_by_adding(last, edits, removals) ? last[removals] : last[removals - 1] + 1;
      int y = x - (2 * removals - edits);
      for (; x < old.count && y < new.count &&g_str_equal(old.lines[x], new.lines[y]); y++)
        x++;
      reach[removals] = x;
      if (x >= old.count && y >= new.count) {
        mark_path(trace, removals, old, new);
        return TRUE;
      }
    }
    last = reach;
  }
  return FALSE;
}

static void mark_changes(Side old, Side new) {
  for (; old.count && new.count &&g_str_equal(*old.lines, *new.lines); old.count--, new.count--) {
    old.lines++, old.is_changed++;
    new.lines++, new.is_changed++;
  }
  while (old.count && new.count && g_str_equal(old.lines[old.count - 1], new.lines[new.count - 1]))
    old.count--, new.count--;
  if (mark_fewest(old, new))
    return;
  for (int i = 0; i < old.count; i++)
    old.is_changed[i] = TRUE;
  for (int i = 0; i < new.count; i++)
    new.is_changed[i] = TRUE;
}

/* A line of the diff, with how many lines of each side precede it. */
typedef struct {
  char sign;
  const char *text;
  int old, new;
} Line;

/* The last item only marks the end. */
static GArray *interleave(Side old, Side new) {
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
  int x = 0, y = 0;
  while (x < old.count || y < new.count) {
    Line line = {' ', old.lines[x], x, y};
    if (old.is_changed[x])
      line.sign = '-';
    else if (new.is_changed[y])
      line = (Line){'+', new.lines[y], x, y};
    x += line.sign != '+';
    y += line.sign != '-';
    g_array_append_val(lines, line);
  }
  g_array_append_vals(lines, &(Line){' ', "", x, y}, 1);
  return lines;
}

static void append_hunk(GString *text, const Line *first, const Line *end) {
  int n_old = end->old - first->old, n_new = end->new - first->new;
  g_string_append_printf(text, "@@ -%d,%d +%d,%d @@\n", first->old + (n_old > 0), n_old,
                         first->new + (n_new > 0), n_new);
  for (const Line *line = first; line < end; line++)
    g_string_append_printf(text, "%c%s\n", line->sign, line->text);
}

char *kd_diff_lines(const char *before, const char *after, guint context) {
  g_auto(Side) old = split(before);
  g_auto(Side) new = split(after);
  mark_changes(old, new);
  g_autoptr(GArray) array = interleave(old, new);
  const Line *lines = (const Line *)array->data;
  guint count = array->len - 1;
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < count; i++) {
    if (lines[i].sign == ' ')
      continue;
    guint last = i;
    for (guint next = i + 1; next < count && next - last <= 2 * context + 1; next++)
      if (lines[next].sign != ' ')
        last = next;
    append_hunk(text, &lines[i - MIN(i, context)], &lines[MIN(last + 1 + context, count)]);
    i = last;
  }
  return g_string_free(text, FALSE);
}
