#pragma once

#include "base/json.h"

/* Wide enough for every signed and unsigned 64-bit value, and the product of two. */
typedef __int128 KdInt;

/* Up to here a double, and so a JSON reader, holds every whole number. The next rounds to it. */
#define KD_LARGEST_EXACT_DOUBLE 0x1p53

typedef enum {
  KD_VALUE_NONE, /* also what a zeroed KdValue is */
  KD_VALUE_BOOL,
  KD_VALUE_INT,
  KD_VALUE_FLOAT,
  KD_VALUE_STRING,
  KD_VALUE_LIST,
} KdValueKind;

/* A Python value. Strings and lists are immutable and atomically reference-counted. */
typedef struct {
  KdValueKind kind;
  union {
    KdInt integer; /* INT, and BOOL as 0 or 1 */
    double real;
    char *string; /* a GRefString */
    GArray *list; /* of KdValue */
  };
} KdValue;

#define KD_BOOL(b) ((KdValue){.kind = KD_VALUE_BOOL, .integer = !!(b)})
#define KD_INT(i) ((KdValue){.kind = KD_VALUE_INT, .integer = (i)})
#define KD_FLOAT(f) ((KdValue){.kind = KD_VALUE_FLOAT, .real = (f)})

/* A KdValue that a function returns or fills in is the caller's to clear. */
KdValue kd_value_new_string(const char *text);
/* An empty list, to which the caller appends values that the list then owns. */
KdValue kd_value_new_list(void);
KdValue kd_value_copy(const KdValue *value);
void kd_value_clear(KdValue *value);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KdValue, kd_value_clear)

static inline gboolean kd_value_is_integer(const KdValue *value) {
  return value->kind == KD_VALUE_INT || value->kind == KD_VALUE_BOOL;
}

static inline gboolean kd_value_is_number(const KdValue *value) {
  return kd_value_is_integer(value) || value->kind == KD_VALUE_FLOAT;
}

static inline gboolean kd_value_is_sequence(const KdValue *value) {
  return value->kind == KD_VALUE_STRING || value->kind == KD_VALUE_LIST;
}

/* Borrowed from the list. */
static inline const KdValue *kd_value_item(const KdValue *list, guint index) {
  return &g_array_index(list->list, KdValue, index);
}

typedef enum {
  KD_ORDER_LESS = -1,
  KD_ORDER_EQUAL,
  KD_ORDER_GREATER,
  KD_ORDER_NONE, /* one of the two is nan */
} KdOrder;

/* Exact, even between a large int and a float. Both must be numbers. */
KdOrder kd_value_order_numbers(const KdValue *a, const KdValue *b);

/* Python's ==, under which 1, 1.0 and True are equal, and a hash that agrees with it. */
gboolean kd_value_equal(const KdValue *a, const KdValue *b);
guint kd_value_hash(const KdValue *value);
gboolean kd_value_is_true(const KdValue *value);
/* NAN unless the value is a bool, an int or a float. */
double kd_value_to_double(const KdValue *value);

/* Python's str() and repr(), and the text of a #define, in which a bool is 1 or 0. Free them. */
char *kd_value_to_text(const KdValue *value);
char *kd_value_to_repr(const KdValue *value);
char *kd_value_to_define(const KdValue *value);

/* JSON for users: numbers print exactly, 1.0 as "1.0", so they are cJSON raw items. */
cJSON *kd_value_to_json(const KdValue *value);
/* A whole number up to 2^53 becomes an int. Objects become None. */
KdValue kd_value_from_json(const cJSON *json);
